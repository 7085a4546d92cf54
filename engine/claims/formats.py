"""From a file's bytes to a grid. The content decides the format, never the file's name."""

import gzip
import io
import zipfile
import zlib
from pathlib import PurePosixPath

from engine.claims.delimited import read_delimited
from engine.claims.grid import Grid
from engine.claims.options import MAX_UNPACKED_BYTES, ReadOptions
from engine.claims.parquet import read_parquet
from engine.claims.workbook import read_workbook
from engine.errors import InputError

_GZIP, _ZIP, _OLD_EXCEL, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
_BYTES_PER_READ = 64 * 1024**2
_DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError, RuntimeError)


def read_grid(content: bytes, options: ReadOptions) -> Grid:
    try:
        content = _unpack(content)
        is_workbook = content.startswith(_OLD_EXCEL) or _is_zipped_workbook(content)
    except _DAMAGE as error:
        raise InputError(
            "The compressed file is damaged, cut short or locked with a password: "
            "unpack it yourself, or export it again."
        ) from error
    if is_workbook:
        return read_workbook(content, options.sheet)
    if content.startswith((_GZIP, _ZIP)):
        raise InputError("The file is an archive inside an archive: unpack it first.")
    if content.startswith(_PARQUET) and b"\0" in content[:1024]:
        return read_parquet(content)
    return read_delimited(content, options.delimiter)


def _unpack(content: bytes) -> bytes:
    if content.startswith(_GZIP):
        parts: list[bytes] = []
        with gzip.open(io.BytesIO(content)) as stream:
            while part := stream.read(_BYTES_PER_READ):
                parts.append(part)
                _check_unpacked(sum(map(len, parts)))
        return b"".join(parts)
    if not content.startswith(_ZIP) or _is_zipped_workbook(content):
        return content
    archive = zipfile.ZipFile(io.BytesIO(content))
    # macOS adds hidden companions to every archive it makes.
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        raise InputError(f"The zip holds {len(members)} files: zip only the claims file.")
    return archive.read(members[0])


def _is_zipped_workbook(content: bytes) -> bool:
    if not content.startswith(_ZIP):
        return False
    archive = zipfile.ZipFile(io.BytesIO(content))
    _check_unpacked(sum(member.file_size for member in archive.infolist()))
    return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


def _check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to over {MAX_UNPACKED_BYTES / 1024**3:g} GB, the limit: "
            "split it into parts."
        )
