"""A claims file that has been read."""

import difflib
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.threads import run_all
from engine.reading.column import Column, as_series
from engine.reading.options import ReadOptions


@dataclass(frozen=True, eq=False, repr=False)
class Claims:
    name: str
    columns: dict[str, Column]
    lines: Array  # the line on which each claim starts
    sha256: str = ""  # of the file's bytes
    options: ReadOptions = ReadOptions()
    header_line: int | None = None
    # Why rows were not read, and their lines.
    set_aside: dict[str, Array] = field(default_factory=dict)
    # Rows that were read, though they had too few or too many cells.
    uneven_lines: Array = field(default_factory=lambda: np.empty(0, np.int64))
    has_header: bool = True
    sheets: list[str] = field(default_factory=list)  # the sheet that was read comes first
    delimiter: str | None = None
    machine_numbers: frozenset[str] = frozenset()  # columns whose "." is known to be decimal
    # By column: the decimal mark or date order, where the file or the user showed one.
    notations: dict[str, str] = field(default_factory=dict)
    assumed: frozenset[str] = frozenset()  # columns whose notation is merely an earlier file's
    synthetic: bool = False
    encoding: str | None = None  # of text with letters beyond ASCII
    namesakes: list[list[str]] = field(default_factory=list)  # columns that had one name

    def __len__(self) -> int:
        return len(self.lines)

    def __repr__(self) -> str:
        return f"<Claims {self.name!r}: {len(self):,} rows, {len(self.columns)} columns>"

    def __contains__(self, name: str) -> bool:
        return self.spells(name) or _bare(name) in self._by_bare_key

    def spells(self, name: str) -> bool:
        """Whether a column has this very name, letter case and runs of spaces aside."""
        return _key(name) in self._by_key

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {_key(name): name for name in self.columns}

    @cached_property
    def _by_bare_key(self) -> dict[str, str]:
        uses = Counter(map(_bare, self.columns))
        return {_bare(name): name for name in self.columns if uses[_bare(name)] == 1}

    def __getitem__(self, name: str) -> Column:
        """The column of this name, in any letter case: "Claim Date" finds claim_date."""
        by_key, key = self._by_key, _key(name)
        if found := by_key.get(key) or self._by_bare_key.get(_bare(name)):
            return self.columns[found]
        nearest = difflib.get_close_matches(key, by_key, n=3, cutoff=0)
        choices = ", ".join(f'"{by_key[close]}"' for close in nearest)
        raise InputError(f'There is no column "{name}": the nearest names are {choices}.')

    @property
    def n_set_aside(self) -> int:
        return sum(map(len, self.set_aside.values()))

    @cached_property
    def table(self) -> pd.DataFrame:
        """The values: numbers, dates, categories and strings, missing where blank."""
        values = {name: column.values for name, column in self.columns.items()}
        return pd.DataFrame(values, copy=False)

    @cached_property
    def written(self) -> pd.DataFrame:
        """Every cell as the file spells it."""
        texts = {name: pd.Series(c.written, dtype="str") for name, c in self.columns.items()}
        return pd.DataFrame(texts, copy=False)

    def cells(self, rows: Array | None = None) -> pd.DataFrame:
        """As `written`, for some rows or all, without a copy of the file. Indexed by row."""
        texts = [column.written for column in self.columns.values()]
        if rows is not None and len(rows) and (np.diff(rows) == 1).all():
            texts = [written[rows[0] : rows[-1] + 1] for written in texts]
        elif rows is not None:
            # Taking rows joins a column's chunks first, so the others are dropped before that.
            wanted, order = np.unique(rows, return_inverse=True)
            is_wanted = pa.array(np.bincount(wanted, minlength=len(self)) > 0)
            texts = run_all(lambda written: written.filter(is_wanted).take(order), texts)
        table = pd.DataFrame(
            dict(zip(self.columns, map(as_series, texts), strict=True)), copy=False
        )
        return table if rows is None else table.set_axis(rows)


def _key(name: str) -> str:
    return " ".join(name.split()).casefold()


def _bare(name: str) -> str:
    return re.sub(r"[\s_]", "", name).casefold()
