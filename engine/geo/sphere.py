"""Positions and distances on the Earth."""

import numpy as np

from engine.core.arrays import Array

EARTH_KM = 6371.0


def to_space(latitudes: Array, longitudes: Array) -> Array:
    """(points, 3) positions in km from the Earth's centre. They know no date line."""
    north, east = np.radians(latitudes), np.radians(longitudes)
    return (
        EARTH_KM * np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    )


def mean_positions(points: Array, groups: Array) -> tuple[Array, Array]:
    """The latitude and longitude of the middle of each group of `to_space` points."""
    x, y, z = (np.bincount(groups, axis) for axis in points.T)
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def surface_km(chord_km: Array) -> Array:
    return np.asarray(2 * EARTH_KM * np.arcsin(np.minimum(chord_km / (2 * EARTH_KM), 1)))
