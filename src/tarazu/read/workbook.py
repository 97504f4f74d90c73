"""Excel workbooks."""

import logging
from functools import partial
from pathlib import Path

import polars as pl

from tarazu.common.spelling import as_text, column_key
from tarazu.common.table import Table
from tarazu.errors import InputError, examples, nearest, quoted
from tarazu.read.layout import HEAD_ROWS, find_header, is_blank, refuse_totals
from tarazu.read.memory import lazy_table
from tarazu.read.request import Request

logging.getLogger("fastexcel").addHandler(logging.NullHandler())  # it warns of every empty column


def read_workbook(path: Path, name: str, request: Request) -> Table:
    import fastexcel

    try:
        book = fastexcel.read_excel(path.read_bytes())
        # Without skip_rows, empty rows at the top are dropped and the row numbers shift.
        load = partial(book.load_sheet, header_row=None, skip_rows=0, schema_sample_rows=None)
        heads = {
            sheet: _cells(load(sheet, n_rows=HEAD_ROWS, dtypes="string").to_polars())
            for sheet in _sheets(book.sheet_names, name, request.sheet)
        }
        sheet = _best_sheet(heads, name, request)
        row = find_header(heads[sheet], request.wanted).row
        # Typed from every row, so that numbers keep their precision and a late word is not lost.
        frame = load(sheet, skip_rows=row + 1).to_polars().lazy()
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"{quoted(name, 200)} is not a workbook that can be read. If it is a zip archive, unpack it; if it has "
            "a password, save a copy without one."
        ) from error
    frame = frame.filter(~is_blank(frame)).collect().lazy()
    for last in _cells(frame.tail(1).collect()):
        refuse_totals(last, frame, name)
    return lazy_table(name, frame, (column.strip() for column in heads[sheet][row]))


def _cells(frame: pl.DataFrame) -> list[list[str]]:
    return [[as_text(cell) for cell in row] for row in frame.rows()]


def _sheets(sheets: list[str], name: str, asked: str | None) -> list[str]:
    if asked is None:
        return sheets
    if named := [sheet for sheet in sheets if column_key(sheet) == column_key(asked)]:
        return named
    raise InputError(
        f"{quoted(name, 200)} has no sheet {quoted(asked)}.{nearest(asked, sheets)} Its sheets: {examples(sheets, 30)}."
    )


def _best_sheet(heads: dict[str, list[list[str]]], name: str, request: Request) -> str:
    fit = {sheet: find_header(rows, request.wanted)[:2] for sheet, rows in heads.items() if rows}
    if not fit:
        raise InputError(f"{quoted(name, 200)} is empty.")
    best = [sheet for sheet in fit if fit[sheet] == max(fit.values())]
    if len(best) > 1:
        raise InputError(
            f"Several sheets of {quoted(name, 200)} could be meant: {examples(best)}. Name one with --sheet."
        )
    return best[0]
