"""A header that is taken for a row, and a row that is taken for the header."""

import re
from collections.abc import Sequence

from tarazu.errors import InputError
from tarazu.items.vocabulary import Vocabulary
from tarazu.wording.messages import examples

FIGURE = re.compile(r"[-+]?[\d.,]+%?")
"""A cell that is more likely data than a column's name."""


def require_names(header: Sequence[str], rows: Sequence[Sequence[str]], name: str) -> None:
    """Without --no-header, a first label of 1 would pass for the name of column 1, and that row would be lost."""
    is_from_pandas = list(header) == [str(place) for place in range(len(header))]
    if "1" not in header or is_from_pandas or not all(map(FIGURE.fullmatch, header)):
        return
    if all(any(row[place] == cell for row in rows) for place, cell in enumerate(header)):
        raise InputError("files.header_is_data", name=name)


def require_one_header(columns: Sequence[Vocabulary]) -> None:
    """Files that were joined end to end carry their headers among the rows."""
    names = {column.name for column in columns}
    if len(names) > 1 and all(names & column.labels.keys() == {column.name} for column in columns):
        raise InputError("cells.header_again", columns=examples(column.name for column in columns))
