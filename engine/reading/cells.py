"""Tidying the text of cells, a whole column at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Array

type Texts = pa.Array | pa.ChunkedArray

# Among numbers and dates. Among categories "None" and "NA" (Namibia) are real values.
MISSING_VALUES = frozenset(
    {"", "?", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "na", "n/a", "n.a.", "#n/a", "nan"}
    | {"nat", "null", "none", "\\n", "<na>", "unknown", "missing"}
)
MISSING_CATEGORIES = frozenset({"", "?", "#n/a", "\\n", "<na>"})
# Among codes, where no value is a word.
_MISSING_CODES = frozenset({"na", "n/a", "n.a.", "nan", ".", "-"})
# In any language: #NULL!, #DIV/0!, #¡VALOR!, #NV, LibreOffice's Err:502 and a narrow column's ####.
SPREADSHEET_ERROR = r"^(#[^ #]{3,16}[!?]|#(n[./]?[advb]\.?|н/д)|#{3,}|err:\d{3})$"
# The first and last days that a database has stand for "none".
_NO_DATE = r"^(9999\D12\D31|(31\D12|12\D31)\D9999|000[01]\D0[01]\D0[01]|0?1\D0?1\D0001)(\D|$)"
# Nearly `\pL`, for folded text. That takes RE2 milliseconds to compile, on every call.
LETTERS = r"a-z\x{C0}-\x{1FFF}\x{3040}-\x{D7AF}"
_PADDING = " \t\r\n\0\N{NO-BREAK SPACE}\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}"


def trimmed(texts: Texts) -> Texts:
    return pc.utf8_trim(texts, _PADDING)


def folded(texts: Texts) -> Texts:
    """Lower case, without padding, and with one spelling for each accent, digit and space."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")
    return pc.utf8_lower(trimmed(texts))


def to_numpy(values: Texts) -> Array:
    return values.to_numpy(zero_copy_only=False)


def among(texts: Texts, words: frozenset[str]) -> Array:
    return to_numpy(pc.is_in(texts, pa.array(sorted(words))))


def matches(texts: Texts, pattern: str) -> Array:
    return to_numpy(pc.match_substring_regex(texts, pattern))


def is_missing(keys: Texts) -> Array:
    """Among the folded texts of numbers, dates, ids or labels."""
    return np.asarray(
        among(keys, MISSING_VALUES) | matches(keys, f"{SPREADSHEET_ERROR}|{_NO_DATE}")
    )


def is_placeholder(keys: Texts, among_codes: bool) -> Array:
    """Among the folded names of categories: what a program writes where it has no value."""
    words = _MISSING_CODES | {"null"} if among_codes else frozenset({"null"})
    return np.asarray(among(keys, words) | matches(keys, SPREADSHEET_ERROR))
