"""Clustering groups of claims, such as locations or repair shops, apart from the main analysis."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import CLUSTERS, DATA, ROLES
from engine.analysis.maps import areas_of, placement_of
from engine.analysis.memo import stage
from engine.claims.facts import ClaimFacts
from engine.claims.hints import suggests
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.progress import Step
from engine.features.dataset import Dataset
from engine.features.space import Preparation, Weighting
from engine.geo.rates import rate_table
from engine.reading.distinct import FEW_VALUES
from engine.reading.options import Kind
from engine.scoring.cluster_model import ClusterSettings
from engine.studies.groups.protocol import Protocol, run_protocol

_MIN_GROUPS = 4
_MAX_DEFAULT_AMOUNTS = 6


@dataclass(frozen=True)
class Grouping:
    column: str | None = None  # None: by location
    amounts: tuple[str, ...] = ()
    by_label: bool = False  # the BPW paper's protocol


def amount_columns(facts: ClaimFacts) -> list[str]:
    """The columns worth averaging, which leaves out any that give the outcome away."""
    roles = facts.roles
    return [
        name
        for name, column in facts.claims.columns.items()
        if column.kind == Kind.NUMBER
        and name not in (roles.latitude, roles.longitude, *facts.exclusions)
    ]


def grouping_columns(analysis: Analysis) -> list[str]:
    return [
        name
        for name, column in analysis.claims.columns.items()
        if column.kind in (Kind.CATEGORY, Kind.IDENTIFIER)
        and name not in (analysis.roles.label, analysis.roles.claim_id)
        and _MIN_GROUPS <= column.distinct < 0.9 * len(analysis.claims)
    ]


def default_grouping(analysis: Analysis) -> Grouping:
    varied = [
        name
        for name in amount_columns(analysis.facts)
        if analysis.claims[name].distinct > FEW_VALUES
    ]
    claimed = [name for name in varied if suggests(name, "claimed")]
    amounts = claimed if len(claimed) > 1 else [name for name in varied if suggests(name, "amount")]
    has_places = (
        analysis.roles.city or analysis.roles.state or placement_of(analysis).counts[:-1].any()
    )
    column = None if has_places else next(iter(grouping_columns(analysis)), None)
    return Grouping(column, tuple(amounts[-_MAX_DEFAULT_AMOUNTS:]))


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupAnalysis(Analysis):
    """Features are a group's frequency and mean amounts, which no label goes into.

    With a label, every claim stands for its group, so clusters are judged on held-out claims.
    """

    grouping: Grouping = Grouping()

    @classmethod
    def of(cls, analysis: Analysis, grouping: Grouping) -> GroupAnalysis:
        features = ("frequency", *(f"mean {name}" for name in grouping.amounts))
        if grouping.by_label:
            features += ("latitude", "longitude")
        clustering = ClusterSettings(2 if grouping.by_label else 3, Weighting(0.9, 1))
        # What was worked out about the file holds here too; the later stages will be redone.
        memo = {
            name: entry for name, entry in analysis.memo.items() if entry[0] == analysis.key(ROLES)
        }
        preparation = Preparation("z-score", "uncertainty" if analysis.n_classes else "file")
        return cls(
            claims=analysis.claims,
            roles=analysis.roles,
            features=features,
            preparation=preparation,
            clustering=clustering,
            seed=analysis.seed,
            memo=memo,
            grouping=grouping,
        )

    @stage(*ROLES)
    def groups(self) -> pd.Categorical:
        """A location is the city and state as written, or else the map's default area."""
        names = (
            [self.grouping.column] if self.grouping.column else [self.roles.city, self.roles.state]
        )
        columns = [self.claims[name].categories for name in names if name]
        if len(columns) == 1:
            return columns[0].remove_unused_categories()
        if columns:
            city, state = (pd.Series(column).astype("str") for column in columns)
            return pd.Categorical((city + ", " + state).fillna(state).fillna(city))
        areas = areas_of(self).table
        return pd.Categorical.from_codes(
            areas_of(self).of_claims, areas["area"] + " (" + areas["code"] + ")"
        )

    @stage(*ROLES)
    def group_table(self) -> pd.DataFrame:
        if len(self.groups.categories) < _MIN_GROUPS:
            raise InputError(f"There are fewer than {_MIN_GROUPS} groups: group by another column.")
        grouped = self._amounts().groupby(self.groups, observed=False)
        table = grouped.mean()
        table.insert(0, "frequency", grouped.size().astype(np.float64))
        return table

    @property
    def ungrouped(self) -> int:
        return int((self.groups.codes < 0).sum())

    def _amounts(self) -> pd.DataFrame:
        means = {f"mean {name}": self.claims[name].values for name in self.grouping.amounts}
        return pd.DataFrame(means, pd.RangeIndex(len(self.claims)))

    @property
    def max_clusters(self) -> int:
        return int(np.clip(len(self.groups.categories) // 2, 2, super().max_clusters))

    @stage(*DATA)
    def dataset(self) -> Dataset:
        table = self.group_table.reset_index(drop=True)
        if self.outcome is None:
            return Dataset(table, np.full(len(table), -1), 0, np.arange(len(table)))
        rows = np.flatnonzero(self.groups.codes >= 0)
        classes = self.outcome.require_enough().codes[rows]
        return Dataset(
            table.take(self.groups.codes[rows]),
            classes,
            self.n_classes,
            self.facts.groups.groups[rows],
        )

    @stage(*CLUSTERS)
    def listing(self) -> pd.DataFrame:
        """A row per group: its cluster and features, and with a label its own fraud rate."""
        table = self.group_table.round(2).rename_axis("group").reset_index()
        table.insert(1, "cluster", self.model.predict(self.space.transform(self.group_table)) + 1)
        if self.outcome is not None and self.outcome.positive is not None:
            base_rate = float(self.facts.is_fraud[self.facts.is_fraud >= 0].mean())
            rates = rate_table(self.groups.codes, len(table), self.facts.is_fraud, base_rate)
            table = table.join(rates[["investigated", "frauds", "rate"]])
        return table.sort_values(["cluster", "frequency"], ascending=[True, False])

    def protocol(self) -> Iterator[Step[Protocol]]:
        positions = {
            "latitude": placement_of(self).latitudes,
            "longitude": placement_of(self).longitudes,
        }
        locations: Array = self.groups.codes
        return run_protocol(
            locations, self.facts.is_fraud, self._amounts().assign(**positions), self.seed
        )
