"""What the analyst decided about a claim, and finding that claim again in a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.claims.cells import MISSING_VALUES, among, folded
from engine.claims.claims import Claims
from engine.claims.column import Column, spelling_keys
from engine.claims.numbers import plain_numbers
from engine.claims.options import Kind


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
    learned_from: str  # the hash of the file whose model queued the claim
    cells: dict[str, str]  # so that it can be learned from without its file

    @property
    def key(self) -> str:
        return self.id_key or self.row_key


@dataclass(frozen=True, eq=False)
class ClaimKeys:
    """What names each claim of a file."""

    claims: Claims
    claim_id: str | None

    @cached_property
    def _ids(self) -> pd.Series:
        """The ids that name one claim each, by row."""
        if self.claim_id is None or self.claim_id not in self.claims:
            return pd.Series([], dtype="str")
        written = self.claims[self.claim_id].written
        numbers = plain_numbers(written)
        # Row numbers start again in every file.
        if numbers is not None and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
            return pd.Series([], dtype="str")
        ids = pd.Series(spelling_keys(written), dtype="str")
        return ids[~among(folded(written), MISSING_VALUES) & ~ids.duplicated(keep=False)]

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

    def decide(
        self, row: int, status: Status, note: str, label: str, learned_from: str
    ) -> Decision:
        return Decision(
            status,
            note,
            datetime.now(UTC).isoformat(timespec="seconds"),
            self._id_prefix + self._ids[row] if row in self._ids.index else None,
            f"{self._row_prefix}{self.claims.lines[row]}",
            self.title(row),
            self.claims.name,
            label,
            learned_from,
            {name: _unmistakable(column, row) for name, column in self.claims.columns.items()},
        )

    def histories(self, decisions: Sequence[Decision]) -> dict[int, list[Decision]]:
        """By row, for the claims of this file that have any. Oldest first."""
        if not decisions:
            return {}
        wanted = [d.key.removeprefix(self._id_prefix) for d in decisions if d.id_key]
        found = self._ids[self._ids.isin(wanted)] if wanted else {}
        by_id = {f"{self._id_prefix}{value}": row for row, value in found.items()}
        lines, histories = self.claims.lines, dict[int, list[Decision]]()
        for decision in decisions:
            row = by_id.get(decision.key)
            if row is None and decision.row_key.startswith(self._row_prefix):
                line = int(decision.row_key.rpartition(":")[2])
                place = min(int(np.searchsorted(lines, line)), len(lines) - 1)
                row = place if lines[place] == line else None
            if row is not None:
                histories.setdefault(row, []).append(decision)
        return histories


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
