"""Accounting for every item: used, or left out for a stated reason."""

from collections.abc import Callable, Sequence

import narwhals as nw

from tarazu.common.table import Frame
from tarazu.errors import InputError, examples, quoted
from tarazu.tally import engine
from tarazu.tally.items import ID, Items


def lacks_output(outputs: Sequence[str]) -> nw.Expr:
    return nw.any_horizontal(*(nw.col(column).is_null() for column in outputs), ignore_nulls=True)


def missing_error(items: Items, counts: Sequence[int], each_row: Callable[[], Frame], choices: str) -> InputError:
    """`counts` is how many items each model lacks, and `each_row` gives the items in which to find examples."""
    lacking = [
        (column, name, count) for column, name, count in zip(items.outputs, items.models, counts, strict=True) if count
    ]
    lines = []
    for column, name, count in lacking[:4]:
        where = ""
        if ID in items.names:
            ids = each_row().filter(nw.col(column).is_null()).select(ID).sort(ID).head(4)
            where = f" ({items.names[ID]} {examples(engine.collect(ids)[ID], 3)})"
        lines.append(f"{quoted(name)} has no output for {count:,} item{'s' * (count > 1)}{where}.")
    if len(lacking) > 4:
        lines.append(f"{len(lacking) - 4} more models lack outputs too.")
    return InputError("\n".join([*lines, f"Dropping failures flatters the model that failed, so choose: {choices}."]))


def require_rows(used: int, left_out: dict[str, int]) -> None:
    if not used:
        reasons = " and ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in left_out.items())
        raise InputError(f"No item is left to count: {reasons}. Check that the ids and the columns are the right ones.")
