"""What there is to learn from: a file's own labels, and the analyst's decisions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.analysis.analysis import Analysis
from engine.cases.decisions import Decision, Status, as_claims, find_histories, latest_of_each_claim
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.features.dataset import Dataset


@dataclass(frozen=True, eq=False)
class History:
    """The file's claims, then the decided claims of other files with the same columns."""

    claims: Dataset
    is_fraud: Array  # 1, 0, or negative where not investigated
    is_decided: Array  # whether the queue chose it, and its outcome is known
    learned: list[str]  # the keys of those decisions
    sentence: str


def history_of(analysis: Analysis, decisions: Sequence[Decision]) -> History:
    """The file's own label stands where it has one; a claim's latest decision fills a blank."""
    label, dataset = str(analysis.roles.label).casefold(), analysis.dataset
    decisions = [decision for decision in decisions if decision.label.casefold() == label]
    by_row = find_histories(analysis.facts, decisions)
    own = {row: made[-1] for row, made in by_row.items() if made[-1].status != Status.IN_PROGRESS}
    placed = {decision.key for made in by_row.values() for decision in made}
    schema = analysis.schema
    names = [form.name for form in schema.needed]
    elsewhere = latest_of_each_claim([d for d in decisions if d.key not in placed], analysis.facts)
    elsewhere = [decision for decision in elsewhere if decision.status != Status.IN_PROGRESS]
    needed = {name.casefold() for name in names}
    others = [d for d in elsewhere if needed <= {name.casefold() for name in d.cells}]
    table, groups = dataset.table, dataset.groups
    try:
        if others:
            table = _joined(table, schema.transform(schema.read(as_claims(others, names))))
            groups = np.r_[groups, groups.max() + 1 + np.arange(len(others))]
    except InputError:  # their columns have these names, but hold something else
        others = []
    blanks = np.full(len(others), -1)
    is_fraud, classes = np.r_[analysis.facts.is_fraud, blanks], np.r_[dataset.classes, blanks]
    decided = own | dict(enumerate(others, len(dataset)))
    assert analysis.outcome is not None
    positive = analysis.outcome.positive
    # Among several classes, a cleared claim counts as the commonest of the others.
    usual = next(c for c in np.argsort(-analysis.outcome.counts) if c != positive)
    filled = {row: made for row, made in decided.items() if is_fraud[row] < 0}
    for row, decision in filled.items():
        is_fraud[row] = decision.status == Status.FRAUD
        classes[row] = positive if is_fraud[row] else usual
    n_frauds, n_kept = is_fraud[list(filled)].sum(), len(decided) - len(filled)
    n_unused = len(elsewhere) - len(others)
    notes = {
        f"Decisions labelled {len(filled):,} of the claims learned from, {n_frauds:,} of them as "
        "fraud.": len(filled),
        f"Decided claims that keep the file's own outcome: {n_kept:,}.": n_kept,
        "The backtest leaves decided claims out, since the queue chose them.": len(decided),
        f"Decided claims that lack the features, and were not used: {n_unused:,}.": n_unused,
    }
    return History(
        Dataset(table, classes, dataset.n_classes, groups),
        is_fraud,
        np.isin(np.arange(len(table)), list(decided)),
        [decision.key for decision in decided.values()],
        " ".join(note for note, count in notes.items() if count),
    )


def _joined(table: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """`more` has the categories of `table` and perhaps others."""
    return pd.concat([table.astype(more.dtypes), more], ignore_index=True)
