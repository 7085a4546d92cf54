"""What there is to learn from: a file's own labels, and the analyst's decisions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analysis import Analysis
from engine.claims.decisions import ClaimKeys, Decision, Status, as_claims
from engine.features.dataset import Dataset
from engine.features.schema import Schema
from engine.kernels.tiles import Array


@dataclass(frozen=True, eq=False)
class History:
    """The file's claims, then the decided claims of other files that its model had queued."""

    claims: Dataset
    is_fraud: Array  # 1, 0, or negative where not investigated
    is_decided: Array  # whether the queue chose it, and its outcome is known
    learned: list[str]  # the keys of the decisions that count


def history_of(analysis: Analysis, decisions: Sequence[Decision]) -> History:
    """The file's own label stands where it has one; a claim's latest decision fills a blank."""
    label, dataset = str(analysis.roles.label).casefold(), analysis.dataset
    decisions = [decision for decision in decisions if decision.label.casefold() == label]
    by_row = ClaimKeys(analysis.claims, analysis.roles.claim_id).histories(decisions)
    own = {row: made[-1] for row, made in by_row.items() if made[-1].status != Status.IN_PROGRESS}
    placed = {decision.key for made in by_row.values() for decision in made}
    schema = Schema.of(analysis.claims, analysis.in_use, dataset.table, ())
    names = [form.name for form in schema.needed]
    others = [
        decision
        for key, decision in {decision.key: decision for decision in decisions}.items()
        if key not in placed
        and decision.status != Status.IN_PROGRESS
        and decision.learned_from == analysis.claims.sha256
        and {name.casefold() for name in names} <= {name.casefold() for name in decision.cells}
    ]
    table = dataset.table
    if others:
        table = _joined(table, schema.table(schema.read(as_claims(others, names))))
    blanks = np.full(len(others), -1)
    is_fraud, classes = np.r_[analysis.is_fraud, blanks], np.r_[dataset.classes, blanks]
    decided = own | dict(enumerate(others, len(dataset)))
    assert analysis.outcome is not None
    positive = analysis.outcome.positive
    # Among several classes, a cleared claim counts as the commonest of the others.
    usual = next(c for c in np.argsort(-analysis.outcome.counts) if c != positive)
    for row, decision in decided.items():
        if is_fraud[row] < 0:
            is_fraud[row] = decision.status == Status.FRAUD
            classes[row] = positive if is_fraud[row] else usual
    groups = np.r_[dataset.groups, dataset.groups.max() + 1 + np.arange(len(others))]
    return History(
        Dataset(table, classes, dataset.n_classes, groups),
        is_fraud,
        np.isin(np.arange(len(table)), list(decided)),
        [decision.key for decision in decided.values()],
    )


def _joined(table: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """`more` has the categories of `table` and perhaps others."""
    return pd.concat([table.astype(more.dtypes), more], ignore_index=True)
