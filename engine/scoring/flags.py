"""Which clusters and claims are flagged, and what for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.scoring.unusual import SMALL_CLUSTER_SHARE
from engine.stats.intervals import adjusted_p_values, design_effect
from engine.stats.rates import fraud_rates


@dataclass(frozen=True)
class FlagRule:
    false_discovery_rate: float = 0.05  # with labels
    least_lift: float = 1.0
    riskiest_share: float = 0.05  # flagged whatever their cluster, if the score beats chance
    small_share: float = SMALL_CLUSTER_SHARE  # without labels
    fence: float = 1.5
    # The last word: (a cluster's key, flagged). A key names the very claims of a cluster.
    overrides: tuple[tuple[str, bool], ...] = ()


@dataclass(frozen=True, eq=False)
class Flags:
    clusters: pd.DataFrame  # a row per cluster that has claims, indexed by its number from 1
    claims: Array  # a mask: in a flagged cluster, or without labels far out
    base_rate: float | None = None  # among the held-out claims


def flag_by_fraud_rate(
    clusters: Array,
    held_out_frauds: Array,
    verdicts: Array,
    rule: FlagRule,
    by_hand: Mapping[int, bool],
) -> Flags:
    """Flag the clusters whose held-out fraud rate is credibly above the base rate.

    `held_out_frauds` is 1 or 0 for held-out claims and negative for all others. The test is a
    one-sided binomial with the Benjamini-Hochberg correction. Every row counts toward a rate, but
    rows that share one of `verdicts` make it no more certain than one would.
    """
    tested, n_clusters = np.flatnonzero(held_out_frauds >= 0), clusters.max() + 1
    base_rate = held_out_frauds[tested].mean()
    effects = np.array(
        [
            design_effect(held_out_frauds[rows] - base_rate, pd.factorize(verdicts[rows])[0])
            for rows in (tested[clusters[tested] == cluster] for cluster in range(n_clusters))
        ]
    )
    rates = fraud_rates(clusters, n_clusters, held_out_frauds, effects)
    rates = rates.rename(columns={"investigated": "held_out_claims", "frauds": "held_out_frauds"})
    table = _sizes(clusters).join(rates.set_axis(rates.index + 1))
    table["lift"] = table["fraud_rate"] / base_rate
    frauds, sizes = (
        table[["held_out_frauds", "held_out_claims"]].to_numpy().T / effects[table.index - 1]
    )
    table["adjusted_p"] = adjusted_p_values(frauds, sizes, base_rate)
    credible = table["adjusted_p"] <= rule.false_discovery_rate
    table["flagged"] = _overruled(credible & (table["lift"] >= rule.least_lift), by_hand)
    return Flags(table, np.isin(clusters + 1, table.index[table["flagged"]]), float(base_rate))


def flag_unusual(
    clusters: Array, distances: Array, rule: FlagRule, by_hand: Mapping[int, bool]
) -> Flags:
    """Flag the small clusters, and any claim whose distance from the norm is past Tukey's fence."""
    table = _sizes(clusters)
    lower, upper = np.quantile(distances, [0.25, 0.75])
    # The margin keeps rounding from flagging claims that are all equally far.
    beyond = distances > upper + rule.fence * (upper - lower) + 1e-6 * distances.max()
    table["beyond_fence"] = np.bincount(clusters, beyond)[table.index - 1].astype(np.int64)
    table["flagged"] = _overruled(table["share"] < rule.small_share, by_hand)
    beyond &= ~np.isin(clusters + 1, [number for number, on in by_hand.items() if not on])
    return Flags(table, beyond | np.isin(clusters + 1, table.index[table["flagged"]]))


def least_high_risk(risks: Array, share: float) -> float | None:
    """The risk from which a claim is among the riskiest `share`, if any claim is."""
    if share <= 0:
        return None
    place = len(risks) - int(np.ceil(round(share * len(risks), 6)))
    least = float(np.partition(risks, place)[place])
    # Claims of equal risk are treated alike, which must not take in the least risky.
    return least if least > risks.min() else min(risks[risks > least].tolist(), default=None)


def flagged_for(
    clusters: Array,
    flagged: Sequence[int],
    by_hand: Mapping[int, bool],
    stands_out: Array,
    why_it_stands_out: str,
) -> pd.Categorical:
    """What each claim is flagged for, or "". `flagged` and `by_hand` number clusters from 1.

    No claim of a cluster that was cleared by hand is flagged.
    """
    grounds = []
    for number in range(1, clusters.max(initial=0) + 2):
        who = " by hand" if number in by_hand else ""
        of_cluster = [f"Cluster {number} is flagged{who}"] if number in flagged else []
        its_own = [why_it_stands_out] if by_hand.get(number, True) else []
        grounds += ["".join(of_cluster), ". ".join(of_cluster + its_own)]
    return pd.Categorical(grounds).take(2 * clusters + stands_out)


def _sizes(clusters: Array) -> pd.DataFrame:
    sizes = np.bincount(clusters)
    present = np.flatnonzero(sizes)
    columns = {"claims": sizes[present], "share": sizes[present] / len(clusters)}
    return pd.DataFrame(columns, pd.Index(present + 1, name="cluster"))


def _overruled(by_rule: pd.Series, by_hand: Mapping[int, bool]) -> list[bool]:
    return [by_hand.get(cluster, flagged) for cluster, flagged in by_rule.items()]
