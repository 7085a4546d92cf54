"""Where a map opens, and which cities it names."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.geo import gazetteer

_WIDTH, _HEIGHT = 820, 430  # pixels to fill
_WORLD_PIXELS = 512
_LABEL_WIDTH, _LABEL_HEIGHT = 85, 34
_MAX_LABELS = 120


@dataclass(frozen=True)
class Viewport:
    latitude: float
    longitude: float
    zoom: float

    def city_labels(self, first: list[str]) -> pd.DataFrame:
        """As many cities as can be named without overlap: those in `first`, then the largest."""
        cities, scale = gazetteer.large_cities(), _WORLD_PIXELS * 2**self.zoom
        places = (
            cities["name"]
            .drop_duplicates()
            .map({n: at for at, n in reversed(list(enumerate(first)))})
        )
        cities = cities.loc[places.reindex(cities.index).sort_values(kind="stable").index]
        x = scale * (_wrapped(cities["longitude"].to_numpy() - self.longitude) / 360)
        y = scale * (_mercator(cities["latitude"].to_numpy()) - _mercator(np.array(self.latitude)))
        chosen: list[int] = []
        for city in np.flatnonzero((np.abs(x) < _WIDTH) & (np.abs(y) < _HEIGHT))[:1500].tolist():
            near = (np.abs(x[chosen] - x[city]) < _LABEL_WIDTH) & (
                np.abs(y[chosen] - y[city]) < _LABEL_HEIGHT
            )
            if not near.any() and len(chosen) < _MAX_LABELS:
                chosen.append(city)
        return cities.iloc[chosen][["name", "latitude", "longitude"]]


def fit_viewport(latitudes: Array, longitudes: Array, weights: Array, margin_km: float) -> Viewport:
    """Around nearly all the claims: one mistyped position should not shrink the rest to a dot."""

    def span(values: Array) -> Array:
        return np.asarray(
            np.quantile(values, [0.005, 0.995], weights=weights, method="inverted_cdf")
        )

    turn = np.degrees(np.angle((weights * np.exp(1j * np.radians(longitudes))).sum()))
    margin = np.array([-1, 1]) * margin_km / 111
    west, east = span(_wrapped(longitudes - turn)) + margin
    south, north = _mercator(span(latitudes) + margin)
    fit = min(_WIDTH * 360 / (east - west), _HEIGHT / max(north - south, 1e-9)) / _WORLD_PIXELS
    latitude = np.degrees(np.arctan(np.sinh(np.pi * (south + north))))
    return Viewport(
        float(latitude),
        float(_wrapped(turn + (west + east) / 2)),
        float(np.clip(np.log2(fit), 0, 13)),
    )


def _wrapped(degrees: Array) -> Array:
    return (degrees + 180) % 360 - 180


def _mercator(latitudes: Array) -> Array:
    """In widths of the world."""
    return np.asarray(np.arcsinh(np.tan(np.radians(np.clip(latitudes, -85, 85)))) / (2 * np.pi))
