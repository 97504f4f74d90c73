"""Markdown tables of what was measured."""

from calibration.study import Finding, Share

HEAD = ["Design", "Draws", "False rejections", "Coverage", "Power", "Width"]
HEAD += ["Cautious: false rejections", "Its coverage", "Its power", "Other intervals"]
HEAD += ["Best valid rival", "Its power", "Its width", "Rivals that miss the level", "Short of"]


def markdown(head: list[str], body: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))


def _percent(share: Share | None) -> str:
    return f"{100 * share.value:.1f}" if share else ""


def _width(width: float | None) -> str:
    return "" if width is None else f"{width:.3g}"


def _rival(finding: Finding) -> list[str]:
    if finding.design.promise:
        return ["the promise", f"{100 * finding.design.promise():.1f}", ""]
    if not finding.best_rival:
        return ["", "", ""]
    rival = finding.rivals[finding.best_rival]
    return [finding.best_rival, _percent(rival.power), _width(rival.width)]


def _row(finding: Finding) -> list[str]:
    design, ours = finding.design, finding.ours
    invalid = (
        f"{name} {_percent(rival.false_rejections)}/{_percent(rival.coverage) or '–'}"
        for name, rival in finding.rivals.items()
        if not rival.holds_level
    )
    return [
        f"{design.name} †" if design.tuned else design.name,
        f"{finding.draws:,}",
        *map(_percent, ours[:3]),
        _width(ours.width),
        *map(_percent, finding.cautious[:3] if finding.cautious else [None] * 3),
        _percent(finding.others),
        *_rival(finding),
        ", ".join(invalid),
        ", ".join(f"**{rule}**" if rule in finding.misses else f"{rule} (stated)" for rule in finding.shortfalls),
    ]


def table(family: list[Finding]) -> str:
    return markdown(HEAD, [_row(finding) for finding in family])


def summary(families: dict[str, list[Finding]]) -> str:
    """The worst figures of each family's designs that no choice rested on, stated limits and all."""

    def worst(choose, shares) -> str:
        return _percent(choose(filter(None, shares), key=lambda share: share.value, default=None))

    body = []
    for title, family in families.items():
        fresh = [each for each in family if not each.design.tuned]
        ratios = [each.relative_power for each in fresh if each.relative_power is not None]
        body.append([
            title,
            f"{len(fresh)} of {len(family)}",
            worst(max, (each.ours.false_rejections for each in fresh)),
            worst(min, (each.ours.coverage for each in fresh)),
            worst(min, (each.cautious and each.cautious.coverage for each in fresh)),
            worst(min, (each.others for each in fresh)),
            f"{100 * min(ratios):.0f}–{100 * max(ratios):.0f}" if ratios else "",
        ])  # fmt: skip
    head = ["Family", "Designs", "False rejections", "Coverage", "Cautious coverage", "Other intervals"]
    return markdown([*head, "Power ÷ rival's"], body)
