"""Dealing rows into folds and samples."""

import numpy as np

from engine.core.arrays import Array


def assign_folds(classes: Array, groups: Array, n_folds: int, seed: int) -> Array:
    """A fold for each row: a group's rows share theirs, and each class is dealt out evenly."""
    numbers = (np.bincount(groups) > 0).cumsum() - 1
    groups, n_groups = numbers[groups], numbers[-1] + 1
    strata = np.full(n_groups, -1, np.int16)
    np.maximum.at(strata, groups, classes.astype(np.int16))
    shuffled = np.random.default_rng(seed).permutation(n_groups)
    folds = np.empty(n_groups, np.int64)
    folds[shuffled[np.argsort(strata[shuffled], kind="stable")]] = np.arange(n_groups) % n_folds
    return np.asarray(folds[groups])


def sample_rows(classes: Array, limit: int, seed: int) -> Array:
    """At most `limit` row numbers, in order, with each class in its proportion."""
    if len(classes) <= limit:
        return np.arange(len(classes))
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    by_class = shuffled[np.argsort(classes[shuffled].astype(np.int16), kind="stable")]
    return np.sort(by_class[np.linspace(0, len(classes) - 1, limit).astype(np.int64)])
