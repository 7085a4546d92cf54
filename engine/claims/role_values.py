"""What a column's values say about its role, where its name says nothing or misleads."""

from collections.abc import Callable

lazy import zipcodes

from engine.claims.hints import suggests
from engine.reading.cells import folded, matches
from engine.reading.column import Column
from engine.reading.numbers import CURRENCY

_SAMPLE = 200
# So many different values, nearly all real, are no accident: two five-digit numbers in five are
# ZIPs.
_MIN_ZIPS, _MIN_STATES, _MIN_REAL = 12, 5, 0.95
_LARGEST_COUNT = 100


def could_be_money(column: Column) -> bool:
    if suggests(column.name, "share") or suggests(column.name, "count"):
        return False
    values = column.values.head(50 * _SAMPLE).dropna()
    return bool((values % 1 > 0).any() or values.abs().max() >= _LARGEST_COUNT or values.empty)


def _has_currency(column: Column) -> bool:
    return bool(matches(folded(column.written[:_SAMPLE]), CURRENCY).mean() > 0.5)


def _are_real(column: Column, pattern: str, fewest: int, is_real: Callable[[str], object]) -> bool:
    texts = column.written[:_SAMPLE].unique()
    fitting = texts.filter(matches(texts, pattern)).to_pylist()
    if len(fitting) < max(fewest, _MIN_REAL * (len(texts) - 1)):
        return False
    return sum(bool(is_real(text)) for text in fitting) >= _MIN_REAL * len(fitting)


def _are_zips(column: Column) -> bool:
    is_other = any(suggests(column.name, hint) for hint in ("amount", "identifier"))
    return not is_other and _are_real(
        column, r"^\d{5}(-\d{4})?$", _MIN_ZIPS, lambda code: zipcodes.is_real(code[:5])
    )


def _are_states(column: Column) -> bool:
    return _are_real(
        column, r"^[A-Z]{2}$", _MIN_STATES, lambda code: zipcodes.filter_by(state=code)
    )


SHOWN_BY_VALUES = {"amount": _has_currency, "zip": _are_zips, "state": _are_states}
