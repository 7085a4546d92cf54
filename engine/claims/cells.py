"""Tidying the text of cells, a whole column at a time."""

import pyarrow as pa
import pyarrow.compute as pc

from engine.kernels.tiles import Array

type Texts = pa.Array | pa.ChunkedArray

# Among numbers and dates. Among categories "None" and "NA" (Namibia) are real values.
MISSING_VALUES = frozenset(
    {"", "?", "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "na", "n/a", "n.a.", "#n/a", "nan"}
    | {"nat", "null", "none", "\\n", "<na>", "unknown", "missing"}
    | {"9999-12-31", "31/12/9999", "12/31/9999", "31.12.9999", "0000-00-00"}
)
MISSING_CATEGORIES = frozenset({"", "?", "#n/a", "\\n", "<na>"})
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
