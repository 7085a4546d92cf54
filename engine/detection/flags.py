"""Which clusters, and without labels which single claims, are flagged."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.detection.unusual import SMALL_CLUSTER_SHARE
from engine.evaluation.uncertainty import adjusted_p_values, exact_interval
from engine.kernels.counting import count_table
from engine.kernels.tiles import Array


@dataclass(frozen=True)
class FlagRule:
    false_discovery_rate: float = 0.05  # with labels
    least_lift: float = 1.0
    small_share: float = SMALL_CLUSTER_SHARE  # without labels
    fence: float = 1.5
    overrides: tuple[tuple[int, bool], ...] = ()  # (cluster as shown, flagged): the last word


@dataclass(frozen=True, eq=False)
class Flags:
    clusters: pd.DataFrame  # a row per cluster that has claims, indexed by its number from 1
    claims: Array  # a mask
    base_rate: float | None = None  # among the held-out claims


def flag_by_fraud_rate(
    clusters: Array, held_out_frauds: Array, groups: Array, rule: FlagRule
) -> Flags:
    """Flag the clusters whose held-out fraud rate is credibly above the base rate.

    `held_out_frauds` is 1 or 0 for held-out claims and negative for all others. The test is a
    one-sided binomial with the Benjamini-Hochberg correction.
    """
    table = _sizes(clusters)
    tested = pd.DataFrame({"group": groups, "cluster": clusters, "fraud": held_out_frauds})
    # A claim entered five times is one piece of evidence.
    tested = tested[held_out_frauds >= 0].drop_duplicates()
    counts = count_table(
        tested["cluster"].to_numpy(), tested["fraud"].to_numpy(), clusters.max() + 1, 2
    )
    frauds, sizes = counts[table.index - 1, 1], counts[table.index - 1].sum(axis=1)
    base_rate = frauds.sum() / sizes.sum()
    table["held_out_claims"], table["held_out_frauds"] = sizes, frauds
    table["fraud_rate"] = frauds / np.where(sizes, sizes, np.nan)
    table["rate_low"], table["rate_high"] = exact_interval(frauds, sizes)
    table["lift"] = table["fraud_rate"] / base_rate
    table["adjusted_p"] = adjusted_p_values(frauds, sizes, base_rate)
    credible = table["adjusted_p"] <= rule.false_discovery_rate
    table["flagged"] = _overruled(credible & (table["lift"] >= rule.least_lift), rule)
    return Flags(table, np.isin(clusters + 1, table.index[table["flagged"]]), float(base_rate))


def flag_unusual(clusters: Array, distances: Array, rule: FlagRule) -> Flags:
    """Flag the small clusters, and any claim whose distance from the norm is past Tukey's fence."""
    table = _sizes(clusters)
    lower, upper = np.quantile(distances, [0.25, 0.75])
    # The margin keeps rounding from flagging claims that are all equally far.
    beyond = distances > upper + rule.fence * (upper - lower) + 1e-6 * distances.max()
    table["beyond_fence"] = np.bincount(clusters, beyond)[table.index - 1].astype(np.int64)
    table["flagged"] = _overruled(table["share"] < rule.small_share, rule)
    return Flags(table, beyond | np.isin(clusters + 1, table.index[table["flagged"]]))


def _sizes(clusters: Array) -> pd.DataFrame:
    sizes = np.bincount(clusters)
    present = np.flatnonzero(sizes)
    columns = {"claims": sizes[present], "share": sizes[present] / len(clusters)}
    return pd.DataFrame(columns, pd.Index(present + 1, name="cluster"))


def _overruled(by_rule: pd.Series, rule: FlagRule) -> list[bool]:
    overrides = dict(rule.overrides)
    return [
        overrides.get(cluster, flagged)
        for cluster, flagged in zip(by_rule.index, by_rule, strict=True)
    ]
