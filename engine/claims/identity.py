"""When two rows are the same claim, in one file or in two.

They are if they have the same lasting id. An id that is used again, such as a row's number or a
policy's, needs the same dates and nearly all the same other values. With no id to go by, every
value must be the same, and the values must be too many to agree by chance.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.claims.hints import suggests
from engine.core.arrays import Array
from engine.reading.cells import folded, is_missing, matches
from engine.reading.claims import Claims
from engine.reading.column import Column, code_keys
from engine.reading.numbers import ROUNDED_ID, plain_numbers
from engine.reading.options import Kind

_MIN_AGREEMENT, _MIN_COMPARED = 0.85, 2
_MAX_CHANCE_MATCHES = 0.01  # per row
_COMPARED_KINDS = (Kind.NUMBER, Kind.DATE, Kind.CATEGORY)
_SAMPLE = 20_000


def claim_ids(column: Column) -> pd.Series:
    """As a person would match them: 00123, 123 and 123.0 are one. Missing where there is none."""
    keys = folded(column.written)
    is_none = is_missing(keys)
    if matches(keys, r"^0|[\s.,+ß]").any():
        keys, is_none = code_keys(keys), is_none | matches(column.written, ROUNDED_ID)
    return pd.Series(keys, dtype="str").mask(is_none)


def id_prefix(column_name: str) -> str:
    return "".join(filter(str.isalnum, column_name.casefold())) + ":"


def agree_by_chance(columns: list[Column], n_rows: int, per_row: float) -> bool:
    """With only a few coarse columns, a row has `per_row` or more equals that are other claims."""
    expected = float(n_rows)
    for column in columns:
        shares = column.values.iloc[:: 1 + n_rows // _SAMPLE].value_counts(True, dropna=False)
        if (expected := expected * float((shares**2).sum())) < per_row:
            return False
    return True


def value_hashes(column: Column) -> Array:
    """Equal for equal values in any two files, however they were written. 0 where missing."""
    values = column.values
    if values.dtype == "category":
        keys = pd.Series(code_keys(pa.array(values.cat.categories, pa.string())), dtype="str")
        return np.asarray(np.append(_hashes(keys), np.uint64(0))[values.array.codes])
    if column.kind == Kind.IDENTIFIER:
        values = claim_ids(column)
    return np.where(values.isna(), np.uint64(0), _hashes(values) | np.uint64(1))


def row_hashes(columns: list[Column]) -> Array:
    combined = np.zeros(len(columns[0].values), np.uint64)
    for column in columns:
        combined = combined * np.uint64(1_000_003) ^ value_hashes(column)
    return combined


def _hashes(values: pd.Series) -> Array:
    return np.asarray(pd.util.hash_pandas_object(values, index=False))


@dataclass(frozen=True, eq=False)
class Identities:
    """What tells each claim of a table from every other."""

    claims: Claims
    ids: pd.Series  # by row, for those whose id names one claim; with the column's name in front
    are_lasting: bool  # whether no other file gives these ids to other claims
    are_row_numbers: bool  # so that another file may give these claims other ids
    ignored: frozenset[str]  # the label, which comes later, and the id itself

    @classmethod
    def of(cls, claims: Claims, claim_id: str | None, label: str | None) -> Identities:
        ignored = frozenset(
            claims[name].name for name in (claim_id, label) if name and name in claims
        )
        if claim_id is None or claim_id not in claims:
            return cls(claims, pd.Series([], dtype="str"), False, True, ignored)
        ids = claim_ids(claims[claim_id]).dropna()
        # A row entered twice is one claim. Different rows with one id are named by it no more.
        repeated = ids[ids.duplicated(keep=False)]
        different = repeated[~claims.cells(repeated.index.to_numpy()).duplicated()]
        ids = ids[~ids.isin(different[different.duplicated()])]
        numbers = plain_numbers(pa.array(ids)) if len(ids) else np.zeros(1)
        are_row_numbers = numbers is not None and numbers.max() <= 2 * len(claims)
        are_lasting = not (are_row_numbers or suggests(claim_id, "holder id"))
        return cls(claims, id_prefix(claim_id) + ids, are_lasting, bool(are_row_numbers), ignored)

    @cached_property
    def columns(self) -> list[Column]:
        """Those whose values are compared."""
        columns = self.claims.columns.values()
        return [c for c in columns if c.kind in _COMPARED_KINDS and c.name not in self.ignored]

    def same_claims(self, other: Identities, among: Claims | None = None) -> pd.DataFrame:
        """A `row` here and an `other` row there, for each pair that is one claim.

        How likely values are to agree by chance is judged `among` these claims, or some others.
        """
        theirs = {column.name: column for column in other.columns}
        shared = [
            (column, match)
            for column in self.columns
            if column.name in other.claims
            and (match := theirs.get(other.claims[column.name].name))
            and match.kind == column.kind
        ]
        pairs = _pairs(self.ids, other.ids)
        are_lasting = self.are_lasting and other.are_lasting
        pairs = pairs[_agree(shared, pairs, are_lasting)]
        is_named = are_lasting and (len(self.ids), len(other.ids)) == (
            len(self.claims),
            len(other.claims),
        )
        population = among or self.claims
        typical = [population[column.name] for column, _ in shared]
        if is_named or agree_by_chance(typical, len(population), _MAX_CHANCE_MATCHES):
            return pairs
        equal = _pairs(*(pd.Series(row_hashes(list(side))) for side in zip(*shared, strict=True)))
        if not (self.are_row_numbers or other.are_row_numbers):
            # The same values under another claim's or policy's number are a copy, not the claim.
            equal = equal[
                ~(equal["row"].isin(self.ids.index) & equal["other"].isin(other.ids.index))
            ]
        return pd.concat([pairs, equal]).drop_duplicates()


def _pairs(keys: pd.Series, other_keys: pd.Series) -> pd.DataFrame:
    left = keys[keys.isin(other_keys)].rename("key").reset_index().rename(columns={"index": "row"})
    right = other_keys.rename("key").reset_index().rename(columns={"index": "other"})
    return left.merge(right, on="key")[["row", "other"]]


def _agree(shared: list[tuple[Column, Column]], pairs: pd.DataFrame, are_lasting: bool) -> Array:
    """Which of the pairs with one id are one claim."""
    rows, others = pairs.to_numpy(np.int64).T
    n_compared, n_equal, n_equal_by_chance = np.zeros((3, len(pairs)))
    dates_agree = np.ones(len(pairs), bool)
    for column, match in shared if len(pairs) else ():
        every, theirs = value_hashes(column), value_hashes(match)[others]
        strangers = every[np.random.default_rng(0).integers(len(every), size=len(pairs))]
        is_compared = (every[rows] != 0) & (theirs != 0)
        is_equal = is_compared & (every[rows] == theirs)
        n_compared += is_compared
        n_equal += is_equal
        n_equal_by_chance += is_compared & (strangers == theirs)
        if column.kind == Kind.DATE:
            dates_agree &= is_equal | ~is_compared
    # Ids that look lasting may still have started again, and then pairs are no more alike than any.
    if are_lasting and 2 * (n_compared - n_equal).sum() <= (n_compared - n_equal_by_chance).sum():
        return np.ones(len(pairs), bool)
    return np.asarray(
        dates_agree & (n_equal >= np.maximum(_MIN_AGREEMENT * n_compared, _MIN_COMPARED))
    )
