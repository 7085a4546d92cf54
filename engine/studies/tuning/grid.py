"""The heatmap: held-out scores over β and partition."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.core.arrays import Array
from engine.core.progress import Step
from engine.features.dataset import Dataset
from engine.features.space import Preparation, Weighting
from engine.stats.cluster_metrics import METRICS
from engine.studies.tuning.validation import ValidationSplit, validation_splits

GRID_BETAS = tuple(tenths / 10 for tenths in range(11))
STATISTICS = ("Mean", "Best", "Deviation")
# A hundred cells of pure noise span about four standard errors; the colours span twelve or more.
_NOISE_RANGE, _COLOUR_RANGE = 4, 12
_NARROWEST_COLOURS = 0.1


@dataclass(frozen=True)
class GridSize:
    n_splits: int
    n_restarts: int
    max_partitions: int
    max_rows: int


QUICK = GridSize(n_splits=1, n_restarts=3, max_partitions=12, max_rows=15_000)
_THOROUGH = GridSize(n_splits=5, n_restarts=10, max_partitions=40, max_rows=100_000)


def refined(n_rows: int) -> GridSize:
    """On all the rows. With very many, one split already has little noise."""
    return _THOROUGH if n_rows <= _THOROUGH.max_rows else replace(QUICK, max_rows=n_rows)


@dataclass(frozen=True, eq=False)
class Heatmap:
    betas: tuple[float, ...]
    partitions: tuple[int, ...]
    values: Array  # (betas, partitions); NaN where not yet computed
    colour_range: tuple[float, float]
    plain_kmeans: float
    baseline: float | None  # the score of knowing nothing; None without labels
    noise: float  # a cell's standard error
    flat_betas: tuple[float, float] | None  # the widest span of β whose cells differ only by noise

    def cell(self, row: int, column: int) -> Weighting | None:
        """None for a place that only an earlier heatmap had."""
        if row >= len(self.betas) or column >= len(self.partitions):
            return None
        return Weighting(self.betas[row], self.partitions[column])


@dataclass(frozen=True, eq=False)
class TuningGrid:
    betas: tuple[float, ...]
    partitions: tuple[int, ...]
    grid_size: GridSize
    n_rows: int
    scores: dict[str, Array]  # by metric: (betas, partitions, restarts), the mean over splits
    errors: dict[str, float]  # by metric: a cell's standard error
    class_totals: Array  # of the held-out claims

    def heatmap(self, metric_name: str, statistic: str = "Mean") -> Heatmap:
        metric, scores = METRICS[metric_name], self.scores[metric_name]
        best = scores.max(axis=-1) if metric.higher_is_better else scores.min(axis=-1)
        means, noise = scores.mean(axis=-1), self.errors[metric_name]
        values = {"Mean": means, "Best": best, "Deviation": scores.std(axis=-1)}[statistic]
        baseline = metric.baseline(self.class_totals) if metric.compute else None
        known = values[np.isfinite(values)]
        anchor = 0.0 if statistic == "Deviation" else baseline
        low = min(known.min(initial=np.inf), np.inf if anchor is None else anchor)
        low = float(low) if np.isfinite(low) else 0.0
        high = max(known.max(initial=low), low + max(_COLOUR_RANGE * noise, _NARROWEST_COLOURS))
        return Heatmap(
            betas=self.betas,
            partitions=self.partitions,
            values=values,
            colour_range=(low, float(high)),
            plain_kmeans=float(values[self.betas.index(0.5), 0]),
            baseline=baseline,
            noise=noise,
            flat_betas=self._flat_betas(means, noise),
        )

    def _flat_betas(self, means: Array, noise: float) -> tuple[float, float] | None:
        rows = range(len(self.betas))
        flat = [
            (self.betas[first], self.betas[last])
            for first in rows
            for last in rows[first + 2 :]
            if np.ptp(means[first : last + 1]) <= _NOISE_RANGE * noise
        ]
        return max(flat, key=lambda span: (round(span[1] - span[0], 6), span[0]), default=None)


def grid_partitions(n_features: int, most: int) -> tuple[int, ...]:
    """Up to `most` partitions, densest at the start, where one feature more matters most.

    A partition after the last feature is plain K-means again, so it is left out.
    """
    last = max(1, n_features - 1)
    count = min(most, last)
    skipped = np.linspace(0, 1, count) ** 4 * (last - count)
    return tuple((np.arange(1, count + 1) + skipped.round().astype(int)).tolist())


def tuning_grid(
    dataset: Dataset, preparation: Preparation, n_clusters: int, grid_size: GridSize, seed: int
) -> Iterator[Step[TuningGrid]]:
    """Score every cell on held-out rows, with encoding and ranking refitted in each split."""
    dataset = dataset.sample(grid_size.max_rows, seed)
    n_features = preparation.kept(dataset.table.shape[1])
    betas = GRID_BETAS if n_features > 1 else GRID_BETAS[1:]
    partitions = grid_partitions(n_features, grid_size.max_partitions)
    shape = (len(betas), len(partitions), grid_size.n_restarts)
    splits: list[ValidationSplit] = []
    for trial in validation_splits(dataset, preparation, grid_size.n_splits, seed):
        splits.append(trial)
        yield Step(0.1 * len(splits) / grid_size.n_splits)
    errors = [trial.standard_errors(n_clusters, grid_size.n_restarts) for trial in splits]
    grid = TuningGrid(
        betas=betas,
        partitions=partitions,
        grid_size=grid_size,
        n_rows=len(dataset),
        scores={name: np.full(shape, np.nan) for name in errors[0]},
        errors={
            name: float(np.hypot.reduce([e[name] for e in errors])) / len(errors)
            for name in errors[0]
        },
        class_totals=np.sum([trial.class_totals for trial in splits], axis=0),
    )
    # Plain K-means comes first, because every other row is read against it.
    for count, beta in enumerate(sorted(betas, key=lambda beta: (beta != 0.5, -beta))):
        # At β = 0.5 the partition changes nothing, so one cell stands for the row.
        row = [Weighting(beta, partition) for partition in partitions[: 1 if beta == 0.5 else None]]
        results = []
        for trial in splits:
            results.append(trial.scores(n_clusters, row, grid_size.n_restarts))
            if len(results) == len(splits):
                scores = {name: values.copy() for name, values in grid.scores.items()}
                for name, values in scores.items():
                    values[betas.index(beta)] = np.mean([r[name] for r in results], axis=0)
                grid = replace(grid, scores=scores)
            yield Step(0.1 + 0.9 * (count + len(results) / len(splits)) / len(betas), grid)
