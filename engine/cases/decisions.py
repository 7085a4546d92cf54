"""What the analyst decided about a claim, and finding that claim again in a file."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa

from engine.claims.facts import ClaimFacts
from engine.claims.hints import suggests
from engine.claims.identity import Identities, id_prefix
from engine.reading.claims import Claims
from engine.reading.column import Column
from engine.reading.conform import ColumnFormat, conform
from engine.reading.options import Kind

type Histories = dict[int, list[Decision]]  # by row, oldest first


class Status(StrEnum):
    FRAUD = "fraud"
    CLEARED = "cleared"
    IN_PROGRESS = "in progress"


@dataclass(frozen=True, kw_only=True)
class Decision:
    key: str  # shared by the decisions that were made knowing each other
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
    number: int = 0  # rising as decisions are stored

    def revised(self, status: Status, note: str) -> Decision:
        """A later decision on the same claim."""
        return replace(self, status=status, note=note, made_at=_now(), number=0)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def local_time(iso: str) -> str:
    return f"{datetime.fromisoformat(iso).astimezone():%Y-%m-%d %H:%M}"


def claim_title(facts: ClaimFacts, row: int) -> str:
    claims, claim_id = facts.claims, facts.roles.claim_id
    is_named = claim_id is not None and claim_id in claims
    written = str(claims[str(claim_id)].written[row]).strip() if is_named else ""
    return written or f"Line {claims.lines[row]}"


def decide(
    facts: ClaimFacts, row: int, status: Status, note: str, read: Collection[str]
) -> Decision:
    """`read` are the columns whose values are known, and not merely their spelling."""
    claims, identities = facts.claims, facts.identities
    id_key, row_key = identities.ids.get(row), f"{_file_key(claims)}:{claims.lines[row]}"
    return Decision(
        key=id_key if id_key and identities.are_lasting else row_key,
        status=status,
        note=note,
        made_at=_now(),
        id_key=id_key,
        row_key=row_key,
        claim=claim_title(facts, row),
        file=claims.name,
        label=str(facts.roles.label),
        is_id_reused=not identities.are_lasting,
        cells={name: _unmistakable(claims[name], row) for name in read},
    )


def _file_key(claims: Claims) -> str:
    return f"{claims.sha256}:{''.join(claims.sheets[:1])}"


def _unmistakable(column: Column, row: int) -> str:
    """A cell in a spelling that needs no decimal mark or date order."""
    if column.kind not in (Kind.NUMBER, Kind.DATE):
        return str(column.written[row])
    value = column.values.iloc[row]
    return "" if pd.isna(value) else str(value).removesuffix(".0")


def find_histories(facts: ClaimFacts, decisions: Sequence[Decision]) -> Histories:
    """For the claims of a file that have any."""
    pairs = set[tuple[int, int]]()
    alike: dict[object, list[int]] = {}
    lines, file_key = facts.claims.lines, _file_key(facts.claims)
    for place, decision in enumerate(decisions):
        alike.setdefault((decision.is_id_reused, *decision.cells), []).append(place)
        file, _, line = decision.row_key.rpartition(":")
        if file == file_key:
            row = int(np.searchsorted(lines[:-1], int(line)))
            if lines[row] == int(line):
                pairs.add((row, place))
    for places in alike.values():
        decided = identities_of([decisions[place] for place in places], facts)
        found = facts.identities.same_claims(decided).to_numpy().tolist()
        pairs.update((row, places[other]) for row, other in found)
    histories: Histories = {}
    for row, place in sorted(pairs):
        histories.setdefault(row, []).append(decisions[place])
    return histories


def latest_of_each_claim(decisions: Sequence[Decision], like: ClaimFacts) -> list[Decision]:
    """Also where a claim was decided in two files, under two keys."""
    by_key = {decision.key: (place, decision) for place, decision in enumerate(decisions)}
    latest = [decision for _, decision in sorted(by_key.values(), key=lambda pair: pair[0])]
    if not latest:
        return []
    decided = identities_of(latest, like)
    overruled = set(decided.same_claims(decided, among=like.claims).query("row < other")["row"])
    return [decision for place, decision in enumerate(latest) if place not in overruled]


def identities_of(decisions: Sequence[Decision], like: ClaimFacts) -> Identities:
    """Of the decided claims, in the columns of another file that they all have."""
    layouts = {tuple(decision.cells) for decision in decisions}
    known = set.intersection(*(set(map(str.casefold, layout)) for layout in layouts))
    names = [column.name for column in like.identities.columns if column.name.casefold() in known]
    forms = [ColumnFormat.of(like.claims, name) for name in names]
    claims = conform(as_claims(decisions, names), [], forms, every_column=True)
    ids = pd.Series([decision.id_key for decision in decisions], dtype="str").dropna()
    are_lasting = not any(decision.is_id_reused for decision in decisions)
    holders = tuple(
        id_prefix(name) for name in set().union(*layouts) if suggests(name, "holder id")
    )
    are_row_numbers = not (are_lasting or ids.str.startswith(holders).any())
    return Identities(claims, ids, are_lasting, are_row_numbers, frozenset())


def as_claims(decisions: Sequence[Decision], names: Sequence[str]) -> Claims:
    """The decided claims' cells in some columns, which each must have, yet to be read."""
    keys = [name.casefold() for name in names]

    @cache
    def spellings(layout: tuple[str, ...]) -> list[str]:
        by_key = {name.casefold(): name for name in layout}
        return [by_key[key] for key in keys]

    rows = [list(map(d.cells.get, spellings(tuple(d.cells)))) for d in decisions]
    written = {
        name: pa.chunked_array([[row[place] for row in rows]], pa.string())
        for place, name in enumerate(names)
    }
    columns = {name: Column.unread(name, cells) for name, cells in written.items()}
    return Claims("decisions", columns, np.arange(len(rows)), machine_numbers=frozenset(names))
