"""What every result has: estimates, p-values, findings, the row ledger, and ways to show and store itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from tarazu.common.files import PathLike
from tarazu.common.notes import Note, Record

if TYPE_CHECKING:
    import polars as pl

    from tarazu.render import Report

SCHEMA = 1
Verdict = Literal["b_better", "a_better", "inconclusive"]
Test = Literal["mcnemar", "sign-flip-and-t", "t", "delong", "bootstrap"]
Tone = Literal["good", "bad", "unsure", "plain"]


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its confidence limits. An unbounded or unknown limit is None; so is an undefined value."""

    value: float | None
    exact: Fraction | None
    low: float | None
    high: float | None
    undefined: Note | None = None


@dataclass(frozen=True, slots=True)
class PValue:
    """`log10` stays finite where `value` underflows."""

    value: float
    exact: Fraction | None
    log10: float


@dataclass(frozen=True, slots=True)
class Metric:
    """What was measured. A share is shown in percent and its differences in points; a number is shown as it is."""

    name: str
    unit: Literal["share", "number"] = "share"
    lower_is_better: bool = False


ACCURACY = Metric("accuracy")


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that a result claims. Its details are all that is needed to word it."""

    subject: str  # names its module in render/views/findings/, and its file in each catalogue's reports/
    code: str
    details: Record
    tone: Tone = "plain"  # of the report that it leads

    @property
    def message(self) -> str:
        """The finding in English."""
        from tarazu.render import in_english

        return in_english(self)


def finding(key: str, tone: Tone = "plain", /, **details: object) -> Finding:
    """`key` is SUBJECT.CODE. A code is public, and means the same in every subject and release."""
    subject, _, code = key.partition(".")
    return Finding(subject, code, Record(details), tone)


@dataclass(frozen=True, slots=True)
class Rows:
    """The row ledger: `read` is `used` plus the sum of `left_out`."""

    read: int
    used: int
    left_out: Record


@dataclass(frozen=True, slots=True)
class Origin:
    """How a result was asked for. It is not part of the answer, so not of the JSON either."""

    lang: str = "en"
    command: str = ""
    inputs: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    kind: ClassVar[str]
    schema: ClassVar[int] = SCHEMA

    settings: Record
    rows: Rows | None = None
    findings: tuple[Finding, ...] = ()  # the answer, and then the rest by importance
    notes: tuple[Note, ...] = ()
    origin: Origin = field(default=Origin(), compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The result as its JSON holds it."""
        return dict(_plain(self))

    def to_frame(self, wide: bool = False) -> "pl.DataFrame":
        """A row for each number, as in the CSV format; or, if `wide`, for each group, model, slice or task."""
        return self._report().frame(wide)

    def render(self, format: str = "text", lang: str | None = None) -> str:
        """The report as text, json, markdown, html, csv, latex or svg, in English (en) or Persian (fa)."""
        return self._report(lang).render(format)

    def save(self, path: PathLike, format: str | None = None, lang: str | None = None) -> None:
        """Write the report atomically, in the format that the extension names."""
        self._report(lang).save(Path(path), format)

    def __str__(self) -> str:
        return self.render().rstrip()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self._report().for_notebook()

    def _report(self, lang: str | None = None) -> "Report":
        from tarazu.render import Report

        return Report(self, lang)


@cache
def json_fields(kind: type) -> tuple[str, ...]:
    """A field `_name` holds the function that computes `name` when it is first read."""
    if kind in (Note, Finding):
        return ("code", "message", "details")
    names = tuple(each.name.lstrip("_") for each in fields(kind) if each.name != "origin")
    if not issubclass(kind, Result):
        return names
    return ("schema", "kind", *(name for name in names if name != "notes"), "notes")


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    if hasattr(value, "__dataclass_fields__"):
        return {name: _plain(getattr(value, name)) for name in json_fields(value.__class__)}
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    return str(value)
