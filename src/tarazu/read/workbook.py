"""Excel workbooks. As in a CSV file, every cell is text."""

import logging
from functools import partial
from pathlib import Path

import polars as pl

from tarazu.common.spelling import column_key
from tarazu.common.table import InputTable
from tarazu.errors import InputError
from tarazu.items.checks.headers import require_names
from tarazu.read.header import HEAD_ROWS, TextRow, find_header, numbered
from tarazu.read.memory import ordered_table, without_blank_rows
from tarazu.read.request import ReadRequest
from tarazu.wording.messages import examples, nearest

_FIRST_ROWS = 2000  # so many show whether the header is data

logging.getLogger("fastexcel").addHandler(logging.NullHandler())  # it warns of every empty column


def read_workbook(path: Path, name: str, request: ReadRequest) -> InputTable:
    import fastexcel

    try:
        book = fastexcel.read_excel(path.read_bytes())
        load = partial(book.load_sheet, header_row=None)
        heads = {
            sheet: _rows(load(sheet, n_rows=HEAD_ROWS, dtypes="string").to_polars())
            for sheet in _sheets(book.sheet_names, name, request.sheet)
        }
        sheet = _best_sheet(heads, name, request)
        cells = _in_full(load(sheet, dtypes="string").to_polars(), load(sheet, dtypes="float").to_polars())
    except fastexcel.FastExcelError as error:
        raise InputError("files.not_a_workbook", name=name) from error
    columns = numbered(cells.width)
    if request.has_header:
        header = find_header(_rows(cells.head(HEAD_ROWS)), request.wanted)
        columns, cells = header.names, cells.slice(header.row + 1)
        require_names(columns, _rows(cells.head(_FIRST_ROWS)), name)
    return ordered_table(name, without_blank_rows(cells.lazy()).collect().lazy(), columns)


def _in_full(texts: pl.DataFrame, numbers: pl.DataFrame) -> pl.DataFrame:
    """fastexcel rounds a number to nine places when it makes text of it, and loses text when it makes numbers."""
    return pl.select(
        pl.when(text.cast(pl.Float64, strict=False) != number)
        .then(number.cast(pl.String))
        .otherwise(text.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1"))
        .alias(str(place))
        for place, (text, number) in enumerate(zip(texts, numbers, strict=True))
    )


def _rows(cells: pl.DataFrame) -> list[TextRow]:
    return [tuple((cell or "").strip() for cell in row) for row in cells.rows()]


def _sheets(sheets: list[str], name: str, asked: str | None) -> list[str]:
    if asked is None:
        return sheets
    if named := [sheet for sheet in sheets if column_key(sheet) == column_key(asked)]:
        return named
    raise InputError("files.no_sheet", name=name, sheet=asked, hint=nearest(asked, sheets), sheets=examples(sheets, 30))


def _best_sheet(heads: dict[str, list[TextRow]], name: str, request: ReadRequest) -> str:
    wanted = request.wanted if request.has_header else ()
    fits = {sheet: find_header(rows, wanted).fit for sheet, rows in heads.items() if rows}
    ranks = {sheet: (fit.matches, fit.has_columns) for sheet, fit in fits.items()}
    if not ranks:
        raise InputError("files.empty", name=name)
    best = [sheet for sheet, rank in ranks.items() if rank == max(ranks.values())]
    if len(best) > 1:
        raise InputError("files.several_sheets", name=name, sheets=examples(best))
    return best[0]
