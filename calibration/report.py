"""Markdown tables of what was measured."""

from typing import NamedTuple

from calibration.study import Design, Share, Shares


class Measured(NamedTuple):
    design: Design
    draws: int
    shares: Shares

    @property
    def fails(self) -> bool:
        return self.design.required and any(each.misses for each in self.shares.values())


def _markdown(head: list[str], body: list[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(head) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))


def _cell(share: Share | None) -> str:
    if share is None:
        return ""
    text = f"{100 * share.value:.1f} ±{100 * share.error:.1f}"
    return f"**{text}**" if share.misses else f"*{text}*" if share.outside else text


def table(family: list[Measured]) -> str:
    names = dict.fromkeys(name for each in family for name in each.shares)
    if not any(each.shares["No interval"].hits for each in family if "No interval" in each.shares):
        names.pop("No interval", None)
    columns = sorted(names, key=lambda name: (name.startswith("Peer"), name == "Power", name != "False rejections"))
    body = [
        [design.name + ("" if design.required else " †"), f"{draws:,}", *(_cell(shares.get(name)) for name in columns)]
        for design, draws, shares in family
    ]
    return _markdown(["Design", "Draws", *columns], body)


def summary(families: dict[str, list[Measured]]) -> str:
    """The worst figures of each family's required designs."""
    worst = {"False rejections": max, "Coverage": min, "Peer's false rejections": max, "Peer's coverage": min}
    body = []
    for title, family in families.items():
        required = [each for each in family if each.design.required]
        row = [title, f"{len(required)} of {len(family)}", str(sum(each.fails for each in family))]
        for kind, choose in worst.items():
            shares = [share for each in required for name, share in each.shares.items() if name.startswith(kind)]
            row.append(_cell(choose(shares, key=lambda share: share.value, default=None)))
        body.append(row)
    return _markdown(["Family", "Required designs", "Missed", *worst], body)
