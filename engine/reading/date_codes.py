"""Dates that are written as one number."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.core.arrays import Array
from engine.reading.dates import from_parts
from engine.reading.names import suggests

_NO_DATE = np.datetime64("NaT", "s")
_NO_DATE_CODES = (0, 9_999_999, 99_991_231, 99_999_999, 2_958_465)
_MIN_READ = 0.95
_TEN_YEARS = np.timedelta64(3_653, "D")


class DateCode(NamedTuple):
    title: str
    read: Callable[[Array], Array]  # NaT where a number is no date in this code
    is_evident: bool = True  # whether the numbers rule out the other codes


def _counted(epoch: str, seconds: float, least: float, most: float) -> Callable[[Array], Array]:
    def read(values: Array) -> Array:
        is_date = (values > least) & (values < most)
        since = np.round(np.where(is_date, values, 0) * seconds).astype("m8[s]")
        return np.where(is_date, np.datetime64(epoch, "s") + since, _NO_DATE)

    return read


def _packed(split: Callable[[Array], tuple[Array, Array, Array]]) -> Callable[[Array], Array]:
    def read(values: Array) -> Array:
        year, month, day = split(np.nan_to_num(values, nan=-1).clip(-1, 1e9).astype(np.int64))
        return from_parts(np.where((year >= 1850) & (year < 2200), year, -1), month, day)

    return read


def _ordinal(values: Array) -> Array:
    years = _packed(lambda n: (n // 1000, np.ones_like(n), np.ones_like(n)))(values)
    days = np.nan_to_num(values % 1000).astype(np.int64)
    return np.where((days >= 1) & (days <= 366), years + (days - 1).astype("m8[D]"), _NO_DATE)


DATE_CODES = {
    "yyyymmdd": DateCode(
        "year, month and day", _packed(lambda n: (n // 10_000, n // 100 % 100, n % 100))
    ),
    "cyymmdd": DateCode(
        "century, year, month and day",
        _packed(lambda n: (np.where(n > 100_000, 1900 + n // 10_000, -1), n // 100 % 100, n % 100)),
    ),
    "yyyyddd": DateCode("year and day of the year", _ordinal),
    "excel": DateCode("Excel's days", _counted("1899-12-30", 86_400, 3_654, 73_051)),
    "sas": DateCode(
        "days since 1960, as in SAS", _counted("1960-01-01", 86_400, -22_000, 51_135), False
    ),
    "unix": DateCode("seconds since 1970", _counted("1970-01-01", 1, 3e8, 4.1e9), False),
    "sas seconds": DateCode(
        "seconds since 1960, as in SAS", _counted("1960-01-01", 1, 3e8, 4.4e9), False
    ),
    "unix milliseconds": DateCode(
        "milliseconds since 1970", _counted("1970-01-01", 1e-3, -2.2e12, 4.1e12)
    ),
}


def is_no_date(values: Array) -> Array:
    return np.isin(values, _NO_DATE_CODES)


def find_date_code(values: Array, column: str, is_date: bool) -> str | None:
    """The code that reads the numbers as likely dates. If `is_date`, unlikely ones will do."""
    known = values[~np.isnan(values) & ~is_no_date(values)]
    if not len(known):
        return None
    known = known[:: 1 + len(known) // 50_000]
    today, size = np.datetime64("today", "s"), np.median(np.abs(known))
    dates = {name: code.read(known) for name, code in DATE_CODES.items()}
    shares = {name: 1 - np.isnat(each).mean() for name, each in dates.items()}
    if suggests(column, "birth"):
        # Excel counts nobody's birth so low.
        is_sas = known.min() < 3_654 and known.max() > 3_654
    else:
        # Excel's reading would put every claim before the late 1970s.
        is_sas = size > 10_000 and not (dates["sas"] > today + _TEN_YEARS).any()
    ruled_out = {
        # Six digits alone could as well start with the day.
        "cyymmdd": known.max() < 1_000_000,
        "excel": (is_sas and shares["sas"] >= _MIN_READ)
        or (size < 15_000 and not is_date and not suggests(column, "birth")),
        "sas": not is_sas,
        "unix": (dates["unix"] > today + _TEN_YEARS / 5).any(),
        "unix milliseconds": size < 1e11,
    }
    best = max((name for name in DATE_CODES if not ruled_out.get(name)), key=shares.__getitem__)
    return best if shares[best] >= _MIN_READ or (is_date and shares[best]) else None


def read_date_numbers(values: Array, column: str, earlier_code: str | None) -> Array:
    """In an earlier file's code, since a few claims may be too few to show it again."""
    values = np.where(is_no_date(values), np.nan, values)
    for code in filter(None, (earlier_code, find_date_code(values, column, is_date=True))):
        if not np.isnat(dates := DATE_CODES[code].read(values)).all():
            return dates
    return np.full(len(values), _NO_DATE)
