"""Kulldorff's Bernoulli spatial scan: circles where fraud is denser than shuffling can explain."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import xlogy

from engine.core.arrays import Array
from engine.core.progress import Step
from engine.core.threads import in_order, run_all, spans
from engine.geo.sphere import mean_positions, surface_km, to_space
from engine.kernels.lanes import LANES
from engine.kernels.scan import best_windows, highest_ratios
from engine.kernels.tiles import aligned_zeros

SHUFFLES = 999
SIGNIFICANCE = 0.05
_MAX_SITES = 2_000
_MAX_CIRCLES = 50
_CENTRES_PER_TASK = 128


@dataclass(frozen=True, eq=False)
class Sites:
    """Claims gathered into places: where there are too many, into the boxes of a grid."""

    latitudes: Array
    longitudes: Array
    of_claims: Array

    @classmethod
    def gather(cls, latitudes: Array, longitudes: Array) -> Sites:
        points = to_space(latitudes, longitudes)
        sites, distinct = pd.factorize(latitudes + 1j * longitudes, sort=len(latitudes) < 100_000)
        sample = points[:: 1 + len(points) // 20_000]
        box_km = 0.1
        while len(distinct) > _MAX_SITES:
            # A sample has no more boxes than the whole, so it rules out most sizes quickly.
            if len(pd.unique(_boxes(sample, box_km))) <= _MAX_SITES:
                sites, distinct = pd.factorize(_boxes(points, box_km), sort=True)
            box_km *= 1.4
        return cls(*mean_positions(points, sites), sites)


def _boxes(points: Array, box_km: float) -> Array:
    x, y, z = np.floor(points / box_km).astype(np.int64).T
    return np.asarray((x << 40) + (y << 20) + z)


@dataclass(frozen=True, eq=False)
class Windows:
    """From each site, the others in order of distance, up to the largest circle allowed."""

    starts: Array
    members: Array
    chords: Array

    @classmethod
    def around(cls, sites: Sites, sizes: Array, largest_radius_km: float) -> Windows:
        points = to_space(sites.latitudes, sites.longitudes)

        def grow(span: tuple[int, int]) -> tuple[Array, Array, Array]:
            chords = cdist(points[slice(*span)], points)
            order = chords.argsort(axis=1)
            chords = np.take_along_axis(chords, order, axis=1)
            # Beyond half the claims, a circle is the norm and the rest is the exception.
            fits = (chords <= largest_radius_km) & (2 * sizes[order].cumsum(axis=1) <= sizes.sum())
            return fits.sum(axis=1), order[fits], chords[fits]

        parts = run_all(grow, spans(len(points), _CENTRES_PER_TASK))
        lengths, members, chords = map(np.concatenate, zip(*parts, strict=True))
        return cls(np.r_[0, lengths.cumsum()], members, chords)


@dataclass(frozen=True, eq=False)
class Circles:
    """The most suspicious circles that share no claim, best first."""

    table: pd.DataFrame  # latitude, longitude, radius_km, log_likelihood_ratio, p_value
    of_claims: Array  # each claim's row in `table`; -1 for none


def shuffled_cases(sizes: Array, n_cases: int, seed: int, batch: int) -> Array:
    """(64, sites) counts of cases when the labels are dealt out again among the same claims."""
    generator = np.random.default_rng([seed, batch])
    method: Any = "count" if n_cases < 5 * len(sizes) else "marginals"
    return generator.multivariate_hypergeometric(sizes, n_cases, LANES, method=method)


def scan(
    latitudes: Array, longitudes: Array, is_fraud: Array, largest_radius_km: float, seed: int
) -> Iterator[Step[Circles]]:
    """`is_fraud` is 1, 0, or negative for a claim that is no evidence either way."""
    sites = Sites.gather(latitudes, longitudes)
    n_sites = len(sites.latitudes)
    sizes, cases = (
        np.bincount(sites.of_claims[rows], minlength=n_sites)
        for rows in (is_fraud >= 0, is_fraud > 0)
    )
    windows = Windows.around(sites, sizes, largest_radius_km)
    counts = np.arange(sizes.sum() + 1.0)
    x_log_x = xlogy(counts, counts)
    ratios, lengths = np.zeros(n_sites), np.zeros(n_sites, np.int64)
    best_windows(windows.starts, windows.members, sizes, cases, x_log_x, ratios, lengths)

    def shuffle(batch: int) -> Array:
        dealt = aligned_zeros((n_sites, LANES), np.float32)
        dealt[:] = shuffled_cases(sizes, int(cases.sum()), seed, batch).T
        highest, work = np.zeros(LANES), aligned_zeros((2, LANES), np.float32)
        highest_ratios(
            windows.starts, windows.members, sizes, dealt, int(cases.sum()), x_log_x, highest, work
        )
        return highest

    batches = range(-(-SHUFFLES // LANES) if ratios.any() else 0)
    by_chance: list[float] = []
    for highest in in_order(shuffle, batches):
        by_chance += highest.tolist()
        yield Step(min(len(by_chance) / SHUFFLES, 0.99))
    yield Step(
        1.0, _separate_circles(sites, windows, ratios, lengths, np.array(by_chance[:SHUFFLES]))
    )


def _separate_circles(
    sites: Sites, windows: Windows, ratios: Array, lengths: Array, by_chance: Array
) -> Circles:
    """Each is judged against the best circle of every shuffle, which allows for the search."""
    of_sites = np.full(len(ratios), -1)
    rows: list[tuple[float, ...]] = []
    reaches = np.r_[0, windows.chords][windows.starts[:-1] + lengths]
    for centre in np.lexsort((reaches, -ratios))[: np.count_nonzero(ratios)]:
        places = slice(windows.starts[centre], windows.starts[centre] + lengths[centre])
        if (of_sites[windows.members[places]] >= 0).any():
            continue
        p_value = (1 + (by_chance >= ratios[centre] - 1e-9).sum()) / (1 + SHUFFLES)
        # The best circle is kept even when it is no hotspot, to say how far it fell short.
        if rows and (p_value > SIGNIFICANCE or len(rows) == _MAX_CIRCLES):
            break
        of_sites[windows.members[places]] = len(rows)
        radius = float(surface_km(reaches[centre]))
        rows.append(
            (sites.latitudes[centre], sites.longitudes[centre], radius, ratios[centre], p_value)
        )
    columns = ["latitude", "longitude", "radius_km", "log_likelihood_ratio", "p_value"]
    return Circles(pd.DataFrame(rows, columns=columns, dtype=float), of_sites[sites.of_claims])
