"""Numbers that would pass for scores: a judge's code for failure, and a column of ids."""

import narwhals as nw

from tarazu.common.reads import Reads
from tarazu.common.spelling import as_text
from tarazu.errors import InputError
from tarazu.items.layout import Layout
from tarazu.items.names import suggests_id
from tarazu.items.roles import Reading
from tarazu.items.rows import Extremes, RowSet
from tarazu.wording.messages import Message, Verbatim

_FAILURE_CODES = (-1, -9, -99, -100, -999, -9999)
_LONG_SCALE = 5


def require_no_id_among_models(layout: Layout) -> None:
    for name in (layout.names[column] for column in layout.outputs):
        if suggests_id(name):
            raise InputError("cells.an_id_is_no_model", column=name)


def require_no_failure_code(rows: RowSet, extremes: Extremes, layout: Layout, reading: Reading) -> None:
    """A judge that gives no rating often writes −1, or −99 or the like. It is then the only number below the scale."""
    code = min((least for least, _ in extremes.values()), default=0)
    takes_a_range = reading.reads is Reads.SCORES
    if code not in _FAILURE_CODES or (reading.range if takes_a_range else reading.labels) is not None:
        return
    rest = rows.select(extremes).with_columns(
        {each: nw.when(nw.col(each) != code).then(nw.col(each)) for each in extremes}
    )
    ends = [end for both in rest.extremes(list(extremes)).values() for end in both]
    low, high = min(ends, default=code), max(ends, default=code)
    if low < 0 or (code == -1 and (low, high) == (1, 1)):
        return
    # From 0, it may instead be the end of a short scale such as −1, 0, 1, or of counts and degrees.
    if low - code > 1.5 or (
        takes_a_range and (high >= _LONG_SCALE or any(rest.has_more_values(each, 10) for each in extremes))
    ):
        name = next(layout.names[column] for column, (least, _) in extremes.items() if least == code)
        ends_given = Verbatim(f"{as_text(code)},{as_text(high)}")
        if_real = (
            Message("cells.real_with_range", ends=ends_given) if takes_a_range else Message("cells.real_with_exact")
        )
        raise InputError("cells.failure_code", column=name, value=int(code), low=low, high=high, if_real=if_real)
