"""Dictionary encoding of long columns with few distinct values, so that checks and recoding hash them only once."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tarazu.items.recoding import are_plain_integers

_LEAST_TEXTS = 50_000  # for fewer, encoding costs more than it saves
_SAMPLE = 2048


class DictionaryEncoded(NamedTuple):
    column: pl.Series
    values: list[Any]  # each once, apart from null


def dictionary_encoded(column: pl.Series) -> DictionaryEncoded | None:
    """None unless a sample shows all the values."""
    if column.dtype == pl.String and len(column) > _LEAST_TEXTS:
        return _of_texts(column)
    return _of_integers(column) if are_plain_integers(column) and len(column) > _SAMPLE else None


def _of_texts(texts: pl.Series) -> DictionaryEncoded | None:
    seen = texts.gather_every(len(texts) // (4 * _SAMPLE)).drop_nulls().unique()
    if len(seen) > _SAMPLE // 2:
        return None
    cast = pl.first().cast(pl.Enum(seen), strict=False)
    codes = texts.to_frame().lazy().select(cast).collect(engine="streaming").to_series()
    return DictionaryEncoded(codes, seen.to_list()) if codes.null_count() == texts.null_count() else None


def _of_integers(integers: pl.Series) -> DictionaryEncoded | None:
    """If the first rows have every integer from their least to their greatest, the rest need only a check of range."""
    codes = integers.to_numpy()
    least, most = int(codes[:_SAMPLE].min()), int(codes[:_SAMPLE].max())
    are_dense = max(-least, most) <= _SAMPLE and np.bincount(codes[:_SAMPLE].astype(int) - least).all()
    return (
        DictionaryEncoded(integers, list(range(least, most + 1)))
        if are_dense and _lie_within(codes, least, most)
        else None
    )


def _lie_within(codes: NDArray[Any], least: int, most: int) -> bool:
    if least == 0:  # viewed as unsigned, a negative code is huge, so one maximum checks both ends
        return bool(codes.view(f"u{codes.itemsize}").max() <= most)
    return bool(least <= codes.min() and codes.max() <= most)
