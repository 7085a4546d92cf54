"""Pooling the values that are too rare to learn from, or to name in a saved model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from engine.core.arrays import Array

RARE = "a rare value"
# Among many values a rare one is likelier to be somebody's name.
_MIN_CLAIMS, _MIN_AMONG_MANY, _MANY_VALUES = 5, 10, 50
_CODE = r"[0-9]{1,15}"


def pooled_categories(values: pd.Categorical) -> pd.Index:
    """With each rare one replaced by the narrowest of its `pools` that has claims enough."""
    names, codes = values.categories, values.codes
    counts = pd.Series(np.bincount(codes[codes >= 0], minlength=len(names)))
    fewest = _MIN_AMONG_MANY if len(names) > _MANY_VALUES else _MIN_CLAIMS
    if (counts >= fewest).all():
        return names
    pooled = names
    for wider in pools(names):
        pooled = pooled.where(counts.groupby(pooled).transform("sum") >= fewest, wider)
    return pooled.unique()


def pools(names: pd.Index) -> Iterator[pd.Index]:
    """Ever wider pools for each name. Codes such as postcodes stay near theirs: 902xx."""
    is_code = names.str.fullmatch(_CODE)
    for hidden in range(1, names[is_code].str.len().max() if is_code.any() else 0):
        is_long = is_code & (names.str.len() > hidden)
        yield (names.str[:-hidden] + "x" * hidden).where(is_long, RARE)
    yield pd.Index([RARE], dtype="str").repeat(len(names))


def code_numbers(names: pd.Index) -> Array:
    """Each code as a number, and a pool of codes as its middle; else NaN."""
    digits = names.where(names.str.fullmatch(r"[0-9]{1,15}x{0,14}")).str.replace("x", "5")
    return np.asarray(digits.astype(np.float64))
