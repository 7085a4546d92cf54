"""Which decimal mark or date order a new file's column is written in, given the earlier file's."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.core.errors import AmbiguousFileError
from engine.reading.cells import matches
from engine.reading.distinct import DistinctCells
from engine.reading.notations import ambiguity, as_dates, as_numbers
from engine.reading.options import Kind

Votes = Counter[str]

# DistinctCells that contradict a notation are typing errors while they are this rare.
_TYPO_SHARE = 0.02
# So many cells in another notation, and next to none in the earlier one, prove it.
_PROOF = 10


class Readings:
    """A column's texts in each notation. One that only a single notation can read votes for it."""

    def __init__(
        self,
        cells: DistinctCells,
        kind: Kind,
        may_be_year_first: bool = False,
        date_code: str | None = None,
        is_known: bool = False,
    ) -> None:
        """`is_known` says that the column is of this kind, and not merely tried as one."""
        self._cells = cells
        self._values = (
            as_dates(cells, is_known, may_be_year_first, date_code)
            if kind == Kind.DATE
            else as_numbers(cells, is_known)
        ) or {"": np.full(len(cells.texts), np.nan)}
        table = np.array(list(self._values.values()))
        is_read = ~pd.isna(table)
        self._first = table[is_read.argmax(axis=0), np.arange(table.shape[1])]
        self._differs = (is_read & (table != self._first)).any(axis=0)
        self.is_of_kind = cells.mostly(is_read.any(axis=0), None)
        votes = (is_read & (is_read.sum(axis=0) == 1)) @ cells.counts
        self.votes = Votes(dict(zip(self._values, votes.tolist(), strict=True)))

    @property
    def shown(self) -> str | None:
        """The notation that the column's own cells point to."""
        return _proved(self.votes, None)

    def values(self, notation: str | None) -> Array:
        """A text that only another notation can read is read in that."""
        chosen = self._values.get(str(notation), self._first)
        return np.where(pd.isna(chosen), self._first, chosen)

    def choose(
        self, earlier: str | None, known: Callable[[], Votes], extra: Callable[[], Votes]
    ) -> str | None:
        """The earlier notation while nothing speaks against it, else one that the file proves.

        The votes of the `known` columns count as the column's own. `extra` columns may come from
        another system, so they can raise a doubt, but not overturn the earlier notation.
        """
        if not self._differs.any():
            return None
        if choice := _proved(self.votes, earlier):
            return choice
        if (pooled := self.votes + known()).total():
            choice = _proved(pooled, earlier)
        elif earlier is None:
            choice = _proved(extra(), None)
        elif _is_upheld(extra(), earlier) and not self._looks_foreign(earlier):
            choice = earlier
        if choice not in self._values or not _is_upheld(self.votes, choice):
            raise self._ambiguity(earlier)
        return choice

    def _looks_foreign(self, earlier: str) -> bool:
        """Hardly anyone who puts the month first writes dates with dots."""
        is_dotted = matches(self._cells.texts, r"^\s*\d\d?\.\d\d?\.")
        return earlier == "month-first" and bool(is_dotted.any())

    def _ambiguity(self, earlier: str | None) -> AmbiguousFileError:
        name, example = self._cells.name, self._cells.texts[self._differs.argmax()].as_py().strip()
        cause = f'Column "{name}" has values such as "{example}" that can be read in two ways'
        if earlier:
            cause += f", and the file may not be written {earlier}, as the model's was"
        return ambiguity(cause, self._values)


def pooled_votes(columns: Iterable[DistinctCells], kind: Kind) -> Votes:
    readings = (Readings(cells, kind) for cells in columns)
    return sum((each.votes for each in readings if each.is_of_kind), Votes())


def _is_upheld(votes: Votes, notation: str) -> bool:
    return votes.total() - votes[notation] <= _TYPO_SHARE * votes[notation]


def _proved(votes: Votes, earlier: str | None) -> str | None:
    [(leader, count)] = votes.most_common(1) or [("", 0)]
    is_enough = count >= (1 if earlier in (None, leader) else _PROOF)
    return leader if is_enough and _is_upheld(votes, leader) else None
