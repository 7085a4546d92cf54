"""One column of a claims file: as written, and as understood."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Array
from engine.reading.cells import (
    MISSING_CATEGORIES,
    Texts,
    among,
    folded,
    is_placeholder,
    matches,
    to_numpy,
    trimmed,
)
from engine.reading.options import Kind

_BARS = 16


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    written: pa.ChunkedArray
    values: pd.Series  # float64, datetime64, categorical or str, by kind; missing where blank
    unreadable: Array = field(default_factory=lambda: np.empty(0, np.int64))  # rows; also missing
    date_code: str | None = None  # of dates that are written as numbers: a key of `DATE_CODES`

    @classmethod
    def unread(cls, name: str, written: pa.ChunkedArray) -> Column:
        return cls(name, Kind.TEXT, written, as_series(written))

    def without(self, numbers: Sequence[float]) -> Column:
        """With these numbers, which stand for "unknown", missing."""
        if self.kind != Kind.NUMBER or not numbers:
            return self
        return replace(self, values=self.values.mask(self.values.isin(numbers)))

    @cached_property
    def missing(self) -> int:
        return int(self.values.isna().sum())

    @cached_property
    def distinct(self) -> int:
        return int(self.values.nunique())

    @cached_property
    def categories(self) -> pd.Categorical:
        """The column as categories, whatever its kind."""
        if self.kind == Kind.CATEGORY:
            return pd.Categorical(self.values)
        return without_placeholders(as_categories(self.written))

    @cached_property
    def bounds(self) -> tuple[float, float] | tuple[str, str] | None:
        """The lowest and highest number, or date in ISO form."""
        if self.kind not in (Kind.NUMBER, Kind.DATE) or self.missing == len(self.values):
            return None
        low, high = self.values.min(), self.values.max()
        if self.kind == Kind.NUMBER:
            return float(low), float(high)
        return low.isoformat().removesuffix("T00:00:00"), high.isoformat().removesuffix("T00:00:00")

    @cached_property
    def histogram(self) -> list[int]:
        """Counts over equal ranges of a number or date, or of the commonest categories."""
        if self.kind == Kind.CATEGORY:
            return self.values.value_counts().head(_BARS).tolist()
        if self.bounds is None:
            return []
        numbers = self.values.dropna().to_numpy().astype(np.float64)
        spread = np.ptp(numbers / 2) or 1.0
        bars = min(_BARS, self.distinct)
        places = ((numbers / 2 - numbers.min() / 2) / spread * bars).astype(np.int64)
        return np.bincount(places.clip(max=bars - 1), minlength=bars).tolist()


def as_series(texts: Texts) -> pd.Series:
    """Without the copy that pandas' own type of string would need."""
    return pd.Series(pd.arrays.ArrowExtensionArray(texts), copy=False)


def distinct_texts(texts: Texts) -> tuple[pa.Array, Array]:
    """The different texts, and each row's position among them."""
    encoded = pc.dictionary_encode(texts)
    if isinstance(encoded, pa.ChunkedArray):
        encoded = encoded.combine_chunks()
    return encoded.dictionary, to_numpy(encoded.indices)


def as_categories(texts: Texts) -> pd.Categorical:
    return merge_spellings(*distinct_texts(texts))


def without_placeholders(values: pd.Categorical) -> pd.Categorical:
    """`NA` is Namibia among countries, but no value among codes."""
    keys = folded(pa.array(values.categories, pa.string()))
    if not (may_be := is_placeholder(keys, among_codes=True)).any():
        return values
    are_codes = may_be.all() or matches(keys.filter(~may_be), r"^\S*\d\S*$").mean() > 0.5
    return values.remove_categories(values.categories[is_placeholder(keys, bool(are_codes))])


def spelling_keys(spellings: Texts) -> Texts:
    """Equal for texts that differ only in case, spacing, a full stop or a whole number's ".0"."""
    # In capitals, ß is written SS.
    keys = pc.replace_substring_regex(
        pc.replace_substring(folded(spellings), "ß", "ss"), r"\s+", " "
    )
    return pc.replace_substring_regex(keys, r"^(-?\d+)(?:\.0+|,00?)$|([a-z]{2})\.$", r"\1\2")


def code_keys(spellings: Texts) -> Texts:
    """Also without a number's leading zeros, which a spreadsheet drops."""
    return pc.replace_substring_regex(spelling_keys(spellings), r"^0+(\d+)$", r"\1")


def merge_spellings(spellings: pa.Array, codes: Array) -> pd.Categorical:
    """Categories in alphabetical order, each under its commonest spelling."""
    keys = spelling_keys(spellings)
    ranks = to_numpy(pc.rank(keys, tiebreaker="dense")).astype(np.int64)
    order = np.lexsort((-np.bincount(codes), ranks))
    order = order[~among(keys, MISSING_CATEGORIES)[order]]
    starts_level = np.diff(ranks[order], prepend=-1) > 0
    levels = np.full(len(spellings), -1, np.int32)
    levels[order] = np.cumsum(starts_level) - 1
    names = pd.Index(trimmed(spellings).take(order[starts_level]), dtype="str")
    return pd.Categorical.from_codes(levels[codes], names, validate=False)
