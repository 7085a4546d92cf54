"""The analyst's decisions, in the workspace."""

from typing import Any

import pandas as pd
import sqlalchemy as sa

from engine.analysis.analysis import Analysis
from engine.cases.decisions import Decision, Status, local_time
from engine.claims.facts import ClaimFacts
from engine.storage import database, home
from engine.storage.books import Book, enter_in_book
from engine.storage.tables import book_files, books, decisions

_FIELDS = [column for column in decisions.c if column.name != "book_id"]


def record(decision: Decision, analysis: Analysis, *other_files: ClaimFacts) -> None:
    """In the analysis's book. It is on the disk when this returns."""
    row = {
        column.name: getattr(decision, column.name) for column in _FIELDS if not column.primary_key
    }
    with database.transaction() as connection:
        book_id = enter_in_book(connection, analysis, [analysis.facts, *other_files])
        connection.execute(decisions.insert().values(book_id=book_id, **row))


def decisions_in(book: Book, after: int = 0) -> list[Decision]:
    """Oldest first, from the one that follows a number."""
    query = _of(book).where(decisions.c.number > after).order_by(decisions.c.number)
    return _read(query) if book.last_decision > after else []


def newest_first(book: Book, places: slice) -> list[Decision]:
    return _read(_of(book).order_by(decisions.c.number.desc()).slice(places.start, places.stop))


def _of(book: Book) -> sa.Select[Any]:
    return sa.select(*_FIELDS).where(decisions.c.book_id == book.id)


def _read(query: sa.Select[Any]) -> list[Decision]:
    rows = [row._asdict() for row in database.read(query)]
    try:
        for row in rows:
            row["status"] = Status(row["status"])
    except ValueError as error:
        raise home.damaged() from error
    return [Decision(**row) for row in rows]


def delete_book(book: Book) -> None:
    with database.transaction() as connection:
        for table in (decisions, book_files):
            connection.execute(table.delete().filter_by(book_id=book.id))
        connection.execute(books.delete().filter_by(id=book.id))


def decision_table(made: list[Decision]) -> pd.DataFrame:
    rows = [(local_time(d.made_at), d.claim, str(d.status), d.note, d.file) for d in made]
    return pd.DataFrame(rows, columns=["when", "claim", "decision", "note", "file"], dtype="str")
