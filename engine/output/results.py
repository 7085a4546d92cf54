"""The tables that an analysis produces, for pages and files alike."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from engine import __version__
from engine.analysis import Analysis
from engine.clustering.methods import METHODS
from engine.detection.quality import RankingQuality, ranking_quality
from engine.detection.scores import Scores
from engine.errors import InputError
from engine.evaluation.uncertainty import Estimate
from engine.features.encodings import ENCODINGS
from engine.features.rankers import RANKERS
from engine.kernels.tiles import Array
from engine.output.claim_tables import added_names, export_claims, with_added
from engine.output.tables import Export, table_writer
from engine.output.workbook import check_cells
from engine.stages import stage
from engine.threads import spans

ADDED_COLUMNS = ("cluster", "risk_score", "flagged", "reasons")
# The reasons take as much room as thirty cells.
_CELLS_PER_PART, _CELLS_PER_REASON = 10_000_000, 30


@dataclass(frozen=True)
class FlaggedTotals:
    claims: int
    share: float
    clusters: int
    amount: float | None
    fraud_rate: Estimate | None  # of the flagged held-out claims
    frauds_caught: float | None  # the share of held-out frauds


def cluster_summary(analysis: Analysis) -> pd.DataFrame:
    """A row per cluster: size, held-out fraud rate or outliers, amount, flag and description."""
    table = analysis.flags.clusters.copy()
    if analysis.roles.amount is not None:
        amounts = analysis.claims[analysis.roles.amount].values.fillna(0).to_numpy()
        table["amount"] = np.bincount(analysis.clusters, amounts)[table.index - 1].round(2)
    table["description"] = [analysis.descriptions[cluster - 1] for cluster in table.index]
    return table


def flagged_totals(analysis: Analysis) -> FlaggedTotals:
    flags, amount_column = analysis.flags, analysis.roles.amount
    flagged = flags.clusters[flags.clusters["flagged"]]
    rate = caught = amount = None
    if flags.base_rate is not None and (tested := flagged["held_out_claims"].sum()):
        frauds = flagged["held_out_frauds"].sum()
        rate = Estimate.of_rate(frauds, tested)
        caught = frauds / flags.clusters["held_out_frauds"].sum()
    if amount_column is not None:
        amount = float(analysis.claims[amount_column].values[flags.claims].sum())
    count = int(flags.claims.sum())
    return FlaggedTotals(count, count / len(flags.claims), len(flagged), amount, rate, caught)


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
        return ranking_quality(self.scores.values, self.analysis.is_fraud, self.analysis.seed)

    def all_rows(self) -> Array:
        return np.arange(len(self.analysis.claims))

    def riskiest_first(self, cluster: int | None = None) -> Array:
        """The rows of one cluster (numbered from 1), or else all the flagged rows."""
        chosen = (
            self.analysis.flags.claims if cluster is None else self.analysis.clusters == cluster - 1
        )
        rows = np.flatnonzero(chosen)
        return np.asarray(rows[np.argsort(-self.scores.values[rows], kind="stable")])

    def claims(self, rows: Array) -> pd.DataFrame:
        analysis = self.analysis
        added = scored_columns(analysis.clusters, self.scores, analysis.flags.claims, rows)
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


def scored_columns(clusters: Array, scores: Scores, flagged: Array, rows: Array) -> dict[str, Any]:
    """`ADDED_COLUMNS`, for some rows."""
    columns = clusters[rows] + 1, scores.values[rows].round(6), flagged[rows]
    return dict(zip(ADDED_COLUMNS, (*columns, scores.reasons(rows).array), strict=True))


@stage("claims")
def excel_refusal(analysis: Analysis) -> str | None:
    """Why the claims do not fit a workbook, if they do not. It reads every cell."""
    try:
        check_cells(analysis.claims.cells())
    except InputError as error:
        return str(error)
    return None


def settings_table(analysis: Analysis) -> pd.DataFrame:
    """What someone would need to repeat the analysis."""
    claims, outcome, rule = analysis.claims, analysis.outcome, analysis.flag_rule
    weighting, option = analysis.clustering.weighting, METHODS[analysis.clustering.method].option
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
        ("Ranking", RANKERS[analysis.preparation.ranking].title),
        ("Method", METHODS[analysis.clustering.method].title),
        *([(option.title.capitalize(), analysis.model.request.option)] if option else []),
        ("Clusters", analysis.clustering.n_clusters),
        *(
            [("Weights", "learned")]
            if weighting.learned
            else [("Beta", weighting.beta), ("Partition", weighting.partition)]
        ),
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
        ]
    settings += [
        (f"Cluster {number}", "flagged by hand" if on else "cleared by hand")
        for number, on in rule.overrides
    ]
    settings += [
        (f"Feature {place}", name) for place, name in enumerate(analysis.space.encoders, 1)
    ]
    return pd.DataFrame(
        [(name, str(value)) for name, value in settings], columns=["setting", "value"]
    )
