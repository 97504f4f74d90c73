"""The check that decides whether Polars may read a CSV file, against Python's csv module."""

import csv
import io
import random

import pytest

from tarazu.read import regularity as module
from tarazu.read.regularity import Regularity, regularity

CELLS = ["a", "12", "", " ", '"x,y"', '"two\nlines"', '"say ""hi"""', '""', "é"]


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    """So that small files span many pieces, and more than one thread."""
    monkeypatch.setattr(module, "_PIECE", 64)


def rows(rng):
    return [[rng.choice(CELLS[: rng.choice([2, 9])]) for _ in range(3)] for _ in range(rng.choice([1, 5, 400]))]


def check(write, rows, rng):
    end = rng.choice(["\n", "\r\n"])
    text = end.join(",".join(row) for row in [["a", "b", "c"], *rows]) + rng.choice(["", end])
    return regularity(write("rows.csv", text), 1, ",", 3), text


def test_well_formed_files_are_regular_and_no_blank_row_is_overlooked(write):
    rng, seen = random.Random(0), set()
    for _ in range(150):
        found, text = check(write, rows(rng), rng)
        has_blank = any(not "".join(row).strip() for row in csv.reader(io.StringIO(text, newline="")))
        assert found is Regularity.MAY_HAVE_BLANK_ROWS if has_blank else found is not Regularity.IRREGULAR
        seen.add(found)
    assert len(seen) == 2


@pytest.mark.parametrize(
    "faults",
    [
        [["1", "2"]],
        [["1", "2", "3", ""]],
        [["1", "2", "3", "4"], ["1", "2"]],
        [["1", "2", '5" disk'], ["1", "2", '6" disk']],
        [["1", '"he" said', "3"]],
        [["1", "2", '"never closed']],
        [["1", "2", "3\r4", "5", "6"]],
    ],
)
def test_a_fault_anywhere_is_found(write, faults):
    rng = random.Random(1)
    for _ in range(40):
        table = rows(rng)
        at = rng.randrange(len(table) + 1)
        assert check(write, table[:at] + faults + table[at:], rng)[0] is Regularity.IRREGULAR
