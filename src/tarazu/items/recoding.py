"""A column through a mapping, in each engine."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
import polars as pl

from tarazu.common.table import Frame
from tarazu.items import engine

_LONG_MAPPING = 500
_POLARS_TYPES = {int: pl.Int32, float: pl.Float64, str: pl.String}
_SPARK_TYPES = {int: "int", float: "double", str: "string"}


class Recoding(NamedTuple):
    """Values that the mapping lacks become null."""

    source: str
    mapping: Mapping[Any, Any]
    kind: type = int
    is_total: bool = False  # the mapping has every value of the column


def recoded_frame(frame: Frame, recodings: Mapping[str, Recoding]) -> Frame:
    """A long mapping is joined, since as an expression it would be rebuilt for every batch of rows."""
    schema = frame.collect_schema()
    long = {target: each for target, each in recodings.items() if len(each.mapping) > _LONG_MAPPING}
    for target, (source, mapping, kind, _) in long.items():
        table = pl.DataFrame(
            [pl.Series(source, mapping.keys()), pl.Series(f"new_{target}", mapping.values(), _POLARS_TYPES[kind])]
        )
        pairs = engine.in_engine_of(frame, table).with_columns(nw.col(source).cast(schema[source]))
        frame = frame.join(pairs, on=source, how="left")
    if short := {target: each for target, each in recodings.items() if target not in long}:
        frame = _in_polars(frame, short) if engine.is_local(frame) else _in_spark(frame, short)
    if not long:
        return frame
    return frame.with_columns(nw.col(f"new_{target}").alias(target) for target in long).drop(
        f"new_{target}" for target in long
    )


def _in_polars(frame: Frame, recodings: Mapping[str, Recoding]) -> Frame:
    def looked_up(recoding: Recoding) -> pl.Expr:
        dtype = _POLARS_TYPES[recoding.kind]
        if not recoding.mapping:
            return pl.lit(None, dtype)
        return pl.col(recoding.source).replace_strict(recoding.mapping, default=None, return_dtype=dtype)

    return engine.from_native(
        frame.to_native().with_columns(**{name: looked_up(each) for name, each in recodings.items()})
    )


def _in_spark(frame: Frame, recodings: Mapping[str, Recoding]) -> Frame:
    """Narwhals has no lookup for Spark Connect."""
    from pyspark.sql import functions

    native = frame.to_native()
    types = dict(native.dtypes)

    def looked_up(recoding: Recoding) -> Any:
        source, mapping, kind, _ = recoding
        table = functions.create_map(*(functions.lit(each) for pair in mapping.items() for each in pair))
        return functions.try_element_at(table.cast(f"map<{types[source]}, {_SPARK_TYPES[kind]}>"), source)

    return engine.from_native(native.withColumns({name: looked_up(each) for name, each in recodings.items()}))


def recoded_series(values: pl.Series, recoding: Recoding, is_short: bool) -> pl.Series:
    _, mapping, kind, is_total = recoding
    dtype = _POLARS_TYPES[kind]
    is_unchanged = is_total and kind is int and all(raw == code for raw, code in mapping.items())
    if is_unchanged and values.dtype.is_signed_integer():
        return values
    if isinstance(values.dtype, pl.Enum):
        by_code, codes = pl.Series(list(map(mapping.get, values.dtype.categories)), dtype=dtype), values.to_physical()
        is_plain = kind is int and not by_code.has_nulls() and not codes.has_nulls()
        return pl.Series(by_code.to_numpy()[codes.to_numpy()]) if is_plain else by_code.gather(codes)
    if is_short:
        return pl.Series(list(map(mapping.get, values.to_list())), dtype=dtype)
    if is_unchanged:
        return values.cast(dtype)
    if is_total and kind is int and are_plain_integers(values) and max(map(abs, mapping)) < _LONG_MAPPING:
        table = np.zeros(2 * _LONG_MAPPING, np.int32)  # negative values index from its end
        table[list(mapping)] = list(mapping.values())
        return pl.Series(table.take(values.to_numpy()))
    old, new = pl.Series(list(mapping), dtype=values.dtype), pl.Series(list(mapping.values()), dtype=dtype)
    return values.replace_strict(old, new, default=None, return_dtype=dtype)


def are_plain_integers(values: pl.Series) -> bool:
    return values.dtype in (pl.Int64, pl.Int32, pl.Int16, pl.Int8) and not values.has_nulls()
