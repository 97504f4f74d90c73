"""Every option, declared once with its default, check and help. Python, the shell and plan files all read these."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cache, cached_property
from typing import Any, Literal, TypeAlias, cast

from tarazu.common.notes import Record
from tarazu.common.spelling import fold, tidy
from tarazu.errors import OptionError, quoted
from tarazu.kinds import (
    BASELINE,
    COLUMN,
    COLUMNS,
    NAME,
    PATH,
    SOURCE,
    SWITCH,
    THRESHOLD,
    VALUES,
    Kind,
    choice,
    number,
    several,
)

Column: TypeAlias = str | Iterable[Any] | None
"""A column's name, or its values."""
Values: TypeAlias = str | float | Sequence[str | float]
PathLike: TypeAlias = str | os.PathLike[str]

METRICS = ("accuracy", "balanced-accuracy", "precision", "recall", "f1", "macro-f1", "weighted-f1")
BINARY_METRICS = ("precision", "recall", "f1")
FORMATS = {
    "text": (".txt",),
    "json": (".json",),
    "markdown": (".md", ".markdown"),
    "html": (".html", ".htm"),
    "csv": (".csv",),
}


def option(kind: Kind, help: str, default: Any = None, *, setting: bool = True) -> Any:
    """`setting` is false for what says only where the data is or how to show the result."""
    return field(default=default, metadata={"kind": kind, "help": help, "setting": setting})


def flag(name: str) -> str:
    return f"-{name}" if name in ("a", "b") else "--" + name.rstrip("_").replace("_", "-")


def format_of(path: os.PathLike[str]) -> str:
    for name, endings in FORMATS.items():
        if os.fspath(path).lower().endswith(endings):
            return name
    usual = ", ".join(endings[0] for endings in FORMATS.values())
    raise OptionError(f"The name {quoted(path, 200)} does not tell the format. End it with {usual}, or give --format.")


def _declared(options: Any) -> dict[str, Any]:
    """The declarations of a verb's options by name, the commonest first."""
    first = ("truth", "scored", "a", "b", "pred", "by", "id", "cluster", "difference", "disagreement", "n", "power")
    found = {each.name: each for each in reversed(fields(options)) if each.metadata}
    return {name: found[name] for name in (*first, *found) if name in found}


declared: Callable[[Any], dict[str, Any]] = cache(_declared)


@dataclass(kw_only=True)
class Options:
    lang: Literal["en", "fa"] = option(choice("en", "fa"), "The language of the report.", "en", setting=False)

    def __post_init__(self) -> None:
        for name, declaration in declared(type(self)).items():
            if (value := getattr(self, name)) is not declaration.default:
                checked = (
                    declaration.default if value is None else declaration.metadata["kind"].checked(flag(name), value)
                )
                setattr(self, name, checked)
        self.validate()

    def validate(self) -> None:
        """Refuse options that are at odds with each other, before any data is read."""

    def settings(self, **resolved: object) -> Record:
        """The options that shape the answer."""
        given = {name: getattr(self, name) for name, each in declared(type(self)).items() if each.metadata["setting"]}
        return Record(given | resolved)


def listed(values: Values) -> tuple[str, ...]:
    """A repeatable option's values, once they are checked."""
    return cast("tuple[str, ...]", values)


def refuse(condition: object, message: str) -> None:
    if condition:
        raise OptionError(message)


@dataclass(kw_only=True)
class LevelOptions(Options):
    alpha: float = option(number(1e-12, 0.5), "The significance level. Intervals are 1 − alpha.", 0.05)


@dataclass(kw_only=True)
class SidedOptions(LevelOptions):
    alternative: Literal["two-sided", "b-better", "a-better"] = option(
        choice("two-sided", "b-better", "a-better"), "Test both directions, or one chosen beforehand.", "two-sided"
    )

    @property
    def tail(self) -> float:
        return self.alpha / 2 if self.alternative == "two-sided" else self.alpha


@dataclass(kw_only=True)
class ExplainOptions(LevelOptions):
    explain: bool = option(SWITCH, "Show the arithmetic.", False)


@dataclass(kw_only=True)
class MethodOptions(LevelOptions):
    method: Literal["exact", "mid-p", "score", "t", "jackknife"] | None = option(
        choice("exact", "mid-p", "score", "t", "jackknife"),
        "The test. Default: exact for right/wrong, t for numbers, jackknife for F1 and the like.",
    )


@dataclass(kw_only=True)
class PairOptions(MethodOptions, SidedOptions, ExplainOptions):
    """What a comparison needs once the rows are counted."""

    margin: float | None = option(number(0, math.inf), "The smallest difference that matters in practice.")


@dataclass(kw_only=True)
class GroupOptions(ExplainOptions):
    """What an audit needs once the rows are counted."""

    baseline: str | Sequence[str] | Mapping[str, Any] = option(
        BASELINE, "The group that the others are set against. Default: the largest.", ()
    )
    min_size: int = option(
        number(0, math.inf, closed=True, whole=True), "Keep groups with fewer rows out of gaps and ratios.", 0
    )
    min_share: float = option(
        number(0, 1, closed=True), "Keep groups with a smaller share of the rows out of gaps and ratios.", 0.0
    )
    impact: bool = option(SWITCH, "Add the adverse-impact table.", False)


@dataclass
class RowOptions(LevelOptions):
    """How to read rows, for every verb that does."""

    data: Any = None
    _: KW_ONLY
    truth: Column = option(COLUMN, "The reference label.")
    pred: Column = option(COLUMN, "The column, or log field, with a model's output.")
    id: Column = option(COLUMN, "The item's id. Files and long rows pair by it, never by position.")
    cluster: Column = option(COLUMN, "Rows that share a value here are not independent.")
    with_: Any = option(SOURCE, "A further table, joined on --id, with columns that the data lacks.", setting=False)
    missing: Literal["drop", "wrong"] | None = option(
        choice("drop", "wrong"), "What to do where a model has no output. Unset: stop and ask."
    )
    labels: Literal["exact", "fold"] | None = option(
        choice("exact", "fold"), "Whether spellings such as a and A are two labels (exact) or one (fold)."
    )
    na: Values = option(VALUES, "A further value that means missing, in any column.", ())
    sheet: str | None = option(NAME, "The sheet of a workbook.", setting=False)
    encoding: str | None = option(NAME, "The text encoding.", setting=False)
    no_header: bool = option(SWITCH, "The columns are 1, 2, and so on.", False, setting=False)
    lower_is_better: bool = option(SWITCH, "Smaller scores win. With --threshold, selected means below it.", False)

    @cached_property
    def na_words(self) -> set[str]:
        return {fold(tidy(value)) for value in listed(self.na)}


@dataclass(kw_only=True)
class DecisionOptions(RowOptions):
    """What compare and audit share."""

    a: Column = option(COLUMN, "Model A: its column, or its name among several models.")
    b: Column = option(COLUMN, "Model B. Differences are B − A.")
    positive: Values = option(VALUES, "A value that counts as positive.", ())
    threshold: float | Literal["median"] | None = option(
        THRESHOLD, "Select scores at or above X, or strictly above the median."
    )
    by: Any = option(COLUMNS, "A column of groups. Audit: a table for each and for all together. Compare: slices.", ())


@dataclass(kw_only=True)
class ScoreOptions(RowOptions, MethodOptions):
    """What compare and rank share."""

    scored: bool = option(SWITCH, "The values are already scores: right/wrong, or numbers.", False)
    model_column: Column = option(COLUMN, "Long form: the column that names the model.")
    same: Any = option(COLUMNS, "A column that must agree between models for each id.", ())
    repeats: Literal["mean"] | None = option(choice("mean"), "Average repeated runs of an id. Unset: stop and ask.")
    filter: str | None = option(NAME, "The answer filter of an lm-evaluation-harness log.")
    correction: Literal["holm", "bh", "none"] = option(
        choice("holm", "bh", "none"), "The correction for testing many pairs or slices.", "holm"
    )

    def validate(self) -> None:
        refuse(self.scored and self.truth is not None, "Give --truth for predictions or --scored for scores, not both.")
        refuse(
            self.lower_is_better and self.truth is not None and getattr(self, "threshold", None) is None,
            "--lower-is-better is for scores: use it with --scored or --threshold.",
        )


@dataclass(kw_only=True)
class CompareOptions(DecisionOptions, ScoreOptions, PairOptions):
    metric: str = option(choice(*METRICS), "What to compare.", "accuracy")
    flips: PathLike | None = option(PATH, "Write the items on which the models differ to this file.", setting=False)

    def validate(self) -> None:
        super().validate()
        refuse(self.scored and self.positive, "--positive names a class, so it needs --truth in place of --scored.")
        if self.metric != "accuracy" or self.method == "jackknife":
            asked = "--method jackknife" if self.metric == "accuracy" else f"--metric {self.metric}"
            refuse(self.truth is None, f"{asked} needs the classes: give --truth and the models' predictions.")
            refuse(self.method not in (None, "jackknife"), f"{asked} is tested by the jackknife. Leave --method out.")
            refuse(self.repeats, f"{asked} cannot average repeated runs. Keep one run of each item.")


@dataclass(kw_only=True)
class RankOptions(ScoreOptions):
    model: Values = option(several(NAME), "A model to rank; * and ? are wildcards. Default: all.", ())
    ignore: Values = option(several(NAME), "A column or model to leave out; * and ? are wildcards.", ())

    def validate(self) -> None:
        super().validate()
        refuse(self.method == "jackknife", "rank has no jackknife. Use compare --metric for F1 and the like.")


@dataclass(kw_only=True)
class AuditOptions(DecisionOptions, GroupOptions):
    weight: Column = option(COLUMN, "Sampling weights.")
    each_class: bool = option(SWITCH, "Audit each class against the rest.", False)

    def validate(self) -> None:
        refuse(not self.by, "An audit needs the groups: name their column with --by.")
        refuse(self.missing == "wrong", "An audit cannot count a missing decision as wrong. Use --missing drop.")
        refuse((self.a is None) != (self.b is None), "Give both -a and -b for two models, or --pred for one.")
        refuse(
            self.lower_is_better and self.threshold is None,
            "--lower-is-better needs --threshold in an audit. To make 0 the positive class, use --positive 0.",
        )
        refuse(
            self.each_class and (self.positive or self.threshold is not None or self.a is not None),
            "--each-class audits one model's classes, so it cannot go with --positive, --threshold, -a or -b.",
        )


@dataclass(kw_only=True)
class PowerOptions(SidedOptions):
    difference: float | None = option(number(-1, 1, closed=True), "The true difference in accuracy, B − A.")
    disagreement: float | None = option(
        number(0, 1, closed=True), "The share of items on which exactly one model is right."
    )
    n: int | None = option(number(1, 1e10, closed=True, whole=True), "The number of items.")
    power: float | None = option(number(0, 1), "The chance of detecting the difference. Default: 0.8.")
    design_effect: float | None = option(
        number(1, math.inf, closed=True), "How many clustered rows are worth one independent row. Default: 1."
    )
    cluster_size: float | None = option(
        number(1, math.inf, closed=True), "Rows in a cluster, on average. Allows for having few clusters."
    )
    pilot: Any = option(SOURCE, "A comparison's JSON, for its disagreement and design effect.", setting=False)

    def validate(self) -> None:
        refuse(
            self.difference is None and self.n is None,
            "Give --difference for a sample size, --n for the smallest detectable difference, or both for the power.",
        )
        refuse(None not in (self.difference, self.n, self.power), "Give two of --difference, --n and --power, not all.")
        refuse(
            self.disagreement is None and self.pilot is None,
            "Power depends on how often the models disagree: give --disagreement, or a comparison's JSON as --pilot.",
        )
        refuse(self.power is not None and self.power <= self.alpha, "--power must be above --alpha.")
        refuse(
            self.cluster_size and self.design_effect is None and self.pilot is None,
            "--cluster-size needs --design-effect or --pilot, which say how alike a cluster's rows are.",
        )
        refuse(
            (self.difference or 0) < 0 and self.alternative == "b-better",
            "A negative --difference (B − A) cannot be detected with --alternative b-better.",
        )
