"""From a file's bytes to a grid. The content decides the format, never the file's name."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from compression import zstd
from dataclasses import replace
from pathlib import PurePosixPath

from engine.core.errors import InputError, NoClaimsError
from engine.reading.decoding import decode
from engine.reading.delimited import find_dialect, read_delimited
from engine.reading.fixed_width import find_cuts, read_fixed_width
from engine.reading.grid import Grid
from engine.reading.options import DELIMITERS, ReadOptions, check_unpacked
from engine.reading.records import NO_JSON, read_json
from engine.reading.typed_tables import STATISTICAL_FORMATS, read_parquet, read_statistical
lazy from engine.reading.html_tables import read_html
lazy from engine.reading.workbook import read_workbook

_ZIP, _OLD_EXCEL, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_COMPRESSIONS = {b"\x1f\x8b": gzip, b"BZh9": bz2, b"\xfd7zXZ": lzma, b"\x28\xb5\x2f\xfd": zstd}
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
_BYTES_PER_READ = 64 * 1024**2
_DAMAGE = (
    *(OSError, EOFError, NotImplementedError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, zstd.ZstdError),
)
_MAIL_HEADER = re.compile(r"^(From|To|Subject|Date|Sent|Received|MIME-Version): ", re.MULTILINE)
_JSON = re.compile(rf"(?:{NO_JSON})*(?:[\[\s]*\{{\s*[\"}}]|\[\s*\]\s*$)")
_HEAD_CHARACTERS = 5_000


def read_grid(content: bytes, options: ReadOptions) -> Grid:
    try:
        content = _unpack(content)
        if content.startswith(_OLD_EXCEL) or _is_zipped_workbook(content):
            return read_workbook(content, options.sheet)
    except _DAMAGE as error:
        raise InputError(
            "The compressed file is damaged, cut short or locked with a password: "
            "unpack it yourself, or export it again."
        ) from error
    if content.startswith((_ZIP, *_COMPRESSIONS)):
        raise InputError("The file is an archive inside an archive: unpack it first.")
    if content.startswith(_PARQUET) and b"\0" in content[:1024]:
        return read_parquet(content)
    for name, start in STATISTICAL_FORMATS.items():
        if start.match(content):
            return read_statistical(content, name, options.encoding)
    return _read_text(content, options)


def _read_text(content: bytes, options: ReadOptions) -> Grid:
    if content.startswith(b"%PDF"):
        raise InputError("The file is a PDF: ask for the claims as CSV or Excel.")
    text, encoding = decode(content, options.encoding)
    head, shown = text[:_HEAD_CHARACTERS].lstrip(), None if text.isascii() else encoding
    if not text or text.isspace():
        raise NoClaimsError("The file is empty: export the claims again.")
    if _JSON.match(head):
        return replace(read_json(text), encoding=shown)
    if head.startswith("<") and re.search(r"(?i)<(!doctype html|html|tr|meta|body|style)\b", head):
        return replace(read_html(text), encoding=shown)
    if head.startswith("<?xml"):
        raise InputError("The file is XML: open it in Excel and save it as XLSX or CSV.")
    if len(_MAIL_HEADER.findall(re.split(r"\n\s*\n", head)[0])) >= 3:
        raise InputError("The file is an e-mail: save its attachment, and open that.")
    if options.delimiter is None and (cuts := find_cuts(text)):
        return replace(read_fixed_width(text, cuts), encoding=shown)
    dialect, escapes_quotes = find_dialect(text, DELIMITERS.get(options.delimiter or ""))
    # Encoding it again, or cutting off its byte-order mark, would copy a large file for nothing.
    utf8 = content if encoding == "utf-8" else text.encode(errors="replace")
    del text
    return replace(read_delimited(utf8, dialect, escapes_quotes), encoding=shown)


def _unpack(content: bytes) -> bytes:
    for start, compression in _COMPRESSIONS.items():
        if content.startswith(start):
            with compression.open(io.BytesIO(content)) as stream:
                parts: list[bytes] = []
                while part := stream.read(_BYTES_PER_READ):
                    parts.append(part)
                    check_unpacked(sum(map(len, parts)), len(content))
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
    check_unpacked(sum(member.file_size for member in archive.infolist()), len(content))
    return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())
