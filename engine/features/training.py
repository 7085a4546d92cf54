"""Training rows, and the sample of them that iterative fits run on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.core.arrays import Array
from engine.features.dataset import Dataset
from engine.features.scorecard import Scorecard
from engine.stats.folds import sample_rows

# Evidence is counted on every row. A coefficient or a centre gains nothing from more than this.
_MAX_FITTED_ROWS, _MAX_FITTED_WITHOUT_LABELS = 100_000, 50_000


@dataclass(frozen=True, eq=False)
class Training:
    """With the scorecard that ranking, encoding and risk all share."""

    rows: Dataset
    seed: int
    given_rows: Array | None = None  # the rows to fit on, if not the usual sample

    @cached_property
    def fitted_rows(self) -> Array:
        if self.given_rows is not None:
            return self.given_rows
        if not self.rows.n_classes:
            return sample_rows(self.rows.classes, _MAX_FITTED_WITHOUT_LABELS, self.seed)
        return sample_rows(
            self.rows.classes, enough(self.rows.classes, _MAX_FITTED_ROWS), self.seed
        )

    @cached_property
    def fitted(self) -> Dataset:
        is_whole = len(self.fitted_rows) == len(self.rows)
        return self.rows if is_whole else self.rows.take(self.fitted_rows)

    @cached_property
    def scorecard(self) -> Scorecard:
        return Scorecard.fit(self.rows, self.fitted_rows, self.seed)

    def sample(self, limit: int | None) -> Training:
        if limit is None or len(self.rows) <= limit:
            return self
        return Training(self.rows.sample(limit, self.seed), self.seed)

    def on_every_row(self) -> Training:
        return replace(self, given_rows=np.arange(len(self.rows)))


def enough(classes: Array, limit: int, of_each: int = 3_000) -> int:
    """A sample's size: `limit`, or more where a class is so rare that it would have too few."""
    counts = np.bincount(classes[classes >= 0])
    return max(limit, int(of_each * len(classes) / counts[counts > 0].min()))
