"""Resampling two classes to one size. A sampler's `sample_indices_` are the rows that it kept."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from engine.core.arrays import Array


class RandomSampler(BaseEstimator):
    """Repeats rows of the smaller class if `oversample`, and otherwise drops rows of the larger."""

    def __init__(self, oversample: bool, random_state: int = 0) -> None:
        self.oversample = oversample
        self.random_state = random_state

    def fit(self, _X: Array, y: Array) -> Self:
        generator = check_random_state(self.random_state)
        smaller, larger = sorted((np.flatnonzero(y == label) for label in (0, 1)), key=len)
        if self.oversample:
            parts = [larger, smaller, generator.choice(smaller, len(larger) - len(smaller))]
        else:
            parts = [generator.choice(larger, len(smaller), replace=False), smaller]
        self.sample_indices_ = np.concatenate(parts)
        return self
