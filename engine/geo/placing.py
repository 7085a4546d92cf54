"""Giving each claim the most precise position that its own cells support, and never a guess."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from engine.claims.roles import Roles
from engine.core.arrays import Array
from engine.core.wording import counted
from engine.geo import gazetteer
from engine.geo.coordinates import Witness, gaps_km, reconcile
from engine.reading.claims import Claims

PRECISIONS = ("coordinates", "ZIP code", "city", "state", "country")
UNPLACED = len(PRECISIONS)
# A column is believed only if the gazetteer knows most of it. Otherwise its few matches are
# accidents: a German postcode that is also a ZIP, or an invented town that exists somewhere.
_MIN_KNOWN = 0.7
# Many countries share two-letter codes with the US.
_MIN_KNOWN_STATES = 0.9
_FARTHEST_FROM_TOWN_KM, _FARTHEST_FROM_STATE_KM, _FARTHEST_FROM_COUNTRY_KM = 500, 1_500, 3_500
# A suburb's ZIP often goes with its city's name.
_SAME_TOWN_KM = 60
_US = ("US", "PR", "GU", "VI", "AS", "MP")


@dataclass(frozen=True, eq=False)
class Placement:
    latitudes: Array  # NaN where unplaced
    longitudes: Array
    precisions: Array  # positions in PRECISIONS, or UNPLACED
    states: pd.Categorical  # the US state's code, or the file's own word for a state elsewhere
    states_are_american: bool
    countries: pd.Categorical
    problems: list[str]

    @cached_property
    def is_point(self) -> Array:
        """Placed at a city or better. The middle of a state is no place for a hotspot."""
        return np.asarray(self.precisions <= PRECISIONS.index("city"))

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.precisions, minlength=UNPLACED + 1)

    @property
    def sentence(self) -> str:
        ways = [f"{n:,} by {way}" for way, n in zip(PRECISIONS, self.counts, strict=False) if n]
        text = f"Placed {self.counts[:-1].sum():,} of {counted(len(self.precisions), 'claim')}"
        text += f": {', '.join(ways)}." if ways else "."
        unplaced = [f"{self.counts[-1]:,} could not be placed."] if self.counts[-1] else []
        return " ".join([text, *unplaced, *self.problems])


def place_claims(claims: Claims, roles: Roles) -> Placement:
    placer = _Placer(claims)
    countries = placer.look_up(roles.country, "countries", _region_code("countries"))
    in_us = np.asarray(countries.isin(_US) | countries.isna())
    states = placer.look_up(roles.state, "US states", _region_code("states"), in_us)
    # A state that is not American means that the postcodes are not either.
    is_abroad = roles.state is not None and not claims[roles.state].missing and states.isna().all()

    @cache
    def zips() -> pd.Categorical:
        found = placer.look_up(None if is_abroad else roles.zip, "US ZIP codes", _zip_code, in_us)
        is_vouched_for = not (states.isna().all() and countries.isna().all())
        if roles.city is None or is_vouched_for or found.isna().all():
            return found
        return placer.unless_in_other_towns(found, claims[roles.city].categories, str(roles.zip))

    if roles.latitude is not None and roles.longitude is not None:
        written = np.c_[claims[roles.latitude].values, claims[roles.longitude].values]
        witnesses = _witnesses(claims, roles, states, zips, countries)
        placer.by_coordinates(placer.as_others_agree(written, witnesses))
        if not states.isna().all() and placer.contradicts(_at(gazetteer.regions("states"), states)):
            # PA is also Pará.
            states, is_abroad = states.set_categories(states.categories[:0]), True
    needs_zips = roles.zip and not is_abroad and (placer.unplaced.any() or roles.state is None)
    if needs_zips and not placer.contradicts(_at(gazetteer.zip_codes(), zips())):
        states = placer.by_zip(zips(), states, str(roles.zip))
    if roles.city is not None and (placer.unplaced & ~states.isna()).any():
        placer.by_city(claims[roles.city].categories, states, roles.city)
    placer.offer(_at(gazetteer.regions("states"), states), "state")
    placer.offer(_at(gazetteer.regions("countries"), countries), "country")
    are_american = not states.isna().all()
    if roles.state is not None and not are_american:
        # Another country's state has no position but that of its claims.
        states = claims[roles.state].categories.copy()
        states[placer.precisions > PRECISIONS.index("city")] = np.nan
    latitudes, longitudes = placer.positions.T
    return Placement(
        latitudes=latitudes,
        longitudes=longitudes,
        precisions=placer.precisions,
        states=states,
        states_are_american=are_american,
        countries=countries,
        problems=placer.problems,
    )


def _witnesses(
    claims: Claims,
    roles: Roles,
    states: pd.Categorical,
    zips: Callable[[], pd.Categorical],
    countries: pd.Categorical,
) -> Witness | None:
    """Where the finest of the other columns puts each claim."""
    if not states.isna().all():
        return Witness(
            str(roles.state), _at(gazetteer.regions("states"), states), _FARTHEST_FROM_STATE_KM
        )
    if not zips().isna().all():
        return Witness(str(roles.zip), _at(gazetteer.zip_codes(), zips()), _FARTHEST_FROM_TOWN_KM)
    if not countries.isna().all():
        middles = _at(gazetteer.regions("countries"), countries)
        return Witness(str(roles.country), middles, _FARTHEST_FROM_COUNTRY_KM)
    if roles.city is None:
        return None
    cities = claims[roles.city].categories
    keys = _recoded(cities, [gazetteer.place_key(str(name)) for name in cities.categories])
    return Witness(roles.city, _at(gazetteer.large_cities_by_key(), keys), _FARTHEST_FROM_TOWN_KM)


def _region_code(level: str) -> Callable[[str], str | None]:
    return lambda name: gazetteer.region_codes(level).get(gazetteer.place_key(name))


def _zip_code(text: str) -> str | None:
    # A spreadsheet drops leading zeros, and ZIP+4 adds four digits.
    match = re.fullmatch(r"(\d{3,5})(?:[- ]?\d{4})??(?:\.0)?", text)
    code = match[1].zfill(5) if match else None
    return code if code in gazetteer.zip_codes().index else None


def _at(table: pd.DataFrame, keys: pd.Categorical) -> Array:
    """Each row's (latitude, longitude) in a gazetteer table; NaN where it has no key."""
    known = table.reindex(keys.categories)[["latitude", "longitude"]].to_numpy(np.float64)
    return np.asarray(np.r_[known, [[np.nan, np.nan]]][keys.codes])


def _recoded(values: pd.Categorical, names: list[str | None]) -> pd.Categorical:
    """`values` with a new name, or none, for each category."""
    renamed = pd.Categorical(pd.Series(names, dtype="str"))
    return pd.Categorical.from_codes(np.r_[renamed.codes, -1][values.codes], dtype=renamed.dtype)


class _Placer:
    def __init__(self, claims: Claims) -> None:
        self._claims = claims
        self.positions = np.full((len(claims), 2), np.nan)
        self.precisions = np.full(len(claims), UNPLACED)
        self.problems: list[str] = []

    @property
    def unplaced(self) -> Array:
        return np.asarray(self.precisions == UNPLACED)

    def offer(self, positions: Array, precision: str) -> None:
        taken = self.unplaced & ~np.isnan(positions).any(axis=1)
        self.positions[taken], self.precisions[taken] = (
            positions[taken],
            PRECISIONS.index(precision),
        )

    def _believes(self, known: Array, filled: Array, column: str, what: str) -> bool:
        least = _MIN_KNOWN_STATES if what == "US states" else _MIN_KNOWN
        if known.sum() >= least * filled.sum():
            return True
        self.problems.append(f'"{column}" was not used: most of its values are not {what}.')
        return False

    def look_up(
        self,
        column: str | None,
        what: str,
        code_of: Callable[[str], str | None],
        within: Array | bool = True,
    ) -> pd.Categorical:
        nothing = pd.Categorical.from_codes(
            np.full(len(self._claims), -1), pd.Index([], dtype="str")
        )
        if column is None:
            return nothing
        values = self._claims[column].categories
        codes = _recoded(values, [code_of(str(name)) for name in values.categories])
        codes[~np.broadcast_to(within, len(codes))] = np.nan
        return (
            codes
            if self._believes(~codes.isna(), ~values.isna() & within, column, what)
            else nothing
        )

    def as_others_agree(self, written: Array, witness: Witness | None) -> Array:
        if witness is None:
            return written
        positions, notes = reconcile(written, witness)
        self.problems += notes
        return positions

    def by_coordinates(self, positions: Array) -> None:
        missing = np.isnan(positions).any(axis=1)
        faults = {
            "missing": missing,
            "(0, 0)": (positions == 0).all(axis=1),
            "out of range": (np.abs(positions) > (90, 180)).any(axis=1) & ~missing,
        }
        fit_swapped = (np.abs(positions) <= (180, 90)).all(axis=1) & faults["out of range"]
        if fit_swapped.sum() > max(1, 0.2 * (~missing).sum()):
            self.problems.append(
                "The coordinates were not used: latitude and longitude look swapped."
            )
            return
        for fault, rows in faults.items():
            if rows.any():
                self.problems.append(f"Coordinates are {fault} on {rows.sum():,}.")
                positions[rows] = np.nan
        self.offer(positions, "coordinates")

    def contradicts(self, positions: Array) -> bool:
        """Whether the claims that have coordinates mostly lie far from these."""
        gaps = gaps_km(self.positions, positions)
        return bool((gaps <= _FARTHEST_FROM_STATE_KM).sum() < _MIN_KNOWN * (gaps >= 0).sum())

    def unless_in_other_towns(
        self, zips: pd.Categorical, cities: pd.Categorical, column: str
    ) -> pd.Categorical:
        """No ZIPs at all if the towns are elsewhere: 75001 is in Paris as well as in Texas."""
        pairs = pd.DataFrame({"zip": zips, "city": cities}).value_counts().head(2_000).reset_index()
        pairs["key"] = [gazetteer.place_key(str(name)) for name in pairs["city"]]
        namesakes = pairs.reset_index().join(gazetteer.us_cities().droplevel(1), on="key")
        at_zip = _at(gazetteer.zip_codes(), namesakes["zip"].array)
        is_near = gaps_km(namesakes[["latitude", "longitude"]].to_numpy(), at_zip) <= _SAME_TOWN_KM
        if 2 * pairs["count"][namesakes["index"][is_near].unique()].sum() >= pairs["count"].sum():
            return zips
        self.problems.append(
            f'"{column}" was not used: as US ZIP codes, its values are in other towns.'
        )
        return zips.set_categories(zips.categories[:0])

    def by_zip(self, zips: pd.Categorical, states: pd.Categorical, column: str) -> pd.Categorical:
        """Place by ZIP where it lies in the claim's state. Returns the states, completed."""
        if zips.isna().all():
            return states
        table, all_states = gazetteer.zip_codes(), gazetteer.regions("states").index
        implied = _recoded(zips, table["state"].reindex(zips.categories).tolist())
        implied, states = implied.set_categories(all_states), states.set_categories(all_states)
        agrees = ~zips.isna() & (states.isna() | (states.codes == implied.codes))
        if not self._believes(agrees, ~zips.isna(), column, "in the claim's state"):
            return states
        self.offer(np.where(agrees[:, None], _at(table, zips), np.nan), "ZIP code")
        return pd.Categorical.from_codes(
            np.where(states.isna(), implied.codes, states.codes), all_states
        )

    def by_city(self, cities: pd.Categorical, states: pd.Categorical, column: str) -> None:
        filled = ~cities.isna() & ~states.isna()
        n_states = len(states.categories)
        codes, pairs = pd.factorize(
            (cities.codes.astype(np.int64) * n_states + states.codes)[filled]
        )
        keys = [gazetteer.place_key(str(name)) for name in cities.categories[pairs // n_states]]
        wanted = pd.MultiIndex.from_arrays([keys, states.categories[pairs % n_states]])
        positions = np.full(self.positions.shape, np.nan)
        positions[filled] = gazetteer.us_cities().reindex(wanted).to_numpy()[codes]
        if self._believes(~np.isnan(positions[:, 0]), filled, column, "towns of the claim's state"):
            self.offer(positions, "city")
