"""The items on which two models differ, with their other columns."""

from pathlib import Path

import narwhals as nw
import polars as pl

from tarazu.common.files import replacing, without_formulas
from tarazu.errors import OptionError
from tarazu.tally import engine
from tarazu.tally.items import CLUSTER, ID, TRUTH, Items
from tarazu.tally.outcomes import Outcomes

FORMATS = (".csv", ".tsv", ".parquet", ".jsonl")


def require_format(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise OptionError(f"--flips writes {', '.join(FORMATS)} files. Give its path one of those endings.")


def with_originals(items: Items) -> Items:
    """Keep a copy of the columns that counting turns into codes."""
    described = [column for column in (ID, TRUTH, CLUSTER, *items.groups) if column in items.names]
    copies = {f"{column}_original": column for column in described}
    items.frame = items.frame.with_columns(nw.col(column).alias(copy) for copy, column in copies.items())
    named = {items.names[column]: copy for copy, column in copies.items()}
    items.others = {copy: name for name, copy in named.items()} | ({} if items.repeated else items.others)
    return items


def write_flips(outcomes: Outcomes, path: Path, inputs: tuple[str, ...]) -> None:
    items = outcomes.items
    a, b = (nw.col(column) for column in items.outputs)
    fixed = b < a if outcomes.lower_is_better else b > a
    columns = items.others
    if items.repeated:
        columns = columns | dict(zip(items.outputs, items.models, strict=True))
    rows = outcomes.rows(each=True).filter(a != b)
    rows = rows.sort(ID) if ID in items.names else rows
    table = engine.collect(
        rows.select(nw.when(fixed).then(nw.lit("fixed")).otherwise(nw.lit("broke")).alias("flip"), *columns)
    )
    names: list[str] = []
    for name in reversed(["flip", *columns.values()]):
        while name in names:
            name += "_"
        names.append(name)
    table.columns = names[::-1]
    with replacing(path, inputs) as draft:
        match path.suffix.lower():
            case ".parquet":
                table.write_parquet(draft)
            case ".jsonl":
                table.write_ndjson(draft)
            case suffix:
                cells = pl.DataFrame(_as_cells(column) for column in table)
                without_formulas(cells).write_csv(draft, separator="\t" if suffix == ".tsv" else ",")


def _as_cells(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype == pl.Object:
        return pl.Series(column.name, [None if value is None else str(value) for value in column.to_list()], pl.String)
    return column if column.dtype.is_numeric() else column.cast(pl.String)
