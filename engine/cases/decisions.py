"""What the analyst decided about a claim, and finding that claim again in a file."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.reading.cells import folded, is_missing, matches
from engine.reading.claims import Claims
from engine.reading.column import Column, code_keys
from engine.reading.names import suggests
from engine.reading.numbers import ROUNDED_ID, plain_numbers
from engine.reading.options import Kind

_MIN_AGREEMENT = 0.85


class Status(StrEnum):
    FRAUD = "fraud"
    CLEARED = "cleared"
    IN_PROGRESS = "in progress"


@dataclass(frozen=True)
class Decision:
    status: Status
    note: str
    made_at: str  # ISO, in UTC
    id_key: str | None  # the id's column and value, if it was unique in its file
    row_key: str  # the file's hash, the sheet and the line
    claim: str  # how to show it
    file: str
    label: str  # the column that it gives a value to
    is_id_reused: bool  # whether another file may give the id to another claim
    cells: dict[str, str]  # so that it can be learned from without its file

    @property
    def key(self) -> str:
        return self.row_key if self.is_id_reused else self.id_key or self.row_key

    def revised(self, status: Status, note: str) -> Decision:
        """A later decision on the same claim."""
        return replace(self, status=status, note=note, made_at=_now())


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def checksum(decisions: Sequence[Decision]) -> int:
    """It changes when a decision is added or deleted."""
    return zlib.crc32("".join(f"{d.key}{d.status}{d.made_at}" for d in decisions).encode())


@dataclass(frozen=True, eq=False)
class ClaimKeys:
    """What names each claim of a file."""

    claims: Claims
    claim_id: str | None

    @cached_property
    def ids(self) -> pd.Series:
        """The ids that name one claim each, by row. A row entered twice is one claim."""
        if self.claim_id is None or self.claim_id not in self.claims:
            return pd.Series([], dtype="str")
        written = self.claims[self.claim_id].written
        ids = pd.Series(code_keys(written), dtype="str")[
            ~is_missing(folded(written)) & ~matches(written, ROUNDED_ID)
        ]
        repeated = ids[ids.duplicated(keep=False)]
        different = repeated[~self.claims.cells(repeated.index.to_numpy()).duplicated()]
        return ids[~ids.isin(different[different.duplicated()])]

    @cached_property
    def are_ids_reused(self) -> bool:
        """A policy has other claims, and row numbers start again in every file."""
        if self.ids.empty or suggests(str(self.claim_id), "holder id"):
            return True
        numbers = plain_numbers(pa.array(self.ids))
        return numbers is not None and bool(numbers.max() <= 2 * len(self.claims))

    @property
    def _id_prefix(self) -> str:
        return re.sub(r"[\W_]", "", str(self.claim_id).casefold()) + ":"

    @property
    def _row_prefix(self) -> str:
        return f"{self.claims.sha256}:{''.join(self.claims.sheets[:1])}:"

    def title(self, row: int) -> str:
        line = f"Line {self.claims.lines[row]}"
        if self.claim_id is None or self.claim_id not in self.claims:
            return line
        return str(self.claims[self.claim_id].written[row]).strip() or line

    def decide(self, row: int, status: Status, note: str, label: str, read: list[str]) -> Decision:
        """`read` are the columns whose values are known, and not merely their spelling."""
        return Decision(
            status,
            note,
            _now(),
            self._id_prefix + self.ids[row] if row in self.ids.index else None,
            f"{self._row_prefix}{self.claims.lines[row]}",
            self.title(row),
            self.claims.name,
            label,
            self.are_ids_reused,
            {name: _unmistakable(self.claims[name], row) for name in read},
        )

    def histories(self, decisions: Sequence[Decision]) -> dict[int, list[Decision]]:
        """By row, for the claims of this file that have any. Oldest first."""
        by_id: dict[str | None, list[int]] = {}
        if wanted := [d.id_key.removeprefix(self._id_prefix) for d in decisions if d.id_key]:
            for row, value in self.ids[self.ids.isin(wanted)].items():
                by_id.setdefault(f"{self._id_prefix}{value}", []).append(row)
        lines, histories = self.claims.lines, dict[int, list[Decision]]()
        for decision in decisions:
            rows = {row for row in by_id.get(decision.id_key, []) if self._could_be(row, decision)}
            if decision.row_key.startswith(self._row_prefix):
                line = int(decision.row_key.rpartition(":")[2])
                place = min(int(np.searchsorted(lines, line)), len(lines) - 1)
                rows |= {place} if lines[place] == line else set()
            for row in rows:
                histories.setdefault(row, []).append(decision)
        return histories

    def _could_be(self, row: int, decision: Decision) -> bool:
        """Where an id may be another claim's, every date and nearly every other cell must agree."""
        if not (decision.is_id_reused or self.are_ids_reused):
            return True
        agreements = []
        for name, cell in decision.cells.items():
            if cell and name in self.claims and name != decision.label:
                column = self.claims[name]
                agreements.append(_same(cell, _unmistakable(column, row)))
                if column.kind == Kind.DATE and not agreements[-1]:
                    return False
        return sum(agreements) >= _MIN_AGREEMENT * len(agreements)


def _same(cell: str, other: str) -> bool:
    return cell.strip().lstrip("0").casefold() == other.strip().lstrip("0").casefold()


def _unmistakable(column: Column, row: int) -> str:
    """A cell in a spelling that needs no decimal mark or date order."""
    if column.kind not in (Kind.NUMBER, Kind.DATE):
        return str(column.written[row])
    value = column.values.iloc[row]
    return "" if pd.isna(value) else str(value).removesuffix(".0")


def as_claims(decisions: Sequence[Decision], names: Sequence[str]) -> Claims:
    """The decided claims' cells in some columns, which each must have, yet to be read."""
    rows = [{name.casefold(): cell for name, cell in d.cells.items()} for d in decisions]
    written = {
        name: pa.chunked_array([[row[name.casefold()] for row in rows]], pa.string())
        for name in names
    }
    columns = {name: Column.unread(name, cells) for name, cells in written.items()}
    lines = np.arange(len(rows))
    return Claims("decisions", columns, lines, machine_numbers=frozenset(names))
