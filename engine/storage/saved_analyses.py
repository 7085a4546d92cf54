"""Saved analyses: a row in the workspace's database, and a folder of Parquet and JSON files.

A save writes a new folder and then points the row at it, so one that is cut short changes nothing.
"""

import os
import shutil
import uuid
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import Settings
from engine.cases.fitting import Fit
from engine.core.errors import InputError
from engine.reading.claims import Claims
from engine.reading.column import Column
from engine.reading.reader import type_columns
from engine.storage import database
from engine.storage.documents import from_json, to_json, version_of

# No column of claims has an empty name.
_LINES, _FACTS = "", b"claimscope"
_ENTRIES = "SELECT id, name, saved_at, n_claims FROM analyses"


class Entry(NamedTuple):
    id: str
    name: str
    saved_at: str
    n_claims: int


@dataclass(frozen=True, eq=False)
class _Work:
    settings: Settings
    fit: Fit | None
    has_new_claims: bool


def saved_analyses() -> list[Entry]:
    """Newest first."""
    rows: list[Any] = database.read(f"{_ENTRIES} ORDER BY saved_at DESC")
    return [Entry(*row) for row in rows]


def save_analysis(analysis: Analysis, fit: Fit | None, replacing: Entry | None = None) -> Entry:
    """An entry that has been saved again elsewhere is not replaced: this gets one of its own."""
    settings = Settings(**{field.name: getattr(analysis, field.name) for field in fields(Settings)})
    work = to_json("analysis", _Work(settings, fit, analysis.new_claims is not None))
    with database.transaction() as store:
        is_current = replacing is not None and replacing in store.execute(_ENTRIES).fetchall()
        entry = Entry(
            replacing.id if replacing and is_current else uuid.uuid4().hex,
            analysis.claims.name,
            datetime.now(UTC).isoformat(),
            len(analysis.claims),
        )
        database.analyses_folder().mkdir(0o700, exist_ok=True)
        (folder := database.analyses_folder() / uuid.uuid4().hex).mkdir(0o700)
        for file, claims in (("claims", analysis.claims), ("new_claims", analysis.new_claims)):
            if claims is not None:
                _store(folder / f"{file}.parquet", _to_parquet(claims))
        _store(folder / "analysis.json", work)
        for directory in (folder, folder.parent):
            _flush(directory)
        store.execute(
            "INSERT OR REPLACE INTO analyses VALUES (?, ?, ?, ?, ?)", (*entry, folder.name)
        )
    _remove_unlisted()
    return entry


def open_analysis(entry_id: str) -> tuple[Analysis, Fit | None, Entry]:
    rows: list[Any] = database.read("SELECT * FROM analyses WHERE id = ?", entry_id)
    if not rows:
        raise InputError("That saved analysis has been deleted: open another, or upload the file.")
    entry, folder = Entry(*rows[0][:-1]), database.analyses_folder() / rows[0][-1]
    source = f'The saved analysis "{entry.name}"'
    try:
        document = (folder / "analysis.json").read_bytes()
        work = from_json("analysis", _Work, document, source)
        claims = type_columns(_from_parquet(folder / "claims.parquet", source))
        new = _from_parquet(folder / "new_claims.parquet", source) if work.has_new_claims else None
    except (OSError, pa.ArrowException, UnicodeError) as error:
        raise InputError(
            f"{source} has a damaged or missing file, and was left as it is: restore a copy of "
            f'"{folder}", or upload the claims again.'
        ) from error
    analysis = Analysis(claims=claims, new_claims=new, **vars(work.settings))
    return _from_version_1(analysis) if version_of(document) == 1 else analysis, work.fit, entry


def _from_version_1(analysis: Analysis) -> Analysis:
    """It pooled nothing, took the rarer of two values for fraud, and knew clusters by number."""
    analysis = replace(analysis, pools_rare_values=False)
    if (outcome := analysis.outcome) and analysis.n_classes == 2 and outcome.positive is None:
        analysis = replace(analysis, roles=replace(analysis.roles, positive=outcome.classes[1]))
    rule, mapped = analysis.flag_rule, map(int, analysis.map_settings.clusters)
    overrides = tuple((analysis.cluster_keys[int(number)], on) for number, on in rule.overrides)
    return analysis.changed(flag_rule=replace(rule, overrides=overrides)).with_mapped_clusters(
        mapped
    )


def delete_analysis(entry_id: str) -> None:
    with database.transaction() as store:
        store.execute("DELETE FROM analyses WHERE id = ?", (entry_id,))
    _remove_unlisted()


def _remove_unlisted() -> None:
    """The folders of analyses that were deleted, saved again, or never finished."""
    with database.transaction() as store:
        listed = {name for (name,) in store.execute("SELECT folder FROM analyses")}
        for folder in database.analyses_folder().glob("[0-9a-f]" * 32):
            if folder.name not in listed:
                shutil.rmtree(folder)


def _store(path: Path, content: bytes | pa.Buffer) -> None:
    path.touch(0o600)
    with path.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _flush(directory: Path) -> None:
    """So that its entries outlast a power cut. Windows cannot open a folder, and has no need to."""
    if os.name == "posix":
        descriptor = os.open(directory, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)


def _to_parquet(claims: Claims) -> pa.Buffer:
    """The cells as written and their lines, with how the file was read in the metadata."""
    cells = {name: column.written for name, column in claims.columns.items()}
    facts = to_json("claims", replace(claims, columns={}, lines=np.empty(0, np.int64)))
    stream = pa.BufferOutputStream()
    table = pa.table(cells | {_LINES: claims.lines}, metadata={_FACTS: facts})
    pyarrow.parquet.write_table(table, stream, write_page_checksum=True)
    return stream.getvalue()


def _from_parquet(path: Path, source: str) -> Claims:
    with pyarrow.parquet.ParquetFile(path, page_checksum_verification=True) as file:
        table = file.read()
    facts = from_json("claims", Claims, (table.schema.metadata or {}).get(_FACTS, b""), source)
    columns = {name: Column.unread(name, table[name]) for name in table.column_names[:-1]}
    return replace(facts, columns=columns, lines=table.columns[-1].to_numpy())
