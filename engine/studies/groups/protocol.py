"""The BPW paper's experiment on locations, with the control that shows what it measures.

The paper groups claims by location *and label*. A group's share of its location's claims is then
small for fraud and large otherwise, so the top feature is the label. Shuffled labels score as well.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from engine.clustering.paper_sweep import sweep
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.progress import Step
from engine.features.dataset import Dataset
from engine.features.space import FeatureSpace, Preparation, Weighting
from engine.features.training import Training
from engine.studies.tuning.grid import GRID_BETAS, Heatmap, grid_partitions

CONTROL_SHUFFLES = 10
_RECIPE = Preparation("min-max", "forest impurity")
_MIN_GROUPS = 10


@dataclass(frozen=True, eq=False)
class Protocol:
    """Ranked, scaled groups: the first space has the real labels, the others shuffled ones."""

    spaces: list[FeatureSpace]
    _heatmaps: dict[int, tuple[Heatmap, Heatmap]] = field(default_factory=dict)

    @property
    def n_groups(self) -> int:
        return len(self.spaces[0].training_matrix)

    def accuracies(self, n_clusters: int, weighting: Weighting) -> tuple[float, float]:
        """The in-sample accuracy, and the control's mean."""
        real, control = self._sweep(n_clusters, (weighting.beta,), (weighting.partition,))
        return real.item(), control.item()

    def heatmaps(self, n_clusters: int) -> tuple[Heatmap, Heatmap]:
        if n_clusters not in self._heatmaps:
            self._heatmaps[n_clusters] = self._sweep_all(n_clusters)
        return self._heatmaps[n_clusters]

    def _sweep_all(self, n_clusters: int) -> tuple[Heatmap, Heatmap]:
        partitions = grid_partitions(len(self.spaces[0].encoders), 12)
        real, control = (
            Heatmap(
                betas=GRID_BETAS,
                partitions=partitions,
                values=values,
                colour_range=(0.5, 1.0),
                plain_kmeans=float(values[5, 0]),
                baseline=None,
                noise=0.0,
                flat_betas=None,
            )
            for values in self._sweep(n_clusters, GRID_BETAS, partitions)
        )
        return real, control

    def _sweep(
        self, n_clusters: int, betas: tuple[float, ...], partitions: tuple[int, ...]
    ) -> tuple[Array, Array]:
        real, *controls = (
            sweep(
                space.training_matrix, space.training.rows.classes, n_clusters, betas, partitions
            )["accuracy"]
            .to_numpy()
            .reshape(len(betas), -1)
            for space in self.spaces
        )
        return real, np.mean(controls, axis=0)


def run_protocol(
    locations: Array, is_fraud: Array, measures: pd.DataFrame, seed: int
) -> Iterator[Step[Protocol]]:
    """`locations` numbers each claim's location (-1: none); `measures` are averaged per group."""
    known = (locations >= 0) & (is_fraud >= 0)
    locations, is_fraud, measures = locations[known], is_fraud[known], measures[known]
    generator, spaces = np.random.default_rng(seed), []
    for turn in range(1 + CONTROL_SHUFFLES):
        grouped = measures.groupby(
            [locations, generator.permutation(is_fraud) if turn else is_fraud]
        )
        sizes, table = grouped.size(), grouped.mean()
        if len(table) < _MIN_GROUPS:
            raise InputError(
                f"The protocol needs {_MIN_GROUPS} groups or more: name a city column on the "
                "Claims page."
            )
        table.insert(0, "relative frequency", sizes / sizes.groupby(level=0).transform("sum"))
        classes = table.index.get_level_values(1).to_numpy(np.int64)
        groups = Dataset(table.reset_index(drop=True), classes, 2, np.arange(len(table)))
        spaces.append(FeatureSpace.fit(Training(groups, seed).on_every_row(), _RECIPE))
        yield Step(turn / (1 + CONTROL_SHUFFLES))
    yield Step(1.0, Protocol(spaces))
