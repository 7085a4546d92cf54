"""Dates as people write them. A time is kept as the local time written; its zone is ignored."""

import datetime
from collections import ChainMap
from dataclasses import dataclass
from functools import cache
from itertools import product
from unicodedata import combining, normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
lazy from babel.dates import get_month_names

from engine.core.arrays import Array
from engine.reading.cells import LETTERS, Texts, folded, is_missing, matches, to_numpy
from engine.reading.names import suggests

# Where two languages share a word, the first has it.
_LANGUAGES = "en es fr de pt it nl sv da nb fi pl cs sk hu ro hr sl bg ru uk el tr id".split()
_PART, _GAP = rf"\d{{1,4}}|[{LETTERS}]{{3,}}", r"(?:st|nd|rd|th)?(?: de |[-/.,] ?| |\.-)"
_DATE = (
    rf"^(?:[{LETTERS}]+\.?, )?(?P<first>{_PART}){_GAP}(?P<second>{_PART}){_GAP}(?P<third>\d{{1,4}})"
    r"(?:\.| ?[rг]\.)?"
    r"(?:(?:[t :]|, )(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<seconds>\d\d)(?:[.,]\d+)?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?)? ?(?:z|[a-z]{3,4})? ?(?:[-+]\d\d(?::?\d\d)?)?)?$"
)
_YEAR_LAST = r"^([0-3]?\d)([0-3]\d)((?:19|20)\d\d)$"
_YEARS_AHEAD = 10


@dataclass(frozen=True)
class DateParts:
    """Texts split into their three parts, before the order of the parts is known."""

    numbers: Array  # (3, texts); -1 where the text is no date
    digits: Array  # (3, texts) the length of each part; 0 for a month's name
    seconds: Array  # since midnight

    def read(self, order: str, column: str) -> Array:
        """The dates, NaT where there is none. `order` applies where the text leaves it open."""
        first, second, third = self.numbers
        named = self.digits == 0
        year_first = (self.digits[0] == 4) | (
            (order == "year-first") & ~named.any(axis=0) & (self.digits[2] < 4)
        )
        month_first = named[0] | (~year_first & ~named[1] & (order == "month-first"))
        year = np.where(year_first, first, third)
        month = np.where(month_first, first, second)
        day = np.where(year_first, third, np.where(month_first, second, first))
        year_digits = np.where(year_first, self.digits[0], self.digits[2])
        short = (year_digits == 2) & (year >= 0)
        year[short] = _with_century(year[short], 0 if suggests(column, "birth") else _YEARS_AHEAD)
        valid = np.isin(year_digits, (2, 4)) & ~(named[0] & named[1]) & (self.seconds < 86_400)
        return from_parts(np.where(valid, year, -1), month, day) + self.seconds.astype("m8[s]")

    @property
    def may_be_year_first(self) -> bool:
        """In 24/01/05 to 24/12/31 the last part varies like a day and the first like a year."""
        short = (self.digits[0] == 2) & (self.digits[1] > 0) & (self.digits[2] == 2)
        first, _, third = (np.unique(part[short]) for part in self.numbers)
        return len(third) > max(5, len(first)) and bool(third.max() <= 31)


def plain_dates(texts: Texts) -> Array | None:
    """The values of a column of only blanks and ISO dates or times, or None."""
    head = texts[:100].filter(pc.not_equal(texts[:100], ""))
    if not len(head) or not matches(head, r"^\d{4}-\d\d-\d\d").all():
        return None
    try:
        dates = to_numpy(pc.if_else(pc.equal(texts, ""), None, texts).cast(pa.timestamp("s")))
    except pa.ArrowInvalid:
        return None
    # Years such as 0001 and 9999 stand for "none".
    is_real = np.nanmin(dates) >= np.datetime64("1000") and np.nanmax(dates) < np.datetime64("9999")
    return dates if is_real else None


def is_year_last(texts: Texts) -> bool:
    """Whether they are like 31012024: a day and a month, in either order, and then the year."""
    n_filled = len(texts) - is_missing(folded(texts)).sum()
    return bool(matches(texts, _YEAR_LAST).sum() > 0.9 * n_filled)


def split_dates(texts: Texts, is_packed: bool = False) -> DateParts:
    if is_packed:
        texts = pc.replace_substring_regex(texts, _YEAR_LAST, r"\1/\2/\3")
    # SAS writes 01JAN2024, and East Asia 2024年1月3日.
    spaced = pc.replace_substring_regex(folded(texts), r"^(\d\d?)([a-z]{3})(\d\d)", r"\1-\2-\3")
    spaced = pc.replace_substring_regex(spaced, r"[年년] ?(\d+)[月월] ?(\d+)[日일]", r"-\1-\2")
    parts = pc.extract_regex(spaced, _DATE)

    def field(name: str) -> Texts:
        return pc.struct_field(parts, name).fill_null("")

    def number(name: str, otherwise: int) -> Array:
        codes, spellings = pd.factorize(pd.Series(field(name), dtype="str"))
        months = _months({word for word in spellings if word and not word.isdecimal()})
        known = [int(s) if s.isdecimal() else months.get(s, otherwise) for s in spellings]
        return np.array(known, np.int64)[codes]

    names = ("first", "second", "third")
    digits = [
        to_numpy(pc.if_else(pc.utf8_is_digit(field(name)), pc.utf8_length(field(name)), 0))
        for name in names
    ]
    hour, half = number("hour", 0), field("half")
    in_halves, afternoon = to_numpy(pc.not_equal(half, "")), to_numpy(pc.equal(half, "p"))
    hour = np.where(in_halves, hour % 12 + 12 * afternoon, hour)
    seconds = 3600 * hour + 60 * number("minute", 0) + number("seconds", 0)
    return DateParts(np.array([number(name, -1) for name in names]), np.array(digits), seconds)


def _months(words: set[str]) -> dict[str, int]:
    """By the language that knows most of the words; the others fill in."""
    tables = []
    for language in _LANGUAGES if words else ():
        tables.append(table := _month_names(language))
        if words <= table.keys():
            break
    tables.sort(key=lambda table: -len(words & table.keys()))
    return dict(ChainMap(*tables))


@cache
def _month_names(language: str) -> dict[str, int]:
    """Any start of three letters or more that only one month has, with or without accents."""
    found: dict[str, set[int]] = {}
    for width, context in product(("wide", "abbreviated"), ("format", "stand-alone")):
        for month, name in get_month_names(width, context, language).items():  # type: ignore[arg-type]
            word = name.lower().rstrip(".").split()[-1]
            bare = "".join(c for c in normalize("NFD", word) if not combining(c))
            for spelling, length in product((word, bare), range(3, len(word) + 1)):
                found.setdefault(spelling[:length], set()).add(month)
    # Excel's German March.
    return {start: min(months) for start, months in found.items() if len(months) == 1} | {"mrz": 3}


def from_parts(year: Array, month: Array, day: Array) -> Array:
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    dates = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    valid = (year >= 1000) & (month >= 1) & (month <= 12) & (dates.astype("M8[M]") == months)
    return np.where(valid & (year <= 9999), dates.astype("M8[s]"), np.datetime64("NaT", "s"))


def _with_century(years: Array, years_ahead: int) -> Array:
    """Two-digit years, at most `years_ahead` in the future.

    An unbroken run of years that crosses that limit, as birth years do, goes back whole.
    """
    latest = (datetime.date.today().year + years_ahead) % 100
    present = np.unique(years)
    runs = np.split(present, np.flatnonzero(np.diff(present) > 5) + 1)
    for run in runs:
        if len(run) and run[0] <= latest < run[-1] and run[-1] - run[0] < 90:
            # A run that ends soon after the limit is one of expiry dates.
            latest = (
                run[0] - 1 if run[-1] - latest > latest - run[0] or not years_ahead else run[-1]
            )
            break
    return np.asarray(years + np.where(years > latest, 1900, 2000))
