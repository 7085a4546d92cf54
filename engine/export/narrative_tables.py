"""Claims with their topic, or with the story that they share."""

import numpy as np
import pandas as pd

from engine.export.claim_tables import export_claims, with_added
from engine.export.tables import Export
from engine.text.narratives import Narratives


def export_topics(found: Narratives) -> Export:
    """Every claim in file order."""
    topics = pd.arrays.IntegerArray(found.of_claims.astype(np.int64) + 1, found.of_claims < 0)
    table = with_added(found.facts.claims, {"topic": topics})
    return export_claims(found.facts.claims, table, {"Topics": found.table})


def export_copies(found: Narratives) -> Export:
    """The claims that share a story, story by story."""
    stories = found.copies().of_claims
    rows = np.argsort(stories, kind="stable")[(stories < 0).sum() :]
    table = with_added(found.facts.claims, {"story": stories[rows] + 1}, rows)
    return export_claims(found.facts.claims, table, {"Stories": found.stories})
