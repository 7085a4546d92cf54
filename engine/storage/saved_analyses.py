"""Saved analyses: a row in the workspace's database, and a folder of files.

A save writes a new folder and then points the row at it, so one that is cut short changes nothing.
"""

import shutil
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import pyarrow as pa
import sqlalchemy as sa

from engine.analysis.analysis import Analysis
from engine.cases.fitting import Fit
from engine.core.errors import InputError
from engine.core.wording import unused_name
from engine.storage import database
from engine.storage.analysis_files import read_claims_file, read_folder, write_folder
from engine.storage.home import analyses_folder
from engine.storage.tables import analyses, discarded_folders


class Entry(NamedTuple):
    id: str
    name: str
    file: str
    saved_at: str
    n_claims: int
    folder: str


_ENTRIES = sa.select(*(analyses.c[name] for name in Entry._fields))


def saved_analyses() -> list[Entry]:
    """Newest first."""
    _recover_unlisted()
    return [
        Entry._make(row) for row in database.read(_ENTRIES.order_by(analyses.c.saved_at.desc()))
    ]


def find_entry(entry_id: str) -> Entry | None:
    return next((Entry._make(row) for row in database.read(_ENTRIES.filter_by(id=entry_id))), None)


def save_analysis(analysis: Analysis, fit: Fit | None, replacing: Entry | None = None) -> Entry:
    """An entry that has been saved again elsewhere is not replaced: this gets one of its own."""
    folder, file = uuid.uuid4().hex, analysis.claims.name
    with database.transaction() as connection:
        connection.execute(discarded_folders.insert().values(folder=folder))
    with database.transaction() as connection:
        write_folder(analyses_folder() / folder, analysis, fit)
        connection.execute(discarded_folders.delete().filter_by(folder=folder))
        entries = [Entry._make(row) for row in connection.execute(_ENTRIES)]
        old = next(
            (each for each in entries if replacing and each.folder == replacing.folder), None
        )
        name = unused_name(replacing.name if replacing else file, {each.name for each in entries})
        if old is not None:
            _discard(connection, old.id)
        entry_id, name = (old.id, old.name) if old else (uuid.uuid4().hex, name)
        entry = Entry(
            entry_id, name, file, datetime.now(UTC).isoformat(), len(analysis.claims), folder
        )
        connection.execute(analyses.insert().values(entry._asdict()))
    _remove_discarded()
    return entry


def open_analysis(entry_id: str) -> tuple[Analysis, Fit | None, Entry]:
    if (entry := find_entry(entry_id)) is None:
        raise InputError("That saved analysis has been deleted: open another, or upload the file.")
    source = f'The saved analysis "{entry.name}"'
    return *read_folder(analyses_folder() / entry.folder, source), entry


def rename_analysis(entry_id: str, name: str) -> None:
    if name := " ".join(name.split()):
        with database.transaction() as connection:
            taken = set(
                connection.scalars(sa.select(analyses.c.name).where(analyses.c.id != entry_id))
            )
            connection.execute(
                analyses.update().filter_by(id=entry_id).values(name=unused_name(name, taken))
            )


def delete_analysis(entry_id: str) -> None:
    with database.transaction() as connection:
        _discard(connection, entry_id)
    _remove_discarded()


def _discard(connection: sa.Connection, entry_id: str) -> None:
    deletion = analyses.delete().filter_by(id=entry_id).returning(analyses.c.folder)
    for folder in connection.scalars(deletion).all():
        connection.execute(discarded_folders.insert().values(folder=folder))


def _remove_discarded() -> None:
    """In a transaction of its own, so only once their being discarded is on the disk."""
    with database.transaction() as connection:
        for folder in connection.scalars(
            discarded_folders.delete().returning(discarded_folders.c.folder)
        ).all():
            with suppress(FileNotFoundError):
                shutil.rmtree(analyses_folder() / folder)


def _recover_unlisted() -> None:
    """List the analyses that were saved after the copy of the database that has been put back."""
    known = sa.union(sa.select(analyses.c.folder), sa.select(discarded_folders.c.folder))
    folders = {path.parent.name for path in analyses_folder().glob("*/analysis.json")}
    for folder in folders - {name for (name,) in database.read(known)}:
        path = analyses_folder() / folder / "claims.parquet"
        with suppress(InputError, OSError, pa.ArrowException), database.transaction() as connection:
            if folder not in connection.scalars(known).all():
                claims = read_claims_file(path, folder)
                when = datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat()
                entry = Entry(
                    folder, f"{claims.name} (recovered)", claims.name, when, len(claims), folder
                )
                connection.execute(analyses.insert().values(entry._asdict()))
