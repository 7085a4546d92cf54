"""What models learn from: features, classes, and which rows are twins."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.stats.folds import assign_folds, sample_rows


@dataclass(frozen=True, eq=False)
class Dataset:
    table: pd.DataFrame  # a float64 or categorical column per feature
    classes: Array  # from 0; negative where not investigated. With two classes, 1 is fraud
    n_classes: int  # 0 without a label
    groups: Array  # twins share a number

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def usable(self) -> Array:
        """A mask of the rows to learn from: those with a label, or all if there is no label."""
        return (self.classes >= 0) | (self.n_classes == 0)

    def take(self, rows: Array) -> Dataset:
        """The rows with these numbers, or under this mask."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Dataset(self.table.take(rows), self.classes[rows], self.n_classes, self.groups[rows])

    def sample(self, limit: int, seed: int) -> Dataset:
        return self if len(self) <= limit else self.take(sample_rows(self.classes, limit, seed))

    def folds(self, count: int, seed: int) -> Array:
        """Each row's fold. The unlabelled have one too, so that they can be scored."""
        return assign_folds(self.classes, self.groups, count, seed)

    def splits(self, count: int, seed: int) -> list[tuple[Array, Array]]:
        """(training, held-out) masks of usable rows: a 70/30 split, or `count` folds."""
        folds = self.folds(10 if count == 1 else count, seed)
        held_out = [np.isin(folds, (1, 4, 7))] if count == 1 else [folds == n for n in range(count)]
        pairs = [(self.usable & ~mask, self.usable & mask) for mask in held_out]
        for side in (side for pair in pairs for side in pair):
            self.require_both_classes(side)
        return pairs

    def require_both_classes(self, side: Array) -> None:
        """Refuse a side of a split, given as a mask, that could teach or show nothing."""
        if np.count_nonzero(side) < 2 or (
            self.n_classes and np.ptp(self.classes.compress(side)) == 0
        ):
            raise InputError(
                "There are too few different claims to learn from some and test on others: "
                "add claims, or check that the claim id is not shared by many rows."
            )
