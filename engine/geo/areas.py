"""The areas that claims are counted in: H3 cells, states or countries."""

from dataclasses import dataclass
from itertools import pairwise

import h3.api.basic_int as h3
import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.geo import gazetteer
from engine.geo.placing import UNPLACED, Placement
from engine.geo.sphere import mean_positions, to_space

RESOLUTIONS = range(1, 10)
MAX_CELLS = 5_000
_SAMPLE = 20_000
_USUAL_CLAIMS_PER_CELL = 40
# Cells narrower than this share of the map could not be seen.
_SMALLEST_SHARE_OF_MAP = 1 / 100


@dataclass(frozen=True)
class MapSettings:
    """None is the choice that suits the file."""

    level: str | None = None  # "cells", "states" or "countries"
    resolution: int | None = None  # of the H3 cells
    largest_radius_km: float = 100.0  # of a hotspot
    dates: tuple[str, str] | None = None  # ISO, both included
    clusters: tuple[str, ...] = ()  # their keys; empty for all


@dataclass(frozen=True, eq=False)
class Areas:
    level: str
    resolution: int | None
    table: pd.DataFrame  # area (its name), code, latitude, longitude
    of_claims: Array  # each claim's row in `table`; -1 for none


def cell_width_km(resolution: int) -> float:
    return float(2 * h3.average_hexagon_edge_length(resolution, "km"))


def cell_outlines(code: str) -> list[list[list[float]]]:
    """Closed, anticlockwise (longitude, latitude) corners: two sets if the date line cuts it."""
    corners = np.array(h3.cell_to_boundary(h3.str_to_int(code)))[:, ::-1]
    corners = np.r_[corners, corners[:1]]
    corners[:, 0] = np.unwrap(corners[:, 0], period=360)
    if abs(corners[0, 0] - corners[-1, 0]) > 180:
        # It goes round a pole, and is closed along it.
        pole = np.copysign(90, corners[0, 1])
        corners = np.r_[corners, [[corners[-1, 0], pole], [corners[0, 0], pole]], corners[:1]]
    parts = (_clipped(_clipped(corners + np.array([turn, 0]), 1), -1) for turn in (0, -360, 360))
    return [part.round(5).tolist() for part in parts if len(part) > 3]


def _clipped(corners: Array, side: int) -> Array:
    """The part of a closed outline that is not past the date line on the east (1) or west (-1)."""
    kept = []
    for start, end in pairwise(corners):
        before, after = 180 - side * start[0], 180 - side * end[0]
        if before >= 0:
            kept.append(start)
        if before * after < 0:
            kept.append(start + (end - start) * before / (before - after))
    return np.array(kept + kept[:1])


def possible_levels(placement: Placement) -> list[str]:
    """The default first: the finest level that holds at least half as many claims as any."""
    placed = placement.precisions != UNPLACED
    held = {
        "cells": placement.is_point.sum(),
        "states": (placed & ~placement.states.isna()).sum(),
        "countries": (~placement.countries.isna()).sum(),
    }
    levels = [level for level, count in held.items() if count]
    if not levels:
        remedy = "name columns of latitude and longitude, or of US ZIP codes, states or countries"
        raise InputError(" ".join([*placement.problems, f"No claim can be placed: {remedy}."]))
    return sorted(levels, key=lambda level: 2 * held[level] < max(held.values()))


def find_areas(placement: Placement, level: str | None, resolution: int | None) -> Areas:
    levels = possible_levels(placement)
    if level not in (None, *levels):
        raise InputError(
            f"These claims cannot be counted in {level}: choose {' or '.join(levels)}."
        )
    if (level := level or levels[0]) != "cells":
        return _regions(placement, level)
    rows = np.flatnonzero(placement.is_point)
    latitudes, longitudes = placement.latitudes[rows], placement.longitudes[rows]
    resolution = resolution or _suitable_resolution(latitudes, longitudes)
    of_claims = np.full(len(placement.latitudes), -1)
    of_claims[rows], cells = pd.factorize(_cells(latitudes, longitudes, resolution), sort=True)
    middles = np.array([h3.cell_to_latlng(cell) for cell in cells.tolist()]).T
    table = {
        "area": gazetteer.describe_positions(
            *mean_positions(to_space(latitudes, longitudes), of_claims[rows]),
            max(1.0, cell_width_km(resolution)),
        ),
        "code": [h3.int_to_str(cell) for cell in cells.tolist()],
        "latitude": middles[0].round(5),
        "longitude": middles[1].round(5),
    }
    return Areas(level, resolution, pd.DataFrame(table), of_claims)


def _cells(latitudes: Array, longitudes: Array, resolution: int) -> Array:
    codes, distinct = pd.factorize(latitudes + 1j * longitudes)
    points = zip(distinct.real.tolist(), distinct.imag.tolist(), strict=True)
    return np.asarray(np.array([h3.latlng_to_cell(*point, resolution) for point in points])[codes])


def _suitable_resolution(latitudes: Array, longitudes: Array) -> int:
    """The finest whose cells can be seen, and mostly hold enough claims to have a rate."""
    step = 1 + len(latitudes) // _SAMPLE
    latitudes, longitudes = latitudes[::step], longitudes[::step]
    low, high = np.quantile(to_space(latitudes, longitudes), [0.01, 0.99], axis=0)
    narrowest = _SMALLEST_SHARE_OF_MAP * np.linalg.norm(high - low)
    for resolution in RESOLUTIONS[1:]:
        counts = np.unique_counts(_cells(latitudes, longitudes, resolution)).counts
        usual = step * np.median(counts.repeat(counts))
        is_thin = (
            usual < min(_USUAL_CLAIMS_PER_CELL, len(latitudes) / 20) or len(counts) > MAX_CELLS / 2
        )
        if cell_width_km(resolution) < narrowest or is_thin:
            return resolution - 1
    return RESOLUTIONS[-1]


def _regions(placement: Placement, level: str) -> Areas:
    regions = placement.states if level == "states" else placement.countries
    rows = np.flatnonzero((placement.precisions != UNPLACED) & ~regions.isna())
    of_claims = np.full(len(regions), -1)
    of_claims[rows], present = pd.factorize(regions.codes[rows], sort=True)
    codes = regions.categories[present]
    table = gazetteer.regions(level).reindex(codes).rename(columns={"name": "area"})
    table.insert(1, "code", codes)
    if level == "states" and not placement.states_are_american:
        # States outside the US keep the file's names, and stand where their claims are.
        points = to_space(placement.latitudes[rows], placement.longitudes[rows])
        table["latitude"], table["longitude"] = np.round(mean_positions(points, of_claims[rows]), 5)
        table["area"], table["code"] = codes, ""
    return Areas(level, None, table.reset_index(drop=True), of_claims)
