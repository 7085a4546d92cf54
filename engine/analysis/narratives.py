"""An analysis's topics and copied stories."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import TEXTS
from engine.analysis.memo import stage
from engine.claims.hints import suggests
from engine.core.progress import Step
from engine.reading.options import Kind
from engine.text.copies import Copies, find_copies
from engine.text.narratives import Narratives

_MAX_CLASSES = 500


@stage(*TEXTS)
def _copies(analysis: Analysis) -> Copies:
    claim_id = analysis.roles.claim_id
    # Two claims on one policy that tell one story are the best of leads.
    has_ids = claim_id not in (None, analysis.roles.text) and not suggests(
        str(claim_id), "holder id"
    )
    numbers = analysis.facts.groups.claim_numbers if has_ids else np.arange(len(analysis.claims))
    return find_copies(analysis.corpus, numbers, analysis.seed)


def class_columns(analysis: Analysis) -> list[str]:
    """Those that topics can be measured against."""
    return [
        name
        for name, column in analysis.claims.columns.items()
        if column.kind in (Kind.CATEGORY, Kind.NUMBER)
        and name != analysis.roles.text
        and 1 < column.distinct <= (_MAX_CLASSES if column.kind == Kind.CATEGORY else 100)
    ]


def find_narratives(analysis: Analysis) -> Iterator[Step[Narratives]]:
    words = analysis.corpus.words
    yield Step(0.5)
    found = Narratives(
        analysis.facts,
        analysis.corpus,
        analysis.topics,
        of_claims=analysis.topics.assign(words),
        n_asked=analysis.n_topics,
        max_tried=None
        if analysis.n_topics
        else max(analysis.topic_search.davies_bouldin_, default=0),
        copies=partial(_copies, analysis),
    )
    yield Step(1.0, found)
