"""Which rows of a file stay together, so that no claim is tested by a model that saw its copy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from engine.claims.hints import suggests
from engine.claims.identity import agree_by_chance, claim_ids
from engine.claims.label_owners import disagreements, find_label_owners
from engine.claims.labels import Outcome
from engine.core.arrays import Array
from engine.core.threads import run_all
from engine.reading.claims import Claims
from engine.reading.column import Column
from engine.reading.options import Kind
from engine.stats.folds import sample_rows

_OWNER_SAMPLE = 50_000
_COLUMNS_PER_LOOK = 6
_MAX_CHANCE_COPIES = 2  # per row
LARGEST_GROUP_SHARE, _MAX_ROWS_PER_CLAIM = 0.05, 20


@dataclass(frozen=True, eq=False)
class ClaimGroups:
    """Rows that are the same claim, or too closely tied to test on each other."""

    groups: Array  # a number per row, shared by those that stay on one side of a split
    verdicts: Array  # a number per row, shared by those whose labels are one piece of evidence
    claim_numbers: Array  # a number per row, shared by those with one claim id
    duplicates: Array  # rows that repeat an earlier row, identifiers and label aside
    repeated_ids: Array  # rows that repeat an earlier row's claim id
    label_owners: list[str]  # the columns that the label belongs to, if not to the claim
    is_id_too_common: bool  # whether the claim id was ignored, as it names no single claim


def group_claims(claims: Claims, claim_id: str | None, outcome: Outcome | None) -> ClaimGroups:
    rows, label = np.arange(len(claims)), outcome and outcome.column
    content = [c for c in claims.columns.values() if c.kind != Kind.IDENTIFIER and c.name != label]
    if agree_by_chance(content, len(claims), _MAX_CHANCE_COPIES):
        # Then only an identifier can show that two equal rows are one claim.
        content = [column for column in claims.columns.values() if column.name != label]
    # Rows of one policy or customer resemble each other too, whichever column is the claim id.
    holders = [
        column
        for name, column in claims.columns.items()
        if name != claim_id and column.kind == Kind.IDENTIFIER and suggests(name, "owned id")
    ]
    searches: list[Callable[[], Array]] = [
        lambda: (
            rows
            if agree_by_chance(content, len(claims), _MAX_CHANCE_COPIES)
            else _first_equal(content)
        ),
        lambda: rows if claim_id is None else _first_with_id(claims[claim_id]),
        *(partial(_first_with_id, column) for column in holders),
    ]
    same_content, same_id, *same_holders = run_all(lambda search: search(), searches)
    if is_id_too_common := int(np.bincount(same_id).max()) > _largest_group(len(rows)):
        same_id = rows
    verdicts = groups = _joined(same_content, same_id)
    owners: list[str] = []
    if outcome is not None:
        if not _share_their_label(same_id, outcome.codes):
            verdicts = _joined(same_content, rows)
        owners = _label_owners(claims, outcome, verdicts)
    for same_holder in same_holders:
        wider = _joined(_first_with(groups), same_holder)
        if np.bincount(wider).max() <= LARGEST_GROUP_SHARE * len(rows):
            groups = wider
    if owners:
        # Patients go from one provider to another, and would tie them all into one group.
        same_owner = _first_with_id(claims[owners[0]])
        verdicts = groups = _joined(_first_with(verdicts), same_owner)
    duplicates, repeated_ids = (np.flatnonzero(first != rows) for first in (same_content, same_id))
    return ClaimGroups(
        groups=groups,
        verdicts=verdicts,
        claim_numbers=same_id,
        duplicates=duplicates,
        repeated_ids=repeated_ids,
        label_owners=owners,
        is_id_too_common=is_id_too_common,
    )


def _largest_group(n_rows: int) -> float:
    return max(LARGEST_GROUP_SHARE * n_rows, _MAX_ROWS_PER_CLAIM)


def _share_their_label(first: Array, classes: Array) -> bool:
    """Whether rows with one id agree as a claim's lines do, and not as an agent's claims do."""
    if (first == np.arange(len(first))).all():
        return True
    seen, by_chance = disagreements(first[classes >= 0], classes[classes >= 0])
    return seen <= by_chance / 2


def _label_owners(claims: Claims, outcome: Outcome, verdicts: Array) -> list[str]:
    is_first = _first_with(verdicts) == np.arange(len(claims))
    rows = np.flatnonzero(is_first & (outcome.codes >= 0))
    # A mask, because taking rows by number would first copy each column of texts whole.
    sample = np.zeros(len(claims), bool)
    sample[rows[sample_rows(outcome.codes[rows], _OWNER_SAMPLE, seed=0)]] = True
    return find_label_owners(claims, outcome.column, outcome.codes, sample)


def _first_with_id(column: Column) -> Array:
    """For each row, the first row with its id."""
    codes = pd.factorize(claim_ids(column))[0]
    return np.where(codes < 0, np.arange(len(codes)), _first_with(codes + 1))


def _joined(first: Array, second: Array) -> Array:
    """Group numbers, when each row belongs with its row in `first` and its row in `second`."""
    rows = np.arange(len(first))
    starts, ends = np.r_[rows, rows], np.r_[first, second]
    if not (is_link := starts != ends).any():
        return rows
    pairs = starts[is_link], ends[is_link]
    links = coo_array((np.ones(len(pairs[0]), bool), pairs), shape=(len(rows), len(rows)))
    return np.asarray(connected_components(links, directed=False)[1])


def _first_equal(columns: list[Column]) -> Array:
    """Numbers go first: a few tell most rows apart, and only the rest need the costly columns."""
    first = np.arange(len(columns[0].values))
    is_open, hashes = np.ones(len(first), bool), np.zeros(len(first), np.uint64)
    ordered = sorted(
        columns, key=lambda column: (column.kind != Kind.NUMBER, column.values.dtype == "str")
    )
    for count, column in enumerate(ordered, 1):
        values = column.values if is_open.all() else column.values[is_open]
        more = pd.util.hash_pandas_object(values, index=False).to_numpy()
        hashes = hashes * np.uint64(1_000_003) ^ more
        if count % _COLUMNS_PER_LOOK == 0:
            is_repeated = pd.Series(hashes).duplicated(keep=False).to_numpy()
            if not is_repeated.any():
                return first
            is_open[np.flatnonzero(is_open)], hashes = is_repeated, hashes[is_repeated]
    rows = np.flatnonzero(is_open)
    first[rows] = rows[_first_with(pd.factorize(hashes)[0])]
    return first


def _first_with(codes: Array) -> Array:
    """For each row, the first row with its code."""
    first = np.empty(codes.max() + 1, np.int64)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return np.asarray(first[codes])
