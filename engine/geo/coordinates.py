"""Coordinates that lost a minus sign or changed places, put right by the claim's other columns."""

from typing import NamedTuple

import numpy as np

from engine.core.arrays import Array
from engine.core.wording import counted
from engine.geo.sphere import surface_km, to_space

# What was wrong: whether latitude and longitude were swapped, and then their signs.
_SLIPS = {
    "the longitude's sign changed": (False, (1, -1)),
    "latitude and longitude swapped": (True, (1, 1)),
    "the latitude's sign changed": (False, (-1, 1)),
    "both signs changed": (False, (-1, -1)),
    "latitude and longitude swapped, and the longitude's sign changed": (True, (1, -1)),
}
# Otherwise the other column is about somewhere else, and the few that fit are accidents.
_MIN_AGREEMENT = 0.7


class Witness(NamedTuple):
    column: str
    positions: Array  # (claims, 2); NaN where it says nothing
    reach_km: float  # how far from there a claim may be


def gaps_km(first: Array, second: Array) -> Array:
    """Between (latitude, longitude) rows."""
    return surface_km(np.linalg.norm(to_space(*first.T) - to_space(*second.T), axis=1))


def reconcile(written: Array, witness: Witness) -> tuple[Array, list[str]]:
    """The positions that the witness agrees with, and a sentence on each kind of change."""

    def agrees(positions: Array, rows: Array) -> Array:
        is_near = gaps_km(positions, witness.positions[rows]) <= witness.reach_km
        return np.asarray(is_near & (np.abs(positions) <= (90, 180)).all(axis=1))

    is_told = ~np.isnan(written + witness.positions).any(axis=1) & written.any(axis=1)
    rows = np.flatnonzero(is_told)
    doubted, positions, notes = rows[~agrees(written[rows], rows)], written.copy(), []
    for slip, (is_swapped, signs) in _SLIPS.items():
        tried = written[doubted, :: -1 if is_swapped else 1] * signs
        if (fits := agrees(tried, doubted)).any():
            positions[doubted[fits]], doubted = tried[fits], doubted[~fits]
            notes.append(
                f'{counted(fits.sum(), "claim")} read with {slip}, as "{witness.column}" requires.'
            )
    return (written, []) if len(doubted) > (1 - _MIN_AGREEMENT) * len(rows) else (positions, notes)
