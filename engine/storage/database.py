"""The workspace's folder and its SQLite file."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_data_path

from engine.core.errors import InputError
from engine.storage.documents import newer

# Of the tables. The files beside them have versions of their own.
_VERSION = 1
_APPLICATION = int.from_bytes(b"Clms")
# Saving a million claims holds the lock for some seconds.
_PATIENCE_SECONDS = 120
_TABLES = (
    """CREATE TABLE analyses (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, saved_at TEXT NOT NULL, n_claims INTEGER NOT NULL,
        folder TEXT NOT NULL
    )""",
    # Rows are only ever added: a claim's latest one stands, and the rest are its history.
    """CREATE TABLE decisions (
        number INTEGER PRIMARY KEY, status TEXT NOT NULL, note TEXT NOT NULL, made_at TEXT NOT NULL,
        id_key TEXT, row_key TEXT NOT NULL, claim TEXT NOT NULL, file TEXT NOT NULL,
        label TEXT NOT NULL, is_id_reused INTEGER NOT NULL, cells TEXT NOT NULL
    )""",
)


def home() -> Path:
    named = os.environ.get("CLAIMSCOPE_HOME")
    return Path(named).expanduser() if named else user_data_path("claimscope", appauthor=False)


def analyses_folder() -> Path:
    return home() / "analyses"


def _path() -> Path:
    return home() / "workspace.sqlite"


def _is_there() -> bool:
    """`Path.exists` would also say no for a folder that cannot be read."""
    try:
        _path().stat()
    except FileNotFoundError:
        return False
    return True


def read(query: str, *values: object) -> list[tuple[object, ...]]:
    """No rows while nothing has been stored. Reading creates nothing."""
    with _explained():
        if not _is_there():
            _check_nothing_saved()
            return []
        with closing(_connect()) as database:
            database.execute("BEGIN")
            return database.execute(query, values).fetchall() if _is_set_up(database) else []


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """The only writer until it ends. All of it is stored, or none."""
    with _explained():
        if not _is_there():
            _check_nothing_saved()
            home().mkdir(0o700, parents=True, exist_ok=True)
            _path().touch(0o600)
        with closing(_connect()) as database:
            database.execute("BEGIN IMMEDIATE")
            if not _is_set_up(database):
                for statement in _TABLES:
                    database.execute(statement)
                database.execute(f"PRAGMA application_id = {_APPLICATION}")
                database.execute(f"PRAGMA user_version = {_VERSION}")
                database.execute("COMMIT")
                database.execute("BEGIN IMMEDIATE")
            if database.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise _damaged()
            yield database
            database.execute("COMMIT")


def _connect() -> sqlite3.Connection:
    database = sqlite3.connect(_path(), timeout=_PATIENCE_SECONDS, isolation_level=None)
    database.execute("PRAGMA secure_delete = ON")
    return database


def _is_set_up(database: sqlite3.Connection) -> bool:
    application, version, pages = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("application_id", "user_version", "schema_version")
    )
    if (application, version, pages) == (0, 0, 0):
        _check_nothing_saved()
        return False
    if application != _APPLICATION:
        raise _damaged()
    if version > _VERSION:
        raise newer(f'The workspace "{_path()}"')
    return True


def _check_nothing_saved() -> None:
    """Saved files without their index are a loss to report, not a fresh start."""
    if any(analyses_folder().glob("*/claims.parquet")):
        raise _damaged()


def _damaged() -> InputError:
    return InputError(
        f'The workspace "{_path()}" is damaged, and was left as it is: restore a copy, or set '
        "CLAIMSCOPE_HOME to another folder."
    )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise InputError(
            f'Cannot use the workspace in "{home()}" ({getattr(error, "strerror", error)}): check '
            "its permissions and free space, or set CLAIMSCOPE_HOME to another folder."
        ) from error
    except sqlite3.DatabaseError as error:
        raise _damaged() from error
