"""Claims counted by area, under the map's filters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.claims.facts import ClaimFacts
from engine.core.arrays import Array
from engine.geo.areas import Areas, cell_width_km
from engine.geo.placing import Placement
from engine.geo.rates import count_by_area, rate_table
from engine.geo.viewport import Viewport, fit_viewport

_REGION_MARGIN_KM = 250


@dataclass(frozen=True, eq=False)
class AreaCounts:
    """The claims that pass the filters, counted by area."""

    facts: ClaimFacts
    placement: Placement
    areas: Areas
    of_claims: Array  # each claim's area; -1 if it has none or is filtered out
    is_fraud: Array | None  # negative for a claim that is no evidence; None without a label
    is_within_clusters: bool
    # Each claim's cluster from 1 if it is flagged, else 0. A map often needs no clustering.
    flagged_clusters: Callable[[], Array]

    @cached_property
    def base_rate(self) -> float:
        assert self.is_fraud is not None
        known = self.is_fraud[self.is_fraud >= 0]
        return float(known.mean()) if len(known) else 0.0

    @property
    def coverage(self) -> str:
        """Which claims the figures rest on, and why the others are left out."""
        placement, counted = self.placement, self.areas.of_claims >= 0
        notes = [placement.sentence]
        if too_coarse := placement.counts[:-1].sum() - counted.sum():
            notes.append(f"Placed too coarsely to count in {self.areas.level}: {too_coarse:,}.")
        if self.is_fraud is not None and (lost := (~counted & (self.facts.is_fraud == 1)).sum()):
            notes.append(f"Known cases that are not on the map: {lost:,}.")
        if filtered := (counted & (self.of_claims < 0)).sum():
            notes.append(f"The filters leave out {filtered:,}.")
        if self.is_fraud is not None and (owners := self.facts.groups.label_owners):
            notes.append(f'Each "{owners[0]}" counts as one investigation in its region.')
        if self.is_fraud is not None and self.is_within_clusters:
            notes.append("Within clusters, only held-out claims count as investigated.")
        return " ".join(notes)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per area that has claims, indexed by its number."""
        return self.tabulate(self.areas.table, self.of_claims)

    @property
    def top_of_rate_scale(self) -> float:
        """At least three times the overall rate, so that small differences look small."""
        return float(np.clip(max(self.table["shrunk_rate"].max(), 3 * self.base_rate), 0.01, 1))

    def tabulate(self, places: pd.DataFrame, of_claims: Array) -> pd.DataFrame:
        table = places.assign(claims=count_by_area(of_claims, len(places)))
        if self.is_fraud is not None:
            table = table.join(rate_table(of_claims, len(places), self.is_fraud, self.base_rate))
        if (amount := self.facts.roles.amount) is not None:
            sums = self.facts.claims[amount].values.groupby(of_claims).sum()
            table["amount"] = sums.reindex(table.index, fill_value=0).round(2)
        return table[table["claims"] > 0]

    @cached_property
    def flagged(self) -> pd.DataFrame:
        """By area: the flagged claims, and the cluster that most of them are in (0 for none)."""
        clusters = self.flagged_clusters()
        rows = (clusters > 0) & (self.of_claims >= 0)
        pairs = pd.DataFrame({"area": self.of_claims[rows], "cluster": clusters[rows]})
        counts = (
            pairs.value_counts()
            .reset_index()
            .sort_values(["count", "cluster"], ascending=[False, True])
        )
        columns = counts.groupby("area").agg(
            flagged=("count", "sum"), main_cluster=("cluster", "first")
        )
        return self.table.join(columns.reindex(self.table.index, fill_value=0))

    def by_outcome(self, measure: str | None) -> pd.DataFrame:
        """The paper's Figures 2 to 6: by area, a `fraud` and a `genuine` value.

        Each is that outcome's share of the area's investigated claims, or its mean of `measure`.
        """
        assert self.is_fraud is not None
        table = self.table.copy()
        for name, outcome in (("fraud", 1), ("genuine", 0)):
            rows = self.is_fraud == outcome
            if measure is None:
                table[name] = table["rate"] if outcome else 1 - table["rate"]
            else:
                table[name] = (
                    self.facts.claims[measure].values[rows].groupby(self.of_claims[rows]).mean()
                )
        return table

    def rows_of(self, of_claims: Array, number: int) -> Array:
        """The claims of one area or hotspot, known frauds first."""
        rows = np.flatnonzero(of_claims == number)
        if self.is_fraud is not None:
            rows = rows[np.argsort(self.facts.is_fraud[rows] != 1, kind="stable")]
        return rows

    @cached_property
    def city_labels(self) -> pd.DataFrame:
        """The riskiest areas, or else the busiest, are the first to have their city named."""
        by = "claims" if self.is_fraud is None else "shrunk_rate"
        return self.viewport.city_labels(self.table.nlargest(50, by)["area"].tolist())

    @cached_property
    def viewport(self) -> Viewport:
        resolution = self.areas.resolution
        margin_km = _REGION_MARGIN_KM if resolution is None else cell_width_km(resolution)
        latitudes, longitudes, claims = self.table[["latitude", "longitude", "claims"]].to_numpy().T
        return fit_viewport(latitudes, longitudes, claims, margin_km)
