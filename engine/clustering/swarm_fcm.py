"""Fuzzy C-means whose centres are searched for by a swarm: of salps, or of particles."""

from typing import Any

import numpy as np

from engine.clustering.batches import Points, assign_to_centres
from engine.clustering.fuzzy_cmeans import FuzzyCMeans, iterate, objective, partition
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.threads import run_all
from engine.kernels.lanes import LANES
from engine.kernels.swarms import particle_swarm, salp_swarm
from engine.kernels.tiles import Tiles, to_tiles

# A swarm tries thousands of positions, so it is judged on a sample; FCM then uses every row.
SWARM_ROWS = 2_048


class _SwarmFCM(FuzzyCMeans):
    def __init__(
        self,
        n_clusters: int = 2,
        m: float | str = "auto",
        init: str | Array = "k-means++",
        max_iter: int = 300,
        tol: float = 1e-8,
        random_state: Any = None,
        swarm_size: int = 20,
        swarm_iterations: int = 100,
    ) -> None:
        super().__init__(n_clusters, m, init, max_iter, tol, random_state)
        self.swarm_size = swarm_size
        self.swarm_iterations = swarm_iterations

    def _sample(
        self, points: Points, tiles: Tiles, generator: np.random.Generator
    ) -> tuple[Array, Tiles]:
        """The swarm's rows, relative to the origin, and their tiles."""
        if self.swarm_size < 1 or self.swarm_iterations < 1:
            raise InputError("swarm_size and swarm_iterations must each be at least 1.")
        size = min(tiles.n_rows, max(SWARM_ROWS, self.n_clusters))
        X = points.X[np.sort(generator.choice(tiles.n_rows, size, replace=False))]
        return (X - tiles.origin).astype(tiles.values.dtype), to_tiles(
            X, tiles.values.dtype, tiles.origin
        )


class SSAFCM(_SwarmFCM):
    """FCM, then a salp swarm per cluster started from its rows, then FCM from the swarms' centres.

    A salp's cost is the FCM objective with it in its centre's place. The better of the two FCM
    results is kept.

    Parameters
    ----------
    n_clusters, m, init, max_iter, tol, random_state
        As for `FuzzyCMeans`.
    swarm_size, swarm_iterations : int, default=20 and 100
        The members of a swarm, and the moves that each makes.

    Attributes
    ----------
    cluster_centers_, labels_, membership_, objective_, m_, n_iter_
        As for `FuzzyCMeans`.
    fcm_objective_ : float
        The objective before the swarms.
    convergence_ : array
        The swarms' mean best cost per row, at each iteration.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [0, 2], [9, 0], [9, 1], [9, 2]]
    >>> sorted(SSAFCM(random_state=0).fit(X).cluster_centers_[:, 0].round().tolist())
    [0.0, 9.0]
    """

    def _search(
        self, points: Points, tiles: Tiles, start: Array, generator: np.random.Generator
    ) -> Array:
        plain = super()._search(points, tiles, start, generator)
        rows, sample = self._sample(points, tiles, generator)
        labels = assign_to_centres(sample, np.ones((1, rows.shape[1])), plain[None]).labels(0)
        seeds = generator.integers(2**63, size=len(plain))

        def swarm(cluster: int) -> tuple[Array, Array]:
            chance = np.random.default_rng(seeds[cluster])
            members = rows[labels == cluster] if cluster in labels else rows
            rivals = np.full((len(sample.values), LANES), np.inf, rows.dtype)
            if len(plain) > 1:
                rivals = partition(sample, np.delete(plain, cluster, axis=0), self.m_)[1]
            bounds = np.array([members.min(axis=0), members.max(axis=0)])
            draws = chance.random((self.swarm_iterations, 2, rows.shape[1]))
            return salp_swarm(
                sample, rivals, chance.choice(members, self.swarm_size), bounds, self.m_, draws
            )

        foods, curves = zip(*run_all(swarm, range(len(plain))), strict=True)
        self.convergence_ = np.mean(curves, axis=0) / sample.n_rows
        self.fcm_objective_ = objective(tiles, plain, self.m_)
        swarmed, n_iter = iterate(
            tiles, np.array(foods, np.float64), self.m_, self.max_iter, self.tol
        )
        self.n_iter_ += n_iter
        return swarmed if objective(tiles, swarmed, self.m_) < self.fcm_objective_ else plain


class PSOFCM(_SwarmFCM):
    """A particle swarm over whole sets of centres, then FCM from the best that it finds.

    Parameters
    ----------
    n_clusters, m, init, max_iter, tol, random_state
        As for `FuzzyCMeans`.
    swarm_size, swarm_iterations : int, default=20 and 100
        The members of a swarm, and the moves that each makes.

    Attributes
    ----------
    cluster_centers_, labels_, membership_, objective_, m_, n_iter_
        As for `FuzzyCMeans`.
    convergence_ : array
        The best cost per row, at each iteration.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [0, 2], [9, 0], [9, 1], [9, 2]]
    >>> sorted(PSOFCM(random_state=0).fit(X).cluster_centers_[:, 0].round().tolist())
    [0.0, 9.0]
    """

    def _search(
        self, points: Points, tiles: Tiles, start: Array, generator: np.random.Generator
    ) -> Array:
        rows, sample = self._sample(points, tiles, generator)
        particles = np.array(
            [generator.choice(rows, len(start), replace=False) for _ in range(self.swarm_size)]
        )
        particles[0] = start
        draws = generator.random(
            (self.swarm_iterations, self.swarm_size, 2, *start.shape), np.float32
        )
        best, curve = particle_swarm(sample, particles, self.m_, draws)
        self.convergence_ = curve / sample.n_rows
        return super()._search(points, tiles, best.astype(np.float64), generator)
