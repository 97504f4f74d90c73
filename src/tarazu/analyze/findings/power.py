"""A plan for a study: the figure that was asked for, and what it assumes."""

from collections.abc import Iterator

from tarazu.results.base import Finding, finding
from tarazu.results.power import Power


def of_power(result: Power) -> Iterator[Finding]:
    settings = result.settings
    sought = "items_needed" if settings.n is None else "detectable" if settings.difference is None else "power"
    figures = {"n": result.n, "difference": abs(result.difference), "power": result.power, "metric": result.metric}
    yield finding(f"power.{sought}", **figures, alpha=settings.alpha, alternative=settings.alternative)
    if result.disagreement is None:
        yield finding("power.like_pilot", metric=result.metric)
    else:
        yield finding("power.disagreement", disagreement=result.disagreement)
    if result.design_effect > 1:
        yield finding("power.design_effect", effect=round(result.design_effect, 2))
    if result.cluster_count:
        yield finding("power.clusters", count=result.cluster_count)
