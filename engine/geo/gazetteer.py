"""Offline look-ups of ZIP codes, cities, states and countries. See assets/maps/CREDITS.md."""

import json
import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import zipcodes
from scipy.spatial import KDTree

from engine.core.arrays import Array
from engine.geo.sphere import surface_km, to_space

_ABBREVIATIONS = {"st": "saint", "ft": "fort", "mt": "mount"}
_IN_TOWN_KM = 20
_COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")


def place_key(name: str) -> str:
    """`St. Louis ` and `SAINT LOUIS` have one key."""
    words = re.findall(
        r"[a-z0-9]+", unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    )
    return "".join(_ABBREVIATIONS.get(word, word) if len(words) > 1 else word for word in words)


@cache
def _regions() -> dict[str, Any]:
    regions: dict[str, Any] = json.loads((Path(__file__).parent / "regions.json").read_bytes())
    return regions


@cache
def regions(level: str) -> pd.DataFrame:
    """The US "states" or the "countries", by code: name, latitude and longitude."""
    rows = {code: (entry["names"][0], *entry["at"]) for code, entry in _regions()[level].items()}
    return pd.DataFrame.from_dict(rows, "index", columns=["name", "latitude", "longitude"])


@cache
def region_codes(level: str) -> dict[str, str]:
    """The code for the key of each name or code."""
    entries = _regions()[level].items()
    return {place_key(name): code for code, entry in entries for name in (code, *entry["names"])}


@cache
def zip_codes() -> pd.DataFrame:
    """By five-digit code: city, state, latitude and longitude."""
    table = pd.DataFrame(zipcodes.list_all(), columns=["zip_code", "city", "state", "lat", "long"])
    table["latitude"], table["longitude"] = (
        pd.to_numeric(table.pop(n), "coerce") for n in ("lat", "long")
    )
    # Military codes and some others have no position.
    known = (table["latitude"].abs() > 0) & table["state"].isin(regions("states").index)
    return table[known].set_index("zip_code")


@cache
def us_cities() -> pd.DataFrame:
    """By city key and state code: the middle of the city's ZIP codes."""
    table = zip_codes()
    keys = table["city"].map({name: place_key(name) for name in table["city"].unique()})
    return table.groupby([keys, "state"])[["latitude", "longitude"]].median()


@cache
def large_cities() -> pd.DataFrame:
    """The world's cities of 50,000 people or more, largest first."""
    return pd.DataFrame(
        _regions()["cities"], columns=["name", "latitude", "longitude", "thousands"]
    )


@cache
def large_cities_by_key() -> pd.DataFrame:
    """Of several with one name, the largest."""
    table = large_cities().set_index(large_cities()["name"].map(place_key))
    return table[~table.index.duplicated() & (table.index != "")]


@cache
def _city_tree() -> KDTree:
    return KDTree(to_space(large_cities()["latitude"], large_cities()["longitude"]))


def describe_positions(
    latitudes: Array, longitudes: Array, within_km: float = _IN_TOWN_KM
) -> list[str]:
    """Such as "60 km NE of Orlando". A large city is preferred to a nearer suburb."""
    chords, found = _city_tree().query(to_space(latitudes, longitudes), k=12)
    pull = large_cities()["thousands"].to_numpy()[found] / (chords + _IN_TOWN_KM / 2) ** 2
    best = range(len(found)), pull.argmax(axis=1)
    cities = large_cities().iloc[found[best]]
    east = np.sin(np.radians(longitudes - cities["longitude"].to_numpy())) * np.cos(
        np.radians(latitudes)
    )
    bearings = np.arctan2(east, np.radians(latitudes - cities["latitude"].to_numpy()))
    return [
        name
        if km <= min(within_km, _IN_TOWN_KM)
        else f"{km:,.0f} km {_COMPASS[round(4 * bearing / np.pi)]} of {name}"
        for name, km, bearing in zip(
            cities["name"], surface_km(chords[best]), bearings, strict=True
        )
    ]
