"""From bytes to text."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
lazy import chardet

from engine.core.errors import InputError

# With only a name or two to go on, chardet takes German for Chinese or Thai, at about 0.01.
_MIN_CONFIDENCE = 0.025


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    encoding = encoding or ("utf-8" if _is_meant_as_utf8(content) else _detect(content))
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeDecodeError as error:
        line = 1 + len(re.findall(r"\r\n?|\n", content[: error.start].decode(encoding, "replace")))
        raise InputError(
            f"Line {line:,} has a byte that is not {encoding} text: mend it, or name the file's "
            "encoding (--encoding)."
        ) from error


def _detect(content: bytes) -> str:
    found = chardet.detect(
        content,
        max_bytes=len(content),
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )
    if found["encoding"] is None:
        raise InputError("The file is not a table of text: save it as CSV or Excel.")
    return found["encoding"] if found["confidence"] >= _MIN_CONFIDENCE else "Windows-1252"


def _is_meant_as_utf8(content: bytes) -> bool:
    """One stray byte makes chardet name another encoding, which garbles every other letter."""
    if re.search(rb"[\0\x1b]", content[:1000]):
        return False
    with suppress(pa.ArrowInvalid):
        whole = [None, pa.py_buffer(np.array([0, len(content)])), pa.py_buffer(content)]
        pa.Array.from_buffers(pa.large_string(), 1, whole).validate(full=True)
        return True
    text = content.decode("utf-8", "replace")
    return len(text) - len(text.encode("ascii", "ignore")) >= 2 * text.count("\ufffd")
