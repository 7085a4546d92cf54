"""Columns that identify a person, by their name or by their values."""

import pyarrow as pa

from engine.claims.hints import suggests
from engine.reading.cells import folded, matches
from engine.reading.column import Column
from engine.reading.distinct import FEW_VALUES
from engine.reading.options import Kind

_NAME = "a person's name"
_STREETS = "st|street|ave|avenue|rd|road|dr|drive|ln|lane|blvd|way|ct|court|pl|place|close|terrace"
_PATTERNS = {
    "contact details": r"^\S+@\S+\.\pL+$|^\+\d[\d ().-]{7,}$"
    r"|^\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}$|^0\d{1,4}([ .-]\d{2,8}){2,4}$",
    "an address": rf"^\d+\pL?,? .*\b({_STREETS})\b"
    r"|^(\d+,? )?(rue|calle|rua|avenida) |stra(ß|ss)e \d",
    "an account or a document": r"^[a-z]{2}\d\d( ?[a-z\d]{4}){3,7}( ?[a-z\d]{1,3})?$",
}
_WORDS_ONLY = r"^\pL[\pL\pM'’.-]*(,? \pL[\pL\pM'’.-]*){0,4}$"
# Enough of the commonest names that any list of people has some, and no list of things has many.
_COMMON_NAMES = """
    james john robert michael william david richard joseph thomas charles daniel matthew mark paul
    steven andrew kevin brian george peter mary patricia jennifer linda elizabeth barbara susan
    jessica sarah karen lisa nancy emily emma laura anna ana maria marie jose josé juan carlos luis
    antonio joão pedro jean pierre hans mohammed muhammad ahmed ali wei priya smith johnson williams
    brown jones garcia miller davis rodriguez martinez hernandez lopez gonzalez wilson anderson
    taylor moore martin lee silva santos müller schmidt wang li zhang chen kim nguyen patel singh
""".split()
_HAS_COMMON_NAME = rf"(^| )({'|'.join(_COMMON_NAMES)})(,| |$)"
_SAMPLE = 2_000
_SHORTEST_NUMBER = 100_000


def personal_detail(column: Column) -> str | None:
    """What a column records of a person, such as "an address", if it does."""
    if column.kind == Kind.DATE:
        return None
    named = next((what for what in (_NAME, *_PATTERNS) if suggests(column.name, what)), None)
    if column.kind == Kind.NUMBER:
        return named if named and column.values.median() >= _SHORTEST_NUMBER else None
    values = folded(pa.array(column.values.head(_SAMPLE).dropna().unique().tolist(), pa.string()))
    # With two values, the column only says whether there is a phone.
    if len(values) <= 2 and not matches(values, "@").any():
        return None
    shown = (what for what, pattern in _PATTERNS.items() if _mostly(values, pattern))
    return named or next(shown, None) or (_NAME if _are_names(column.name, values) else None)


def _mostly(values: pa.Array, pattern: str) -> bool:
    return bool(matches(values, pattern).mean() >= 0.7)


def _are_names(column: str, values: pa.Array) -> bool:
    if not _mostly(values, _WORDS_ONLY):
        return False
    if suggests(column, "person") and len(values) > FEW_VALUES:
        return True
    n_common = matches(values, _HAS_COMMON_NAME).sum()
    return bool(n_common >= max(3, 0.1 * len(values)))
