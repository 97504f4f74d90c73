"""From the options to what the readers and the items stage take."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, Literal, TypeVar

import numpy as np

from tarazu import measures
from tarazu.analyze.findings.sampling import with_leading_notes
from tarazu.common import log
from tarazu.common.notes import Record
from tarazu.common.reads import Reads
from tarazu.common.table import Inputs
from tarazu.items.clean import Items
from tarazu.items.forks import require_live_threads
from tarazu.items.prepare import PairedRows, pair, read_items
from tarazu.items.roles import Models, Reading, Roles
from tarazu.measures.spans import SpanF1
from tarazu.options.conflicts import require_compatible
from tarazu.options.declared import DECLARED, Options
from tarazu.read import Reader
from tarazu.read.memory import is_source
from tarazu.read.request import ReadRequest, Source
from tarazu.results.base import Result, Rows
from tarazu.verbs.arrays import with_arrays_as_columns
from tarazu.verbs.origin import origin_of

R = TypeVar("R", bound=Result)
NO_CLUSTER = "none"

_MODELS: dict[str, Literal["one", "one or two", "two", "many"]] = {
    "score": "one",
    "audit": "one or two",
    "compare": "two",
    "rank": "many",
}
_NAMING = [name for name, each in DECLARED.items() if each.kind.metavar == "COL"] + ["model", "ignore"]


class Dataset:
    """A call's data. Its rows are paired once, and their cells are then read for each measure."""

    def __init__(self, reader: Reader, options: Options) -> None:
        self._reader, self._options = reader, options
        self._paired: dict[Hashable, PairedRows] = {}
        self.logs = reader.read(lambda inputs: [table.log for table in inputs.tables if table.log])
        self.roles = _roles(options, is_suite=any(len(each.tasks) > 1 for each in self.logs))

    def items(
        self, reads: Reads, lower_is_better: bool = False, tasks: tuple[str, ...] = (), keeps_signs: bool = False
    ) -> Items:
        """Of all the rows, or of some of the logs' `tasks`."""
        options = self._options
        reading = Reading(
            reads,
            labels=options.labels,
            lists=options.lists,
            wants_spans=SpanF1.name in options.metric,
            keeps_signs=keeps_signs,
            na=options.na,
            tie=options.tie,
            positive=options.positive,
            threshold=options.threshold,
            lower_is_better=lower_is_better,
            missing=options.missing,
            repeats=options.repeats,
            range=options.range,
            has_types=not any(isinstance(each, str | PathLike) for each in tables_in(options.data)),
            is_audit=options.verb == "audit",
            for_flips=options.flips is not None,
            tasks=tasks,
            also_reads=_all_reads(options, are_scores=bool(options.scored or options.winner or self.logs)),
        )

        def read(inputs: Inputs) -> Items:
            key = id(inputs), tasks, reading.all_reads  # the inputs are new if they had to be opened the slow way
            paired = self._paired.get(key) or pair(inputs, self.roles, reading)
            if reading.also_reads:  # otherwise the unread rows are freed before the analysis
                self._paired[key] = paired
            return read_items(paired, reading)

        return self._reader.read(read)


def _all_reads(options: Options, are_scores: bool) -> frozenset[Reads]:
    """What the call will ask of its rows, if it will read their cells more than once."""
    kinds = {measures.named(name).reads for name in options.metric} or {Reads.LABELS}
    if are_scores:
        kinds = {Reads.SCORES if each is Reads.LABELS else each for each in kinds}
    if options.each_class:
        kinds.add(Reads.CLASSES)
    if options.flips and options.lists == "set":
        kinds.add(Reads.LABELS)
    return frozenset(kinds if len(kinds) > 1 or len(options.metric) > 1 else ())


def tables_in(data: Any) -> list[Any]:
    """The paths and tables in `data`."""
    listed = (
        list(data.values() if isinstance(data, Mapping) else data) if isinstance(data, Mapping | list | tuple) else []
    )
    return listed if listed and is_source(listed[0]) else [data]


def answered(options: Options, answer: Callable[[Dataset, Options], R]) -> R:
    """Read the data and answer from it, while its temporary files last."""
    if SpanF1.name in options.metric and options.lists is None:
        options = replace(options, lists="set")
    require_compatible(options)
    require_live_threads()
    origin = origin_of(options, tables_in(options.data))
    options = with_arrays_as_columns(options)

    with Reader(_source(options), _request(options)) as reader, np.errstate(all="ignore"):  # undefined values are NaN
        result = answer(Dataset(reader, options), options)
    return replace(result, findings=with_leading_notes(result.findings, result.notes), origin=origin)


def _source(options: Options) -> Source:
    tables = tables_in(options.data)
    are_named = isinstance(options.data, Mapping) and tables[0] is not options.data
    return Source(tuple(tables), tuple(map(str, options.data)) if are_named else None, options.with_)


def _request(options: Options) -> ReadRequest:
    given = options.given
    wanted = [*_conditions(options)]
    for value in (given[name] for name in _NAMING if name in given):
        wanted += map(str, value) if isinstance(value, tuple) else [value]
    # Among several files, column 1 may be one file's whole line while another has the column 2.
    is_alone = options.with_ is None and len(tables_in(options.data)) == 1
    splits_lines = "2" in wanted and (is_alone or wanted.count("1") == (options.id == "1"))
    return ReadRequest(
        tuple(wanted),
        sheet=options.sheet,
        filter=options.filter,
        score=options.pred,
        encoding=options.encoding,
        has_header=not options.no_header,
        footers=options.footers,
        splits_lines=splits_lines,
    )


def _conditions(options: Options) -> dict[str, tuple[str, ...]]:
    wanted: dict[str, tuple[str, ...]] = {}
    for column, _, value in (text.partition("=") for text in options.where):
        wanted[column] = (*wanted.get(column, ()), value)
    return wanted


def _roles(options: Options, is_suite: bool) -> Roles:
    bins = (text.rpartition("=") for text in options.bins)
    return Roles(
        Models(_MODELS[options.verb], options.a, options.b, options.model, options.ignore),
        truth=options.truth,
        pred=options.pred,
        id=options.id,
        by_position=options.by_position,
        model_column=options.model_column,
        same=tuple(map(str, options.same)),
        cluster=None if options.cluster == NO_CLUSTER else options.cluster,
        find_cluster=options.cluster is None,
        weight=options.weight,
        frequency=options.frequency,
        by=options.by,
        control=options.control,
        task=log.TASK if is_suite and options.task is None else options.task,
        run=options.run,
        fold=options.fold,
        gold=options.gold,
        winner=options.winner,
        where=_conditions(options),
        bins={column: tuple(map(float, cuts.split(","))) for column, _, cuts in bins},
    )


def ledger_of(*items: Items) -> Rows:
    """Of one set of items, or of several that make up a whole."""
    used, left_out = sum(each.ledger.used for each in items), dict[str, int]()
    for each in items:
        for reason, count in each.ledger.left_out.items():
            left_out[reason] = left_out.get(reason, 0) + count
    return Rows(used + sum(left_out.values()), used, Record(left_out))
