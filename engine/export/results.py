"""The tables that an analysis produces, for pages and files alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from engine import __version__
from engine.analysis.analysis import Analysis
from engine.analysis.memo import stage
from engine.clustering.methods import METHODS
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.threads import spans
from engine.export.claim_tables import added_names, export_claims, with_added
from engine.export.tables import Export, table_writer
from engine.export.workbook import check_cells
from engine.features.encodings import ENCODINGS
from engine.features.rankings import RANKINGS
from engine.scoring.flags import flagged_for, least_high_risk
from engine.scoring.quality import RankingQuality, ranking_quality
from engine.scoring.scores import Scores
from engine.stats.intervals import Estimate

ADDED_COLUMNS = ("cluster", "risk_score", "flagged", "reasons", "flagged_for")
# The reasons take as much room as thirty cells.
_CELLS_PER_PART, _CELLS_PER_REASON = 10_000_000, 30


@dataclass(frozen=True)
class FlaggedTotals:
    claims: int
    share: float
    on_their_own: int  # of those claims, the ones whose cluster is not flagged
    amount: float | None
    frauds_caught: float | None  # the share of held-out frauds


def cluster_summary(analysis: Analysis) -> pd.DataFrame:
    """A row per cluster: size, held-out fraud rate or outliers, amount, flag and description."""
    table = analysis.flags.clusters.copy()
    if analysis.roles.amount is not None:
        amounts = analysis.claims[analysis.roles.amount].values.fillna(0).to_numpy()
        table["amount"] = np.bincount(analysis.clusters, amounts)[table.index - 1].round(2)
    table["description"] = [analysis.descriptions[cluster - 1] for cluster in table.index]
    return table


def flagged_rate(analysis: Analysis) -> Estimate | None:
    """Among the held-out claims of the flagged clusters, if there are any."""
    flagged = analysis.flags.clusters.query("flagged")
    if analysis.outcome is None or not flagged["held_out_claims"].any():
        return None
    counts = flagged[["held_out_frauds", "held_out_claims"]].sum()
    return Estimate.of_rate(*counts / analysis.facts.design_effect)


@dataclass(frozen=True, eq=False)
class Results:
    analysis: Analysis
    scores: Scores

    @cached_property
    def added_names(self) -> list[str]:
        return added_names(self.analysis.claims, ADDED_COLUMNS)

    @cached_property
    def quality(self) -> RankingQuality | None:
        if self.analysis.outcome is None:
            return None
        analysis = self.analysis
        return ranking_quality(
            self.scores.values, analysis.facts.is_fraud, analysis.seed, analysis.facts.design_effect
        )

    @cached_property
    def flagged_for(self) -> pd.Categorical:
        analysis, share = self.analysis, self.analysis.flag_rule.riskiest_share
        flagged = analysis.flags.clusters.query("flagged").index.tolist()
        if self.quality is None:
            stands_out = analysis.flags.claims & ~np.isin(analysis.clusters + 1, flagged)
            why = "Far from every large cluster"
        else:
            least = least_high_risk(self.scores.values, share if self.quality.beats_chance else 0)
            stands_out = self.scores.values >= (np.inf if least is None else least)
            why = f"Among the riskiest {100 * share:g}% of claims"
        return flagged_for(analysis.clusters, flagged, analysis.flags_by_hand, stands_out, why)

    @cached_property
    def is_flagged(self) -> Array:
        return np.asarray(self.flagged_for != "")

    @cached_property
    def totals(self) -> FlaggedTotals:
        analysis, count = self.analysis, int(self.is_flagged.sum())
        amount = caught = None
        if analysis.roles.amount is not None:
            amount = float(analysis.claims[analysis.roles.amount].values[self.is_flagged].sum())
        if analysis.outcome is not None and count:
            caught = float(
                self.is_flagged[analysis.held_out & (analysis.facts.is_fraud == 1)].mean()
            )
        in_clusters = int(analysis.flags.clusters.query("flagged")["claims"].sum())
        share = count / len(analysis.claims)
        return FlaggedTotals(count, share, count - in_clusters, amount, caught)

    def all_rows(self) -> Array:
        return np.arange(len(self.analysis.claims))

    def riskiest_first(self, cluster: int | None = None) -> Array:
        """The rows of one cluster (numbered from 1), or else all the flagged rows."""
        chosen = self.is_flagged if cluster is None else self.analysis.clusters == cluster - 1
        rows = np.flatnonzero(chosen)
        return np.asarray(rows[np.argsort(-self.scores.values[rows], kind="stable")])

    def claims(self, rows: Array) -> pd.DataFrame:
        analysis = self.analysis
        added = scored_columns(analysis.clusters, self.scores, self.flagged_for, rows)
        return with_added(analysis.claims, added, rows)

    def export(self, rows: Array) -> Export:
        sheets = {
            "Clusters": cluster_summary(self.analysis).reset_index(),
            "Settings": settings_table(self.analysis),
        }
        return export_claims(self.analysis.claims, self.claims(rows), sheets)

    def write(self, rows: Array, stream: BinaryIO, file_format: str) -> None:
        """A part at a time where the format allows: the whole table can outweigh the file."""
        size = _CELLS_PER_PART // (len(self.analysis.claims.columns) + _CELLS_PER_REASON)
        with table_writer(stream, file_format) as write:
            if file_format == "xlsx":
                write(self.export(rows))
                return
            for span in spans(len(rows), size) or [(0, 0)]:
                write(Export(self.claims(rows[slice(*span)])))


def scored_columns(
    clusters: Array, scores: Scores, flagged_for: pd.Categorical, rows: Array
) -> dict[str, Any]:
    """`ADDED_COLUMNS`, for some rows."""
    grounds = flagged_for[rows]
    columns = (
        clusters[rows] + 1,
        scores.values[rows].round(6),
        grounds != "",
        scores.reasons(rows).array,
        grounds.categories.array.take(grounds.codes),
    )
    return dict(zip(ADDED_COLUMNS, columns, strict=True))


@stage("claims")
def excel_refusal(analysis: Analysis) -> str | None:
    """Why the claims do not fit a workbook, if they do not. It reads every cell."""
    try:
        check_cells(analysis.claims.cells())
    except InputError as error:
        return str(error)
    return None


def _clustering_settings(analysis: Analysis) -> Iterator[tuple[str, object]]:
    """Only those that the method uses."""
    clustering, method = analysis.clustering, METHODS[analysis.clustering.method]
    yield "Method", method.title
    if method.option is not None:
        yield method.option.title.capitalize(), analysis.model.request.option
    if analysis.model.noise is None:
        yield "Clusters", clustering.n_clusters
    else:
        yield "Clusters found, beside the noise", analysis.model.n_clusters - 1
    if method.weighted and clustering.weighting.learned:
        yield "Weights", "learned"
    elif method.weighted:
        yield "Beta", clustering.weighting.beta
        yield "Partition", clustering.weighting.partition


def settings_table(analysis: Analysis) -> pd.DataFrame:
    """What someone would need to repeat the analysis."""
    claims, outcome, rule = analysis.claims, analysis.outcome, analysis.flag_rule
    settings: list[tuple[str, object]] = [
        ("Claimscope version", __version__),
        ("File", claims.name + (" (synthetic)" if claims.synthetic else "")),
        ("File SHA-256", claims.sha256),
        ("Analysis fingerprint", analysis.fingerprint),
        ("Claims", len(claims)),
        *(
            (f"Read with {key}", value)
            for key, value in vars(claims.options).items()
            if value not in (None, ())
        ),
        *((f"Role: {role}", name) for role, name in vars(analysis.roles).items() if name),
        ("Encoding", ENCODINGS[analysis.preparation.encoding].title),
        ("Ranking", RANKINGS[analysis.preparation.ranking].title),
        *_clustering_settings(analysis),
        *(
            [("Topics", len(analysis.topics.topics))]
            if analysis.topic_feature in analysis.features
            else []
        ),
        ("Seed", analysis.seed),
    ]
    if outcome is None:
        settings += [
            ("Risk score", "Percentile (0 to 100) of distance from the norm; not a probability"),
            ("Small cluster: share below", rule.small_share),
            ("Tukey's fence multiplier", rule.fence),
        ]
    else:
        settings += [
            ("Fraud value", outcome.against_the_rest().classes[1]),
            ("Risk score", "Probability, from a model that never saw the claim's own label"),
            ("False discovery rate", rule.false_discovery_rate),
            ("Least lift", rule.least_lift),
            ("Riskiest share flagged, if the score beats chance", rule.riskiest_share),
            ("Rare values", "pooled" if analysis.pools_rare_values else "kept apart"),
        ]
    settings += [
        (f"Cluster {number}", "flagged by hand" if on else "cleared by hand")
        for number, on in analysis.flags_by_hand.items()
    ]
    settings += [
        (f"Feature {place}", name) for place, name in enumerate(analysis.space.encoders, 1)
    ]
    return pd.DataFrame(
        [(name, str(value)) for name, value in settings], columns=["setting", "value"]
    )
