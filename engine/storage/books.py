"""Books of claims. A decision belongs to one, and reaches only the files that belong to it too."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
import sqlalchemy as sa

from engine.analysis.analysis import Analysis
from engine.claims.facts import ClaimFacts
from engine.core.wording import counted, unused_name
from engine.storage import database
from engine.storage.tables import book_files, books, decisions

type _Read = Callable[[sa.Executable], Sequence[sa.Row[Any]]]

_KEPT_FINGERPRINTS = 200
# Of the claims that either file could have in common with the other.
_MIN_SHARED, _MIN_SHARE = 3, 0.1
_MIN_SHARED_COLUMNS = 0.8


@dataclass(frozen=True)
class Book:
    name: str
    why: str  # it is the file's book
    id: int | None = None  # until its first decision
    n_decisions: int = 0
    first_decision: int = 0
    last_decision: int = 0

    @property
    def sentence(self) -> str:
        return (
            f'The book is "{self.name}", with {counted(self.n_decisions, "decision")}: {self.why}.'
        )


def book_names() -> list[str]:
    return [name for (name,) in database.read(sa.select(books.c.name).order_by(books.c.name))]


def book_of(analysis: Analysis, read: _Read = database.read) -> Book:
    """The one that the analyst chose, or else the first that a rule ties to the file."""
    known = {row.id: row for row in read(sa.select(books))}
    ids = {row.name: row.id for row in known.values()}
    if analysis.book is not None:
        book_id, why = ids.get(analysis.book), "you chose it"
    else:
        files = read(sa.select(book_files).order_by(book_files.c.id.desc())) if known else []
        book_id, why = _tie(analysis.facts, files, known.values())
    if book_id is None:
        return Book(analysis.book or unused_name(PurePath(analysis.claims.name).stem, ids), why)
    number, is_ours = decisions.c.number, decisions.c.book_id == book_id
    counts = (sa.func.count(), sa.func.min(number), sa.func.max(number))
    [row] = read(sa.select(*(sa.select(each).where(is_ours).scalar_subquery() for each in counts)))
    return Book(known[book_id].name, why, book_id, *(value or 0 for value in row))


def _tie(
    facts: ClaimFacts, files: Sequence[sa.Row[Any]], known: Iterable[sa.Row[Any]]
) -> tuple[int | None, str]:
    for file in files:
        if file.sha256 == facts.claims.sha256:
            return file.book_id, "its decisions were made with this very file"
    for file in files:
        if file.fingerprints and _shares_claims(facts, file.fingerprints):
            return file.book_id, f'this file shares claims with its "{file.name}"'
    for book in known:
        names = book.column_names
        if names and np.mean([name in facts.claims for name in names]) >= _MIN_SHARED_COLUMNS:
            return book.id, "this file has the columns of its claims"
    return None, "this file shares no claims with any other book"


def _shares_claims(facts: ClaimFacts, lowest: list[int]) -> bool:
    theirs = np.array(lowest, np.uint64)
    ours = facts.fingerprints[: np.searchsorted(facts.fingerprints, theirs[-1], side="right")]
    n_shared = np.isin(ours, theirs).sum()
    return bool(n_shared >= max(_MIN_SHARED, _MIN_SHARE * min(len(ours), len(theirs))))


def enter_in_book(
    connection: sa.Connection, analysis: Analysis, files: Iterable[ClaimFacts]
) -> int:
    """The id of the analysis's book, which is made if need be and from now on knows these files."""
    book = book_of(analysis, lambda query: connection.execute(query).all())
    book_id = book.id or connection.scalar(
        books.insert().values(name=book.name).returning(books.c.id)
    )
    entered = set(connection.scalars(sa.select(book_files.c.sha256).filter_by(book_id=book_id)))
    for facts in {each.claims.sha256: each for each in files}.values():
        if (claims := facts.claims).sha256 not in entered:
            lowest = facts.fingerprints[:_KEPT_FINGERPRINTS].tolist()
            row = {"name": claims.name, "sha256": claims.sha256, "fingerprints": lowest}
            connection.execute(book_files.insert().values(book_id=book_id, **row))
    assert book_id is not None
    return book_id
