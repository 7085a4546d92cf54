"""Fayyad and Irani's discretisation: cut a number wherever the label pays for the cut (MDLP)."""

from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import xlogy
from sklearn.base import BaseEstimator, TransformerMixin

from engine.core.arrays import Array
from engine.features.levels import is_categorical
from engine.kernels.counting import count_table


def mdlp_cuts(values: Array, classes: Array) -> Array:
    """The cut points, in order, each midway between two values. Missing values play no part."""
    known = ~np.isnan(values)
    distinct, places = np.unique(values[known], return_inverse=True)
    n_classes = classes.max() + 1
    counts = count_table(places, classes[known], len(distinct), n_classes)
    found, waiting = [], [(0, len(distinct))]
    while waiting:
        first, stop = waiting.pop()
        if (below := _accepted_cut(counts[first:stop])) is not None:
            found.append(first + below)
            waiting += pairwise((first, first + below, stop))
    above = np.array(sorted(found), np.int64)
    return np.asarray(distinct[above - 1] / 2 + distinct[above] / 2)


def _bits(counts: Array) -> Array:
    """Rows × the entropy of their classes, which are along the last axis."""
    sizes = counts.sum(axis=-1)
    return np.asarray((xlogy(sizes, sizes) - xlogy(counts, counts).sum(axis=-1)) / np.log(2))


def _accepted_cut(counts: Array) -> int | None:
    """How many of the (values, classes) counts lie below the best cut, if it is worth making."""
    if len(counts) < 2:
        return None
    whole, below = counts.sum(axis=0), counts.cumsum(axis=0)[:-1]
    # Rounded, so that of two equally good cuts the lower wins.
    best = int((_bits(below) + _bits(whole - below)).round(9).argmin())
    parts = np.array([whole, below[best], whole - below[best]])
    bits, n_classes = _bits(parts), (parts > 0).sum(axis=1)
    spreads = n_classes * bits / parts.sum(axis=1)
    cost = np.log2((whole.sum() - 1) * (3.0 ** n_classes[0] - 2)) - spreads[0] + spreads[1:].sum()
    return best + 1 if bits[0] - bits[1:].sum() > max(cost, 0) else None


class MDLPDiscretiser(TransformerMixin, BaseEstimator):
    """Turns a table's numbers into categories of ranges. `cuts_` has the cut points by feature."""

    def fit(self, table: pd.DataFrame, classes: Array) -> Self:
        self.cuts_ = {
            str(name): mdlp_cuts(values.to_numpy(), classes)
            for name, values in table.items()
            if not is_categorical(values)
        }
        return self

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        ranges = table.copy(deep=False)
        for name, cuts in self.cuts_.items():
            numbers = table[name].to_numpy()
            codes = np.where(np.isnan(numbers), -1, np.searchsorted(cuts, numbers))
            ranges[name] = pd.Categorical.from_codes(codes, pd.RangeIndex(len(cuts) + 1))
        return ranges
