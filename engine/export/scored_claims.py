"""What a model made of some claims, as tables to export."""

import numpy as np
import pandas as pd

from engine import __version__
from engine.cases.queue import Queue
from engine.export.claim_tables import export_claims, with_added
from engine.export.results import scored_columns
from engine.export.tables import Export
from engine.reading.claims import Claims
from engine.scoring.ensemble.selection import RANKER_TITLES
from engine.scoring.model import Model, Scored


def export_scored(model: Model, claims: Claims, scored: Scored) -> Export:
    """Every claim in file order."""
    added = scored_columns(
        scored.clusters, scored.scores, scored.flagged_for, np.arange(len(claims))
    )
    return export_claims(claims, with_added(claims, added), _about(model))


def export_queue(queue: Queue) -> Export:
    batch, scored = queue.batch, queue.batch.scored
    added = scored_columns(scored.clusters, scored.scores, scored.flagged_for, queue.rows)
    listing = queue.listing().filter(["expected_loss", "decision", "note"])
    table = with_added(batch.claims, added | dict(listing.items()), queue.rows)
    return export_claims(batch.claims, table, _about(batch.model))


def model_facts(model: Model) -> list[tuple[str, str]]:
    origin, n_tree_rows = model.origin, model.ensemble.n_tree_rows
    labelled = f"{origin.n_claims:,}, of which {origin.n_decided:,} came through a queue"
    if n_tree_rows < origin.n_claims:
        labelled += f"; the trees drew on a sample of {n_tree_rows:,}"
    return [
        ("Learned from", origin.file),
        ("Its SHA-256", origin.sha256),
        ("Labelled claims", labelled),
        ("Ranker", RANKER_TITLES[model.ranker]),
        ("Why", model.ensemble.selection.sentence(model.ranker)),
        ("Claimscope version", __version__),
    ]


def _about(model: Model) -> dict[str, pd.DataFrame]:
    numbers = np.arange(len(model.descriptions))
    clusters = {
        "cluster": numbers + 1,
        "flagged": np.isin(numbers, model.flagged_clusters),
        "description": model.descriptions,
    }
    facts = pd.DataFrame(model_facts(model), columns=["setting", "value"])
    return {"Clusters": pd.DataFrame(clusters), "Model": facts}
