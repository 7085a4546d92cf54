"""A column's different texts, so that each is read once."""

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.core.arrays import Array
from engine.reading.cells import (
    folded,
    is_missing,
    matches,
)
from engine.reading.column import Column, distinct_texts
from engine.reading.options import Kind

FEW_VALUES = 12
_SAMPLE = 500


class DistinctCells:
    def __init__(self, name: str, written: pa.ChunkedArray) -> None:
        self.name, self.written = name, written
        self.texts, self.codes = distinct_texts(written)
        self.counts = np.bincount(self.codes)
        self.known = ~is_missing(folded(self.texts))

    def sample(self, texts: pa.Array | None = None) -> pa.Array:
        known = np.flatnonzero(self.known)
        return (self.texts if texts is None else texts).take(
            known[:: max(1, len(known) // _SAMPLE)]
        )

    @property
    def has_digits(self) -> bool:
        return bool(matches(folded(self.sample()), r"\d").any())

    def mostly(self, read: Array, kind: Kind | None) -> bool:
        """Whether the texts that were not `read` are just a few bad cells."""
        good, bad = self.counts[read].sum(), self.counts[self.known & ~read].sum()
        if kind is not None or good == 0:
            return bool(good)
        allowed = 0.25
        if read.sum() <= FEW_VALUES:
            # Among a handful of values, a common "5+" or "more than 5" is one more category.
            allowed = 0.02 if matches(self.texts.filter(self.known & ~read), r"\d").any() else 0.1
        return bool(bad <= allowed * good or (bad <= 3 and 2 * bad <= good))

    def column(self, kind: Kind, values: Array) -> Column:
        values = np.where(
            self.known, values, np.array("NaT" if kind == Kind.DATE else "nan", values.dtype)
        )
        unreadable = np.flatnonzero((self.known & pd.isna(values))[self.codes])
        return Column(
            self.name, kind, self.written, pd.Series(values[self.codes], copy=False), unreadable
        )
