"""Numbers as people write them: 1,234.50, 1.234,50, 1 234,50, $91,449, (500), 12%."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.core.arrays import Array
from engine.reading.cells import LETTERS, Texts, folded, matches, to_numpy

CURRENCY_CODES = (
    "usd|eur|gbp|chf|cad|aud|nzd|brl|mxn|ars|cop|clp|jpy|cny|inr|sek|nok|dkk|pln|czk|zar"
)
CURRENCY = rf"(?:[a-z]{{0,2}}\$|\p{{Sc}}|{CURRENCY_CODES}|euros?|kr\.?|zł|rs\.?)"
# What Excel makes of a long id.
ROUNDED_ID = r"^\s*\d([.,]\d{1,5})?E\+(1[1-9]|[23]\d)\s*$"
# No claim has such a number, and sums of their squares overflow.
_LARGEST = 1e100
_WORD = rf"[{LETTERS}]{{1,4}}\.?"
_WORD_BESIDE_DIGITS = (
    rf"^[-(]?(?:(?P<before>{_WORD})[ (-]*)?\d[^{LETTERS}]*?(?P<after>{_WORD})?\)?(?: ?[cd]r)?$"
)
_MULTIPLES = frozenset(
    "k m b t mm mn bn mio mil mln mrd tsd lakh lac cr dr db 万 億 тыс млн".split()
)
_MINUS = "-\N{MINUS SIGN}\N{EN DASH}"
_SIGNS = rf"[{_MINUS}+]? ?{CURRENCY}? ?[{_MINUS}+]? ?"
_SUFFIX = rf" ?(?:%|{CURRENCY})?[{_MINUS}]?"
_APOSTROPHES = "'\N{RIGHT SINGLE QUOTATION MARK}"


def _pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} {_APOSTROPHES}]\d{{3}})+"
    lakhs = rf"[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}" if thousands == "," else grouped
    digits = rf"(?:(?:\d+|{grouped}|{lakhs})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d{{1,3}})?"
    return rf"^(?:{_SIGNS}{digits}{_SUFFIX}|{CURRENCY}? ?\({_SIGNS}{digits}{_SUFFIX}\){_SUFFIX})$"


_PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}


def plain_numbers(texts: Texts) -> Array | None:
    """The values of a column of only blanks and numbers as a program prints them, or None."""
    try:
        texts[:100].filter(pc.not_equal(texts[:100], "")).cast(pa.float64())
        if pc.min(pc.binary_length(texts)).as_py() == 0:
            texts = pc.if_else(pc.equal(texts, ""), None, texts)
        numbers = texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    values = to_numpy(numbers)
    return None if (np.abs(values) > _LARGEST).any() else values


def units_of(texts: Texts) -> list[str]:
    """The short words that stand beside the numbers, such as "kč" or "km"; never "k" or "mio"."""
    found = pc.extract_regex(folded(texts), _WORD_BESIDE_DIGITS).drop_null()
    words = {
        word
        for side in ("before", "after")
        for word in pc.struct_field(found, side).unique().to_pylist()
    }
    return sorted(word for word in words if word and word.rstrip(".") not in _MULTIPLES)


def with_currency_sign(texts: Texts, units: list[str]) -> Texts:
    """With the sign for any currency in place of each unit, which `parse_numbers` then reads."""
    words = "|".join(map(re.escape, sorted(units, key=len, reverse=True)))
    return pc.replace_substring_regex(
        folded(texts), rf"(^|[^{LETTERS}])(?:{words})([^{LETTERS}]|$)", r"\1¤\2"
    )


def _in_plain_signs(texts: Texts) -> Texts:
    if not matches(texts, rf"[{_MINUS}—]|[cd][rb]").any():
        return texts
    for pattern, plain in (
        (rf"^(?:{CURRENCY} *-|- *{CURRENCY})$", "0"),  # Excel's accounting format
        (rf"(\d)([.,])[{_MINUS}—]{{1,2}}( ?{CURRENCY})?$", r"\1\2\3"),  # 709,- has no cents
        (r"^(.*\d.*?) ?cr\.?$|^cr\.? (\d.*)$", r"(\1\2)"),  # a credit
        (r"^(.*\d.*?) ?d[rb]\.?$|^d[rb]\.? (\d.*)$", r"\1\2"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, plain)
    return texts


def parse_numbers(texts: Texts, decimal: str) -> Array:
    """The value of each text with a "point" or "comma" as its decimal mark, else NaN."""
    texts = _in_plain_signs(folded(texts))
    readable = matches(texts, _PATTERNS[decimal])
    values = np.full(len(texts), np.nan)
    if not readable.any():
        return values
    texts = texts.filter(readable)
    # Accountants' minus signs stand before, after or around; an exponent's is its own.
    negative = matches(texts, rf"\(|(?:^|[^e])[{_MINUS}]")
    clutter = rf"{CURRENCY}|[{',' if decimal == 'point' else '.'} ()%+{_APOSTROPHES}]"
    digits = pc.utf8_trim(pc.replace_substring_regex(texts, clutter, ""), _MINUS)
    sizes = to_numpy(pc.replace_substring(digits, ",", ".").cast(pa.float64()))
    sizes = sizes / np.where(to_numpy(pc.match_substring(texts, "%")), 100, 1)
    values[readable] = np.where(sizes <= _LARGEST, np.where(negative, -sizes, sizes), np.nan)
    return values
