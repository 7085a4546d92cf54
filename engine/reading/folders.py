"""A folder of parts, as Spark, Hive and Dask write them."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from engine.core.errors import InputError
from engine.reading.claims import Claims
from engine.reading.column import Column

_PART_NAME = re.compile(r"\.(parquet|pq|([ct]sv|jsonl|ndjson)(\.gz)?)$", re.IGNORECASE)
# Such a table's log says which of its files are current.
_VERSIONED = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_BLANK_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Folder:
    """Names are relative, and in order, with 2 before 10."""

    parts: list[str]
    others: list[str]  # files of other kinds, and links to folders

    @classmethod
    def at(cls, path: Path) -> Folder:
        for log, kind in _VERSIONED.items():
            if any(path.rglob(log)):
                raise InputError(
                    f'"{path}" holds a {kind} table, whose files include old versions of claims: '
                    "export it as plain Parquet."
                )
        found = (each for each in path.rglob("*") if each.is_symlink() or not each.is_dir())
        names = sorted(
            (each.relative_to(path).as_posix() for each in found),
            key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(20), name), name),
        )
        # The writers keep their bookkeeping under such names.
        is_part = {n: _is_part(path / n) for n in names if not re.search(r"(^|/)[._]", n)}
        if not any(is_part.values()):
            raise InputError(f'"{path}" holds no .csv or .parquet file: check the path.')
        return cls([n for n in is_part if is_part[n]], [n for n in is_part if not is_part[n]])


def _is_part(path: Path) -> bool:
    """Hive gives its Parquet files no extension."""
    if _PART_NAME.search(path.name):
        return True
    try:
        with path.open("rb") as stream:
            return stream.read(4) == b"PAR1"
    except OSError:
        return False


def with_partitions(cells: Claims) -> Claims:
    """With a column for each folder such as year=2024 in the part's name."""
    columns = dict(cells.columns)
    for key, value in re.findall(r"([^/=]+)=([^/]*)/", cells.name):
        if (name := unquote(key)) not in cells:
            cell = pa.scalar("" if value == _BLANK_PARTITION else unquote(value))
            columns[name] = Column.unread(name, pa.chunked_array([pa.repeat(cell, len(cells))]))
    typed = cells.machine_numbers | (columns.keys() - cells.columns.keys())
    return replace(cells, columns=columns, machine_numbers=typed)
