"""A feature as levels: its categories, or ranges of its numbers. Missing is a level."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.kernels.counting import range_codes
from engine.reading.distinct import FEW_VALUES

_BINS = 8


def is_categorical(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def show_number(number: float) -> str:
    # No separator in a year.
    if abs(number) < 10_000 or abs(number) >= 1e15:
        return f"{number:.6g}"
    return f"{number:,.2f}".removesuffix(".00")


@dataclass(frozen=True, eq=False)
class Levels:
    """Level 0 is missing. Then come the categories, or the ranges that end at each of `tops`.

    A table for a fitted model lists its categories first. Any others share one more level.
    """

    name: str
    categories: pd.Index | None = None
    tops: Array | None = None  # the last range has no upper end
    exact: bool = False  # each range holds one value, its top

    @classmethod
    def fit(cls, values: pd.Series, rows: Array | slice = slice(None)) -> Levels:
        """The ranges come from `rows`."""
        name = str(values.name)
        if is_categorical(values):
            return cls(name, categories=values.cat.categories)
        ordered = np.sort(values.to_numpy()[rows])
        ordered = ordered[: np.searchsorted(ordered, np.nan)]
        if np.count_nonzero(ordered[1:] != ordered[:-1]) < FEW_VALUES:
            return cls(name, tops=np.unique(ordered) if len(ordered) else np.zeros(1), exact=True)
        return cls(
            name, tops=np.unique(ordered[(np.arange(1, _BINS + 1) * len(ordered) - 1) // _BINS])
        )

    def __len__(self) -> int:
        members: Any = self.categories if self.tops is None else self.tops
        return 1 + len(members)

    def codes(self, values: pd.Series) -> Array:
        if self.tops is None:
            codes = np.add(values.array.codes, 1, dtype=np.int32)
            return codes if len(values.array.categories) < len(self) else codes.clip(max=len(self))
        # A view that cannot be written to, so that the kernel is compiled for one type of array.
        numbers = np.ascontiguousarray(values.to_numpy(), np.float64).view()
        numbers.flags.writeable = False
        return range_codes(numbers, np.array(self.tops[:-1]))

    def describe_each(self, codes: Array | range) -> list[str]:
        """As `describe` on each alone, but quick for many categories."""
        if self.categories is None:
            return [self.describe([int(code)]) for code in codes]
        words = ["missing", *self.categories.tolist()]
        return [f"{self.name} is {words[code]}" for code in codes]

    def describe(self, codes: Sequence[int]) -> str:
        """In the file's words: some categories, or a run of neighbouring ranges."""
        if self.tops is None:
            assert self.categories is not None
            words = [str(self.categories[code - 1]) if code else "missing" for code in codes]
            return f"{self.name} is {' or '.join(words)}"
        first, last = min(codes), max(codes)
        if last == 0:
            return f"{self.name} is missing"
        top = show_number(self.tops[last - 1])
        if self.exact:
            span = top if first == last else f"{show_number(self.tops[first - 1])} to {top}"
        elif first == 1:
            span = f"{top} or less" if last < len(self.tops) else "filled in"
        else:
            span = f"over {show_number(self.tops[first - 2])}"
            span += f" and up to {top}" if last < len(self.tops) else ""
        return f"{self.name} is {span}"
