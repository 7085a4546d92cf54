"""The analyst's decisions, in the workspace."""

import json
from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

import pandas as pd

from engine.cases.decisions import Decision, Status
from engine.core.errors import InputError
from engine.storage import database

_COLUMNS = [field.name for field in fields(Decision)]


def record(decision: Decision) -> None:
    """It is on the disk when this returns."""
    row = vars(decision) | {"cells": json.dumps(decision.cells)}
    places = ", ".join(f":{name}" for name in _COLUMNS)
    with database.transaction() as store:
        store.execute(f"INSERT INTO decisions ({', '.join(_COLUMNS)}) VALUES ({places})", row)


def all_decisions() -> list[Decision]:
    """Oldest first."""
    rows: list[Any] = database.read(f"SELECT {', '.join(_COLUMNS)} FROM decisions ORDER BY number")
    try:
        return [Decision(Status(row[0]), *row[1:-1], cells=json.loads(row[-1])) for row in rows]  # type: ignore[misc]
    except (ValueError, TypeError) as error:
        raise InputError(
            f'A decision in the workspace "{database.home()}" is damaged, and was left as it is: '
            "restore a copy."
        ) from error


def forget_all() -> None:
    with database.transaction() as store:
        store.execute("DELETE FROM decisions")


def local_time(iso: str) -> str:
    return f"{datetime.fromisoformat(iso).astimezone():%Y-%m-%d %H:%M}"


def decision_table(decisions: Sequence[Decision]) -> pd.DataFrame:
    """Newest first."""
    rows = [(local_time(d.made_at), d.claim, str(d.status), d.note, d.file) for d in decisions]
    return pd.DataFrame(
        rows[::-1], columns=["when", "claim", "decision", "note", "file"], dtype="str"
    )
