"""Two models' audits: is B's gap smaller, and what did that cost?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tarazu.analyze.estimates import plain
from tarazu.analyze.findings import sizes
from tarazu.analyze.findings.audit import CLAIMS, said_of
from tarazu.analyze.findings.audited import Audited, Difference, by_columns, reversals, rounded
from tarazu.results.audit import Audit, ChangeTable
from tarazu.results.base import Finding, Tone, finding
from tarazu.results.comparison import Comparison

_LARGE_COST = 0.05
_LOPSIDED = 0.5  # B selects, or rejects, less than this part of what A does
_COSTS = {"b_better": "quality_improves", "a_better": "quality_falls", "inconclusive": "quality_change_not_shown"}
_GRAVEST_FIRST = ("gap_grew", "gap_shrank", "gap_change_not_shown")


def of_two_audits(
    a: Audit, b: Audit, tables: Sequence[ChangeTable], qualities: Sequence[Comparison]
) -> tuple[Finding, ...]:
    """The first is the gravest change, and the second what it cost."""
    changes = sorted(_changes(a, b, tables), key=_gravity)
    if not changes:
        why = min(tables, key=lambda each: (len(each.by), each.by)).gaps[a.scope.headline_gaps[0]].undefined
        changes = [finding("audit.no_gap_measured", why=why)]
    costs = [_cost(each) for each in qualities if each.difference.value is not None] or [finding("change.cost_unknown")]
    lopsided = list(_lopsided(a, b))
    first, *others = changes
    tone = _tone({each.code for each in changes}, qualities, bool(lopsided))
    (adverse_b, rest_b), (adverse_a, rest_a) = _of_options(b), _of_options(a)
    singles, intersection = sizes.too_small([*a.tables, *b.tables])
    return (
        replace(first, tone=tone),
        *costs,
        *lopsided,
        *adverse_b,
        *_reversals(a, b),
        *(each for each in others if each.code != "gap_change_not_shown"),
        *(each for each in adverse_a if each.code != "good_outcome" or not adverse_b),
        *(each for each in others if each.code == "gap_change_not_shown"),
        *singles,
        *rest_b,
        *rest_a,
        *intersection,
    )


def _changes(a: Audit, b: Audit, tables: Sequence[ChangeTable]) -> Iterator[Finding]:
    """Of each column's main gaps, and of their intersection's where those are shown."""
    about = {"a": a.name, "b": b.name, "metric": a.metric, "alpha": a.settings.alpha}
    for table, before, after in zip(tables, a.tables, b.tables, strict=True):
        for name in a.scope.headline_gaps:
            change = table.gaps[name]
            if change.value is not None and (change.established or len(table.by) == 1):
                direction = "grew" if change.value > 0 else "shrank"
                yield finding(
                    f"change.gap_{direction}" if change.established else "change.gap_change_not_shown",
                    by=table.by,
                    gap=name,
                    before=before.gaps[name].value,
                    after=after.gaps[name].value,
                    change=plain(change),
                    stands_out_alone=not change.established and ((change.low or 0) > 0 or (change.high or 0) < 0),
                    **about,
                )


def _gravity(found: Finding) -> tuple[object, ...]:
    by, gap, change = found.details.by, found.details.gap, found.details.change
    return _GRAVEST_FIRST.index(found.code), len(by), gap != "score", gap, -rounded(abs(change.value)), sorted(by)


def _reversals(a: Audit, b: Audit) -> Iterator[Finding]:
    """A gap has no sign, so its size can stay the same while two groups change places."""
    one, other, found = Audited.of(a), Audited.of(b), list[Difference]()
    for before, after in zip(by_columns(a.tables), by_columns(b.tables), strict=True):
        turned = reversals(one.differences(before), other.differences(after))
        if (pair := other.firmest(turned)) and (len(pair.by) == 1 or not found):
            found.append(pair)
    for by, rate, higher, lower, _ in found:
        about = {"by": by, "rate": rate, "groups": (higher.key, lower.key), "metric": a.metric}
        yield finding("change.difference_reverses", a=a.name, b=b.name, **about)


def _of_options(audit: Audit) -> tuple[list[Finding], list[Finding]]:
    """One model's answer to --impact and the differences that its other options show; and other columns' impact."""
    first = [
        each for at, each in enumerate(audit.findings) if each.code in CLAIMS or (at < 2 and each.subject == "impact")
    ]
    rest = [e for e in audit.findings if e.subject == "impact" and e not in first and len(e.details.by) == 1]
    return [said_of(each, "model", audit.name) for each in first], [said_of(each, "model", audit.name) for each in rest]


def _cost(quality: Comparison) -> Finding:
    scores = {"before": quality.a.score.value, "after": quality.b.score.value}
    return finding(f"change.{_COSTS[quality.verdict]}", metric=quality.metric, **scores, change=quality.difference)


def _lopsided(a: Audit, b: Audit) -> Iterator[Finding]:
    before, after = (audit.overall.rates.selection_rate.value for audit in (a, b))
    if before is None or after is None:
        return
    if after < _LOPSIDED * before or 1 - after < _LOPSIDED * (1 - before):
        code = {0.0: "selects_nobody", 1.0: "selects_everybody"}.get(after, "lopsided")
        yield finding(f"change.{code}", a=a.name, b=b.name, before=before, after=after)


def _tone(codes: set[str], qualities: Sequence[Comparison], is_lopsided: bool) -> Tone:
    """A smaller gap earns a tick only if no price is seen to have been paid for it."""
    grew, shrank = "gap_grew" in codes, "gap_shrank" in codes
    is_worse = any(each.verdict == "a_better" for each in qualities)
    is_cheap = bool(qualities) and not is_worse and not any(map(_may_cost_much, qualities))
    if shrank and not grew and is_cheap and not is_lopsided:
        return "good"
    return "bad" if (grew or is_worse) and not shrank else "unsure"


def _may_cost_much(quality: Comparison) -> bool:
    """Only a share has a scale on which to call a loss large. Any other measure must be shown to improve."""
    if quality.verdict == "b_better":
        return False
    worst = quality.difference.high if quality.metric.lower_is_better else quality.difference.low
    return quality.metric.unit != "share" or worst is None or abs(worst) > _LARGE_COST
