"""Connections to the workspace's database. All that is particular to SQLite is here."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa
lazy from alembic import command
lazy from alembic.config import Config

from engine.storage import home
from engine.storage.documents import newer
from engine.storage.tables import REVISION

_APPLICATION = int.from_bytes(b"Clms")
# Saving a million claims holds the lock for some seconds.
_PATIENCE_SECONDS = 120
# By path: the file as it was when this process last knew it to be sound and up to date.
_sound: dict[Path, tuple[int, int, int]] = {}
_upgrading = threading.Lock()


def read(query: sa.Executable) -> Sequence[sa.Row[Any]]:
    """No rows while nothing has been stored. Reading creates nothing."""
    if not home.is_in_use():
        return []
    with _connection(writes=False) as connection:
        return connection.execute(query).all()


@contextmanager
def transaction() -> Iterator[sa.Connection]:
    """The only writer until it ends. All of it is on the disk then, or none."""
    if not home.is_in_use():
        with home.explained():
            home.home().mkdir(0o700, parents=True, exist_ok=True)
            home.database_path().touch(0o600)
    with _connection(writes=True) as connection:
        yield connection


@contextmanager
def _connection(writes: bool) -> Iterator[sa.Connection]:
    path = home.database_path()
    try:
        with home.explained():
            if _sound.get(path) != _state_of(path):
                _check_and_upgrade(path)
            with _engine(path).execution_options(writes=writes).begin() as connection:
                yield connection
            if writes:
                _sound[path] = _state_of(path)
    except sa.exc.OperationalError as error:
        raise home.unusable(error.orig) from error
    except (sa.exc.DatabaseError, sqlite3.DatabaseError, json.JSONDecodeError) as error:
        raise home.damaged() from error


def _state_of(path: Path) -> tuple[int, int, int]:
    found = path.stat()
    return found.st_ino, found.st_size, found.st_mtime_ns


def _check_and_upgrade(path: Path) -> None:
    """A damaged page can read as fewer rows, so a file that changed behind our back is checked."""
    with _engine(path).begin() as connection:
        version, state = _version(connection), _state_of(path)
        if connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() != "ok":
            raise home.damaged()
    if version < int(REVISION):
        # Alembic keeps its context in a module.
        with _upgrading, _engine(path).execution_options(writes=True).begin() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", f"{__package__}:migrations")
            command.upgrade(config, REVISION)
            # Version 1 reads these, and so knows to leave a later workspace alone.
            connection.exec_driver_sql(f"PRAGMA application_id = {_APPLICATION}")
            connection.exec_driver_sql(f"PRAGMA user_version = {REVISION}")
        state = _state_of(path)
    if not home.marker_path().exists():
        home.marker_path().touch(0o600)
    _sound[path] = state


def _version(connection: sa.Connection) -> int:
    application, version, n_changes = (
        connection.exec_driver_sql(f"PRAGMA {name}").scalar_one()
        for name in ("application_id", "user_version", "schema_version")
    )
    if application != _APPLICATION and (application, version, n_changes) != (0, 0, 0):
        raise home.damaged()
    if version > int(REVISION):
        raise newer(f'The workspace "{home.database_path()}"')
    return int(version)


@lru_cache(maxsize=1)
def _engine(path: Path) -> sa.Engine:
    # No pool: a connection that stayed open would not notice a restored copy.
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        poolclass=sa.NullPool,
        connect_args={"timeout": _PATIENCE_SECONDS, "isolation_level": None},
    )

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # EXTRA also syncs the folder, without which a power cut can undo a commit.
        for setting in ("synchronous = EXTRA", "secure_delete = ON", "foreign_keys = ON"):
            connection.exec_driver_sql(f"PRAGMA {setting}")
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
