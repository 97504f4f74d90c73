"""Which harness wrote a JSON file."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from tarazu.read.documents import JsonObject
from tarazu.read.logs import deepeval, helm, inspect_ai, lm_eval, promptfoo, swe_bench
from tarazu.read.logs.run import Run
from tarazu.read.logs.samples import well_formed

Reread = Callable[[], Iterator[JsonObject]]
"""Gives a file's records from the start."""


def runs_in(first: JsonObject, rest: Iterator[JsonObject], again: Reread, path: Path) -> list[Run]:
    """Empty if the file is no log, in which case `rest` has not been consumed."""
    with well_formed(path):
        return list(_runs(first, rest, again, path))


def _runs(first: JsonObject, rest: Iterator[JsonObject], again: Reread, path: Path) -> Iterator[Run]:
    if lm_eval.is_sample(first):
        yield lm_eval.read_file(lm_eval.SamplesFile(path, chain([first], rest), again))
    elif inspect_ai.is_log(first):
        yield inspect_ai.read_run(first, first.get("samples") or [], path)
    elif promptfoo.is_log(first):
        yield from promptfoo.read_runs(first, path)
    elif promptfoo.is_line(first):
        yield from promptfoo.read_runs({"results": [first, *rest]}, path)
    elif swe_bench.is_report(first):
        yield swe_bench.read_run(first, path)
    elif helm.is_instance(first):
        yield helm.read_run(chain([first], rest), path)
    elif deepeval.is_log(first):
        yield deepeval.read_run(first, path)
