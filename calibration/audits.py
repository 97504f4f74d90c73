"""Designs for `audit`. The baseline is the first group, and the last and smallest is set against it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import tarazu
from calibration.groups import Groups, Weights
from calibration.peers import bootstrap_gaps, percentile_covers
from calibration.samples import Layout, even, rows, uneven
from calibration.study import Design, Shares, coverage, covers, false_rejections, share

_SKEWED = Weights((1, 3, 10, 30), (0.6, 0.25, 0.1, 0.05), (0, 0, 0, 0))
_TELLING = replace(_SKEWED, shifts=(0, 0.3, 0.8, 1.5))


def _audit(groups: Groups, sample: np.ndarray, **models: np.ndarray):
    return tarazu.audit(
        **models,
        truth=sample[2],
        by=groups.member,
        baseline="0",
        cluster=groups.layout.cluster if groups.layout.clustered else None,
        weight=np.take(groups.weights.values, sample[3]) if len(groups.weights.values) > 1 else None,
    )


def _table(groups: Groups, sample: np.ndarray):
    if groups.layout.clustered or len(groups.weights.values) > 1:
        return _audit(groups, sample, pred=sample[0]).tables[0]
    cells = groups.count(sample).sum(axis=(2, 4)).reshape(-1, 4).tolist()
    counts = {group: dict(zip(("tn", "fn", "fp", "tp"), each, strict=True)) for group, each in enumerate(cells)}
    return tarazu.audit_counts(counts, baseline="0").tables[0]


def _last(groups: Groups, table):
    return next(group for group in table.groups if group.key == (str(len(groups.a) - 1),))


def _resampled(rng: np.random.Generator, groups: Groups, sample: np.ndarray) -> np.ndarray:
    counts = groups.count(sample).sum(axis=3).transpose(0, 3, 1, 2)
    return bootstrap_gaps(rng, counts, np.array(groups.weights.values, float))


def _shares(events: dict[str, list], claims: list[bool], truth: float, peer: list[bool]) -> Shares:
    """A claim of a gap, or of a change, is a false rejection where there is none and power where there is one."""
    claimed = {"Power": share(claims)} if abs(truth) > 1e-9 else {"False rejections": false_rejections(claims)}
    return claimed | {name: coverage(each) for name, each in events.items()} | {"Peer's coverage": share(peer)}


def _one_model(name: str, groups: Groups, draws: int) -> Design:
    def simulate(rng: np.random.Generator, draws: int) -> Shares:
        rates, gaps, ratios = groups.rates(0), groups.gaps(0), groups.ratios(0)
        events, claims, peer = defaultdict(list), [], []
        for sample in groups.sample(rng, draws):
            table = _table(groups, sample)
            last = _last(groups, table)
            against = [(getattr(last.versus_baseline, rate), true[-1], true[0]) for rate, true in rates.items()]
            for measure, checks in {
                "gaps": [(getattr(table.gaps, gap), true) for gap, true in gaps.items()],
                "ratios": [(getattr(table.ratios, gap), true) for gap, true in ratios.items()],
                "rates": [(getattr(last.rates, rate), true[-1]) for rate, true in rates.items()],
                "differences to baseline": [(each.difference, own - base) for each, own, base in against],
                "ratios to baseline": [(each.ratio, own / base) for each, own, base in against],
            }.items():
                events[f"Coverage of {measure}"].append([covers(*check) for check in checks])
            claims.append(table.gaps.demographic_parity.low > 0)
            peer.append(percentile_covers(_resampled(rng, groups, sample)[:, 0], gaps["demographic_parity"]))
        return _shares(events, claims, gaps["demographic_parity"], peer)

    return Design(name, simulate, draws, groups.layout.required)


def _two_models(name: str, groups: Groups, draws: int) -> Design:
    def simulate(rng: np.random.Generator, draws: int) -> Shares:
        gaps = {gap: true - groups.gaps(0)[gap] for gap, true in groups.gaps(1).items()}
        rates = {rate: true - groups.rates(0)[rate] for rate, true in groups.rates(1).items() if rate != "ppv"}
        events, claims, peer = defaultdict(list), [], []
        for sample in groups.sample(rng, draws):
            table = _audit(groups, sample, a=sample[0], b=sample[1]).changes[0]
            last = _last(groups, table)
            for measure, checks in {
                "gap changes": [(getattr(table.gaps, gap), true) for gap, true in gaps.items()],
                "rate changes": [(getattr(last.rates, rate), true[-1]) for rate, true in rates.items()],
                "changes against baseline": [
                    (getattr(last.versus_baseline, rate), true[-1] - true[0]) for rate, true in rates.items()
                ],
            }.items():
                events[f"Coverage of {measure}"].append([covers(*check) for check in checks])
            claims.append(not covers(table.gaps.demographic_parity, 0))
            peer.append(percentile_covers(_resampled(rng, groups, sample) @ [-1, 1], gaps["demographic_parity"]))
        return _shares(events, claims, gaps["demographic_parity"], peer)

    return Design(name, simulate, draws, groups.layout.required)


def _sized(sizes: list[int], a: list[float], b: list[float] | None = None, **more) -> Groups:
    return Groups(np.repeat(np.arange(len(sizes)), sizes), rows(sum(sizes)), a, b or a, **more)


def _nested(layout: Layout, a: list[float]) -> Groups:
    return Groups(layout.cluster % len(a), layout, a, a)


def _spanning(layout: Layout, a: list[float], b: list[float] | None = None, **more) -> Groups:
    return Groups(np.arange(layout.n) % len(a), layout, a, b or a, **more)


def independent() -> Iterator[Design]:
    for name, groups in {
        "2 tied groups of 1,000": _sized([1000] * 2, [0, 0]),
        "2 groups of 300, apart": _sized([300] * 2, [0, -0.8]),
        "2 groups of 15, apart": _sized([15] * 2, [1, -1]),
        "6 tied groups of 100": _sized([100] * 6, [0] * 6),
        "12 tied groups of 400 down to 2": _sized([400, 200, 100, 50, 30, 20, 10, 8, 5, 4, 3, 2], [0] * 12),
        "6 groups of 150, in two ties": _sized([150] * 6, [0.5] * 3 + [-0.5] * 3),
        "Groups of 1,000, 300 and 5, the last apart": _sized([1000, 300, 5], [0, 0, -1.5]),
        "Rare selection, groups of 1,000, 200 and 50": _sized([1000, 200, 50], [-3.5, -4, -4.5]),
    }.items():
        yield _one_model(name, groups, 1000)


def dependent() -> Iterator[Design]:
    for name, groups in {
        "Weights 1–30; 4 tied groups of 100": _sized([100] * 4, [0] * 4, weights=_SKEWED),
        "Weights 1–30, heavy rows selected more; 2 groups of 40": _sized([40] * 2, [0, -1], weights=_TELLING),
        "Weights 1–30, heavy rows selected more; 2 groups of 500": _sized([500] * 2, [0, -1], weights=_TELLING),
    }.items():
        yield _one_model(name, groups, 800)
    for name, groups in (
        ("2 tied groups, each cluster in one", _nested(even(30, 10, 0.3), [0, 0])),
        ("2 groups, each cluster in one", _nested(uneven(60, 6, 0.3), [0, -1])),
        ("3 groups span clusters", _spanning(uneven(30, 10, 0.3), [0, 0, -1])),
        ("2 tied groups span clusters, opposed", _spanning(even(30, 20, 0.4), [0, 0], opposed=True)),
        ("Weights 1–30; 2 groups span clusters", _spanning(even(40, 10, 0.2), [0, -1], weights=_TELLING)),
        ("2 tied groups, each cluster in one", _nested(even(12, 20, 0.3), [0, 0])),
    ):
        yield _one_model(f"{name}; {groups.layout.name}", groups, 400 if groups.layout.required else 200)


def changes() -> Iterator[Design]:
    for name, groups in {
        "2 groups of 500, gap unchanged": _sized([500] * 2, [0, -1]),
        "2 groups of 500, gap closed": _sized([500] * 2, [0, -1], [0, 0]),
        "5 tied groups of 100, unchanged": _sized([100] * 5, [0] * 5),
        "Groups of 400, 100, 30 and 8, gap opened": _sized([400, 100, 30, 8], [0] * 4, [0, 1, 0, -1]),
    }.items():
        yield _two_models(name, groups, 400)
    spanning = _spanning(even(30, 20, 0.2), [0, -1], [0, 0])
    yield _two_models(f"2 groups span clusters, gap closed; {spanning.layout.name}", spanning, 150)
