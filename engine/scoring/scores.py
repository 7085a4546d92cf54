"""A score for every claim, with the reasons for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Array
from engine.core.threads import run_all, spans

MAX_REASONS = 3
_ROWS_PER_TASK = 16_384

# From a feature's number and some rows: their levels of it, and a way to put levels in words.
type Describe = Callable[[int, Array], tuple[Array, Callable[[Array], list[str]]]]


@dataclass(frozen=True, eq=False)
class Scores:
    values: Array  # a probability of fraud; without labels, a percentile from 0 to 100
    phrases: list[str]
    reason_codes: Array  # (claims, MAX_REASONS) positions in `phrases`, strongest first; -1: none
    no_reason: str

    @classmethod
    def explained(cls, values: Array, cited: Array, describe: Describe, no_reason: str) -> Scores:
        """`cited` are `Strongest.features`."""
        phrases, codes = list[str](), np.full(cited.shape, -1, np.int32)
        for feature in np.flatnonzero(np.bincount(cited[cited >= 0])).tolist():
            rows, places = np.nonzero(cited == feature)
            levels, phrase = describe(feature, rows)
            is_used = np.bincount(levels) > 0
            codes[rows, places] = len(phrases) - 1 + is_used.cumsum()[levels]
            phrases += phrase(np.flatnonzero(is_used))
        return cls(values, phrases, codes, no_reason)

    @classmethod
    def joined(cls, parts: Sequence[Scores], rows: Array | slice = slice(None)) -> Scores:
        """`rows` are the places of the parts' claims, one part after another."""
        starts = accumulate((len(part.phrases) for part in parts), initial=0)
        shifted = [
            np.where(p.reason_codes < 0, -1, p.reason_codes + n)
            for p, n in zip(parts, starts, strict=False)
        ]
        n_claims = sum(len(part.values) for part in parts)
        values, codes = np.empty(n_claims), np.empty((n_claims, MAX_REASONS), np.int32)
        values[rows], codes[rows] = (
            np.concatenate([p.values for p in parts]),
            np.concatenate(shifted),
        )
        return cls(
            values, [text for part in parts for text in part.phrases], codes, parts[0].no_reason
        )

    def reasons_of(self, row: int) -> list[str]:
        return [self.phrases[code] for code in self.reason_codes[row] if code >= 0] or [
            self.no_reason
        ]

    @cached_property
    def _phrases(self) -> pa.Array:
        return pa.array([*self.phrases, self.no_reason], pa.large_string())

    def reasons(self, rows: Array) -> pd.Series:
        """Built on demand: for a million claims the sentences outweigh the file."""
        phrases, separator = self._phrases, pa.scalar("; ", pa.large_string())

        def sentences(span: tuple[int, int]) -> pa.Array:
            codes = self.reason_codes[rows[slice(*span)]].T.copy()
            codes[0, codes.max(axis=0) < 0] = len(self.phrases)
            parts = [phrases.take(pa.array(column, mask=column < 0)) for column in codes]
            return pc.binary_join_element_wise(*parts, separator, null_handling="skip")

        chunks = run_all(sentences, spans(len(rows), _ROWS_PER_TASK))
        return pd.Series(pa.chunked_array(chunks, pa.large_string()), dtype="str")


class Strongest:
    """Keeps each claim's largest contributions as the features go by."""

    def __init__(self, n_claims: int, smallest: float) -> None:
        self._sizes = np.full((MAX_REASONS, n_claims), smallest, np.float32)
        self._codes = np.full((MAX_REASONS, n_claims), -1, np.int32)

    def offer(self, sizes: Array, feature: int) -> None:
        rows = np.flatnonzero(sizes > self._sizes[-1])
        sizes, codes = sizes[rows], np.full(len(rows), feature, np.int32)
        for held_sizes, held_codes in zip(self._sizes, self._codes, strict=True):
            old_sizes, old_codes = held_sizes[rows], held_codes[rows]
            wins = sizes >= old_sizes
            held_sizes[rows], held_codes[rows] = (
                np.maximum(sizes, old_sizes),
                np.where(wins, codes, old_codes),
            )
            sizes, codes = np.minimum(sizes, old_sizes), np.where(wins, old_codes, codes)

    @property
    def features(self) -> Array:
        """(claims, MAX_REASONS), the strongest first; -1 for none."""
        return self._codes.T
