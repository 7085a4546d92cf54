"""A file's own columns as written, followed by the columns that a result adds."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from engine.core.arrays import Array
from engine.export.tables import Export
from engine.reading.claims import Claims
from engine.reading.layout import unique_names
from engine.reading.options import Kind


def added_names(claims: Claims, names: Iterable[str]) -> list[str]:
    """With a suffix where the file has a column of that name."""
    return unique_names([*claims.columns, *names])[len(claims.columns) :]


def with_added(claims: Claims, added: Mapping[str, Any], rows: Array | None = None) -> pd.DataFrame:
    """Indexed by row of the file. `added` has a value for each of `rows`, by default all."""
    table = claims.cells(rows)
    columns = dict(zip(added_names(claims, added), added.values(), strict=True))
    return pd.concat([table, pd.DataFrame(columns, table.index)], axis=1)


def export_claims(
    claims: Claims, table: pd.DataFrame, more_sheets: Mapping[str, pd.DataFrame] | None = None
) -> Export:
    """`table` comes from `with_added`."""
    numbers = {n: c.values.to_numpy() for n, c in claims.columns.items() if c.kind == Kind.NUMBER}
    return Export(table, numbers=numbers, more_sheets=more_sheets or {})
