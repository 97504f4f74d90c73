"""Clusters reduce twice inside the engine: rows to sums for each cluster, and those to a few sums over clusters."""

from collections.abc import Mapping, Sequence

import narwhals as nw
import numpy as np
import polars as pl
from numpy.typing import NDArray

from tarazu.common.table import Frame
from tarazu.counts import Spread, Sums
from tarazu.options import RowOptions
from tarazu.tally import engine
from tarazu.tally.items import CLUSTER, Items
from tarazu.tally.keys import require_keys, tidy_keys

_DENSE = 10  # cells of a matrix for each one that is filled

Means = Sequence[tuple[str, str]]
"""For each mean, the columns that hold a cluster's numerator and denominator."""


def per_cluster(
    rows: Frame, by: Sequence[str], sums: Mapping[str, nw.Expr], items: Items, options: RowOptions
) -> Frame:
    """Sums for each cluster and value of `by`."""
    units = engine.hold(engine.aggregate(rows, [CLUSTER, *by], sums))
    tidied = tidy_keys(units, CLUSTER, options)
    require_keys(tidied, CLUSTER, items.names[CLUSTER], "cluster")
    return units if tidied is units else regroup(tidied, by, list(sums))


def regroup(units: Frame, by: Sequence[str], columns: Sequence[str]) -> Frame:
    return engine.hold(engine.aggregate(units, [CLUSTER, *by], {column: nw.col(column).sum() for column in columns}))


def share(denominator: str) -> str:
    return f"{denominator}_share"


def residual(place: int) -> str:
    return f"residual{place}"


def _ratio(top: nw.Expr, bottom: nw.Expr) -> nw.Expr:
    """Zero where the denominator is: Spark refuses to divide by it."""
    return (top / nw.when(bottom > 0).then(bottom)).fill_null(0.0)


def with_residuals(units: Frame, by: Sequence[str], means: Means) -> Frame:
    """Each cluster's share h of each denominator, and e = h(its mean − the mean)/(1 − h) for each mean."""
    columns = dict.fromkeys(column for mean in means for column in mean)
    units = units.with_columns(nw.col(*columns).cast(nw.Float64))
    units = engine.with_totals(units, by, {f"{column}_all": nw.col(column).sum() for column in columns})
    shares = {share(bottom): _ratio(nw.col(bottom), nw.col(f"{bottom}_all")) for _, bottom in means}
    residuals = {
        residual(place): _ratio(
            nw.col(top) - nw.col(f"{top}_all") * nw.col(share(bottom)), nw.col(f"{bottom}_all") - nw.col(bottom)
        )
        for place, (top, bottom) in enumerate(means)
    }
    return engine.hold(units.with_columns(**shares).select(CLUSTER, *by, *shares, **residuals))


def spread(residuals: Frame, by: Sequence[str], keys: Sequence[tuple[int, ...]], means: Means) -> Spread:
    """[key, mean]"""
    sums: dict[str, nw.Expr] = {}
    names: list[str] = []
    for place, (_, bottom) in enumerate(means):
        h, e = nw.col(share(bottom)), nw.col(residual(place))
        lever = _ratio(h * h, 1 - h)
        terms = {
            f"{bottom}_count": engine.indicator(h > 0),
            f"{bottom}_concentration": h * h,
            f"{bottom}_lever": lever,
            f"{bottom}_lever_squared": lever * lever,
            f"cr3_{place}": e * e,
            f"cr2_{place}": e * e * (1 - h),
        }
        sums |= {name: term.sum() for name, term in terms.items()}
        names += terms
    values = engine.as_array(engine.collect(engine.aggregate(residuals, by, sums)), by, keys, names)
    return Spread(*np.moveaxis(engine.steady(values).reshape(len(keys), len(means), -1), 2, 0))


def shared(residuals: Frame, by: Sequence[str], keys: Sequence[tuple[int, ...]], means: int) -> Sums | None:
    """[mean, key, key]: the sum of eᵢeⱼ over the clusters that span two keys, or None if no cluster does."""
    if len(keys) < 2:
        return None
    columns = [residual(place) for place in range(means)]
    radices = np.cumprod([1, *(np.max(keys, axis=0) + 1)]).tolist()
    number = nw.sum_horizontal(
        *(nw.col(column).cast(nw.Int64) * radix for column, radix in zip(by, radices, strict=False))
    )
    units = residuals.select(CLUSTER, *columns, key=number)
    numbers = np.array(keys) @ radices[:-1]
    order = np.argsort(numbers)

    def places(column: pl.Series) -> NDArray[np.intp]:
        return order[np.searchsorted(numbers, column, sorter=order)]

    rows, count = engine.collect(units.select(nw.len(), nw.col(CLUSTER).n_unique())).row(0)
    if rows == count:
        return None
    sums = np.zeros((means, len(keys), len(keys)))
    if engine.is_local(units) and count * len(keys) <= _DENSE * rows:
        # Where clusters span most groups, their pairs are too many to list, and a matrix has few empty cells.
        table = engine.collect(units.with_columns(nw.col(CLUSTER).rank("dense") - 1), streaming=False)
        matrix, at = np.zeros((count, len(keys))), (table[CLUSTER].to_numpy(), places(table["key"]))
        for mean, column in enumerate(columns):
            matrix[at] = table[column].to_numpy()
            sums[mean] = matrix.T @ matrix * (1 - np.eye(len(keys)))
    else:
        pairs = units.join(units, on=CLUSTER).filter(nw.col("key") < nw.col("key_right"))
        products = {column: (nw.col(column) * nw.col(f"{column}_right")).sum() for column in columns}
        table = engine.collect(engine.aggregate(pairs, ["key", "key_right"], products))
        first, second = places(table["key"]), places(table["key_right"])
        sums[:, first, second] = sums[:, second, first] = table.select(columns).to_numpy().T
    return engine.steady(sums)
