"""The items on which two models differ, with their other columns."""

from pathlib import Path

import narwhals as nw
import numpy as np
import polars as pl

from tarazu.common.files import replacing, require_writable, without_formulas
from tarazu.common.reads import Reads
from tarazu.common.table import Frame
from tarazu.errors import LimitError, OptionError
from tarazu.items import engine
from tarazu.items.clean import ITEMS, Items, chance, output
from tarazu.items.rows import RowSet
from tarazu.measures.base import Array, Measure
from tarazu.measures.means import SCORE, Accuracy, Mean, MeanScore
from tarazu.summarize.local.blocks import HeldRows
from tarazu.summarize.sample import Sample
from tarazu.verbs.inputs import Dataset
from tarazu.verbs.study import Study
from tarazu.wording.messages import examples

FORMATS = (".csv", ".tsv", ".parquet", ".jsonl")
_ROUNDING = 1e-12  # as between 0.1 + 0.2 and 0.3


def require_destination(path: Path, inputs: tuple[str, ...]) -> None:
    if path.suffix.lower() not in FORMATS:
        raise OptionError("options.flips_format", endings=examples(FORMATS))
    require_writable(path, inputs)


def write(study: Study, dataset: Dataset, path: Path, paths: tuple[str, ...]) -> None:
    items, measure, metric = study.items, study.measure, study.metric
    if measure.reads in (Reads.CLASSES, Reads.DECISIONS):
        measure = Accuracy()
    if study.sample.rows.has(ITEMS):  # its rows are the labels of sets, and flips are of whole items
        items = dataset.items(measure.reads)
    assert isinstance(items.rows, nw.LazyFrame)
    differing = _differing(items.rows, len(items.classes) if items.has_chances else 0)
    a, b = _scores(differing, items, MeanScore() if study.options.gold else measure)
    is_flip = np.abs(b - a) > _ROUNDING * np.maximum(np.abs(a), np.abs(b))
    falls_with_score = metric.lower_is_better and measure.is_offered  # a perplexity's score is a log-likelihood
    kinds = pl.Series("flip", np.where((b < a) == falls_with_score, "fixed", "broke").tolist(), pl.String)
    table = differing.select(*items.shown).insert_column(0, kinds).filter(is_flip)
    table.columns = _distinct(["flip", *items.shown.values()])
    with replacing(path, paths) as draft:
        _save(table, draft, path.suffix.lower())


def _differing(frame: Frame, chances: int) -> pl.DataFrame:
    pairs = [(chance(0, code), chance(1, code)) for code in range(chances)] or [(output(0), output(1))]
    differing = frame.filter(nw.any_horizontal(*(nw.col(a) != nw.col(b) for a, b in pairs), ignore_nulls=True))
    if (
        not engine.is_local(frame)
        and (count := RowSet(differing.select(output(0))).size()) > engine.MOST_ROWS_TO_DRIVER
    ):
        raise LimitError("limits.flips", count=count, most=engine.MOST_ROWS_TO_DRIVER)
    return engine.collect(differing)


def _scores(rows: pl.DataFrame, items: Items, measure: Measure) -> list[Array]:
    assert isinstance(measure, Mean)
    columns = {column.name: column.to_numpy() for column in rows.drop(items.only_shown)}
    sample = Sample(items, HeldRows(columns)).with_text_terms(measure)
    assert isinstance(sample.rows, HeldRows)
    return [np.asarray(sample.terms(sample.rows.whole, measure, run_index)[SCORE], float) for run_index in (0, 1)]


def _distinct(titles: list[str]) -> list[str]:
    """The user's own columns keep their names before ours."""
    names: list[str] = []
    for title in reversed(titles):
        name = title
        while name in names:
            name += "_"
        names.append(name)
    return names[::-1]


def _save(table: pl.DataFrame, draft: Path, ending: str) -> None:
    if ending == ".parquet":
        table.write_parquet(draft)
    elif ending == ".jsonl":
        table.write_ndjson(draft)
    else:
        cells = pl.DataFrame(_as_cells(column) for column in table)
        without_formulas(cells).write_csv(draft, separator="\t" if ending == ".tsv" else ",")


def _as_cells(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype == pl.Object:
        return pl.Series(column.name, [None if value is None else str(value) for value in column.to_list()], pl.String)
    return column if column.dtype.is_numeric() else column.cast(pl.String)
