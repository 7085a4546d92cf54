"""Claims counted by area, under the map's filters."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import CLUSTERS, ROLES
from engine.analysis.memo import stage
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.geo.areas import Areas, cell_width_km
from engine.geo.rates import count_by_area, rate_table
from engine.geo.viewport import Viewport, fit_viewport

SURVEY = (*CLUSTERS, "flag_rule", "map_settings")
_REGION_MARGIN_KM = 250


@dataclass(frozen=True, eq=False)
class AreaCounts:
    """The claims that pass the filters, counted by area."""

    analysis: Analysis
    areas: Areas
    of_claims: Array  # each claim's area; -1 if it has none or is filtered out
    is_fraud: Array | None  # negative for a claim that is no evidence; None without a label

    @cached_property
    def base_rate(self) -> float:
        assert self.is_fraud is not None
        known = self.is_fraud[self.is_fraud >= 0]
        return float(known.mean()) if len(known) else 0.0

    @property
    def coverage(self) -> str:
        """Which claims the figures rest on, and why the others are left out."""
        placement, counted = self.analysis.placement, self.areas.of_claims >= 0
        notes = [placement.sentence]
        if too_coarse := placement.counts[:-1].sum() - counted.sum():
            notes.append(f"Placed too coarsely to count in {self.areas.level}: {too_coarse:,}.")
        if self.is_fraud is not None and (lost := (~counted & (self.analysis.is_fraud == 1)).sum()):
            notes.append(f"Known cases that are not on the map: {lost:,}.")
        if filtered := (counted & (self.of_claims < 0)).sum():
            notes.append(f"The filters leave out {filtered:,}.")
        if self.is_fraud is not None and (owners := self.analysis.claim_groups.label_owners):
            notes.append(f'Each "{owners[0]}" counts as one investigation in its region.')
        if self.is_fraud is not None and self.analysis.mapped_clusters:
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
        if (amount := self.analysis.roles.amount) is not None:
            sums = self.analysis.claims[amount].values.groupby(of_claims).sum()
            table["amount"] = sums.reindex(table.index, fill_value=0).round(2)
        return table[table["claims"] > 0]

    @cached_property
    def flagged(self) -> pd.DataFrame:
        """By area: the flagged claims, and the cluster that most of them are in (0 for none)."""
        rows = self.analysis.flags.claims & (self.of_claims >= 0)
        pairs = pd.DataFrame(
            {"area": self.of_claims[rows], "cluster": self.analysis.clusters[rows] + 1}
        )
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
                    self.analysis.claims[measure].values[rows].groupby(self.of_claims[rows]).mean()
                )
        return table

    def rows_of(self, of_claims: Array, number: int) -> Array:
        """The claims of one area or hotspot, known frauds first."""
        rows = np.flatnonzero(of_claims == number)
        if self.is_fraud is not None:
            rows = rows[np.argsort(self.analysis.is_fraud[rows] != 1, kind="stable")]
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


@stage(*ROLES)
def _evidence(analysis: Analysis) -> Array:
    """Labels, with one that is repeated on several rows in a region counted once."""
    is_fraud, placement, verdicts = (
        analysis.is_fraud,
        analysis.placement,
        analysis.claim_groups.verdicts,
    )
    if verdicts.max() + 1 == len(verdicts):
        return is_fraud
    parts = (
        verdicts,
        is_fraud,
        placement.latitudes.round(),
        placement.longitudes.round(),
    )
    return np.where(pd.DataFrame(dict(enumerate(parts))).duplicated(), -1, is_fraud)


@stage(*SURVEY)
def area_counts(analysis: Analysis) -> AreaCounts:
    settings, areas = analysis.map_settings, analysis.areas
    chosen = areas.of_claims >= 0
    if settings.dates is not None and analysis.roles.date is not None:
        chosen &= (
            analysis.claims[analysis.roles.date]
            .values.dt.normalize()
            .between(*settings.dates)
            .to_numpy()
        )
    if clusters := analysis.mapped_clusters:
        chosen &= np.isin(analysis.clusters + 1, clusters)
    if not chosen.any():
        raise InputError("No placed claim passes the filters: widen the dates or the clusters.")
    is_fraud = None
    if analysis.outcome is not None:
        # Clusters were built from the training labels, so within them only held-out labels count.
        counted = chosen & analysis.held_out if clusters else chosen
        is_fraud = np.where(counted, _evidence(analysis), -1)
    return AreaCounts(analysis, areas, np.where(chosen, areas.of_claims, -1), is_fraud)
