"""Swarms that search for fuzzy C-means centres. Chance enters only through `draws`."""

import numpy as np

from engine.core.arrays import Array
from engine.kernels.fuzzy import tile_costs, weigh
from engine.kernels.jit import hot_loop, kernel
from engine.kernels.lanes import LANES, keep, load, store, total
from engine.kernels.tiles import Tiles, rows_below, squared_distances

# Clerc and Kennedy's constriction.
_INERTIA, _PULL = 0.7298, 1.49618


@hot_loop
def _salp_cost(tiles: Tiles, rivals: Array, salp: Array, m: float, work: Array) -> float:
    cost = 0.0
    for tile in range(len(tiles.values)):
        store(work, 0, load(rivals, tile * LANES))
        store(work, LANES, squared_distances(tiles.values, tile, salp))
        cost += total(keep(rows_below(tiles.n_rows, tile), weigh(work[0], work[1], m)))
    return cost


@kernel
def salp_swarm(
    tiles: Tiles, rivals: Array, salps: Array, bounds: Array, m: float, draws: Array
) -> tuple[Array, Array]:
    """The best centre that a chain of (salps, columns) finds, and its cost at each iteration.

    The cost is the whole FCM objective. The other centres enter it through `rivals`, (tiles, 64):
    together they act on a row like one centre at that squared distance. `bounds` is (2, columns)
    and `draws` (iterations, 2, columns). The moves are the SSA-FCM paper's equations 4 to 6.
    """
    work = np.empty((2, 2, LANES), tiles.values.dtype)
    food, food_cost = salps[0].copy(), np.inf
    curve = np.empty(len(draws) + 1)
    for iteration in range(len(curve)):
        reach = 2 * np.exp(-((4 * iteration / len(draws)) ** 2))
        for column in range(salps.shape[1] if iteration else 0):
            low, high = bounds[0, column], bounds[1, column]
            step = reach * ((high - low) * draws[iteration - 1, 0, column] + low)
            leader = food[column] + (step if draws[iteration - 1, 1, column] >= 0.5 else -step)
            salps[0, column] = min(max(leader, low), high)
            for follower in range(1, len(salps)):
                salps[follower, column] = (
                    salps[follower, column] + salps[follower - 1, column]
                ) / 2
        for salp in range(len(salps)):
            cost = _salp_cost(tiles, rivals, salps[salp], m, work)
            if cost < food_cost:
                food, food_cost = salps[salp].copy(), cost
        curve[iteration] = food_cost
    return food, curve


@hot_loop
def _objective(tiles: Tiles, centres: Array, m: float, work: Array) -> float:
    cost = 0.0
    for tile in range(len(tiles.values)):
        cost += total(tile_costs(tiles, tile, centres, m, work[0], work[1]))
    return cost


@kernel
def particle_swarm(tiles: Tiles, particles: Array, m: float, draws: Array) -> tuple[Array, Array]:
    """The best of (particles, clusters, columns) after a flight, and its cost at each iteration.

    `draws` is (iterations, particles, 2, clusters, columns).
    """
    work = np.empty((2, particles.shape[1], LANES), tiles.values.dtype)
    speeds, bests = np.zeros_like(particles), particles.copy()
    costs, curve = np.full(len(particles), np.inf), np.empty(len(draws) + 1)
    for iteration in range(len(curve)):
        leader = costs.argmin()
        for particle in range(len(particles)):
            for cluster in range(particles.shape[1] if iteration else 0):
                for column in range(particles.shape[2]):
                    at, chances = (particle, cluster, column), draws[iteration - 1, particle]
                    own = chances[0, cluster, column] * (bests[at] - particles[at])
                    shared = chances[1, cluster, column] * (
                        bests[leader, cluster, column] - particles[at]
                    )
                    speeds[at] = _INERTIA * speeds[at] + _PULL * (own + shared)
                    particles[at] += speeds[at]
            cost = _objective(tiles, particles[particle], m, work)
            if cost < costs[particle]:
                costs[particle] = cost
                for cluster, column in np.ndindex(particles.shape[1:]):
                    bests[particle, cluster, column] = particles[particle, cluster, column]
        curve[iteration] = costs.min()
    return bests[costs.argmin()], curve
