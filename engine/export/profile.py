"""A summary of each column, for the Claims page and for `inspect`."""

from typing import Any

import pandas as pd

from engine.analysis.analysis import Analysis
from engine.features.levels import show_number
from engine.reading.column import Column

_EXAMPLES = 4


def file_profile(analysis: Analysis) -> dict[str, Any]:
    """Plain values, ready for JSON."""
    claims = analysis.claims
    columns = []
    for name, column in claims.columns.items():
        low, high = column.bounds or (None, None)
        exclusion = analysis.facts.exclusions.get(name)
        columns.append(
            {
                "name": name,
                "kind": str(column.kind),
                "missing": column.missing,
                "unreadable": len(column.unreadable),
                "min": low,
                "max": high,
                "excluded": exclusion and exclusion.reason,
            }
        )
    return {
        "rows": len(claims),
        "columns": columns,
        "header_line": claims.header_line,
        "rows_not_read": {reason: lines.tolist() for reason, lines in claims.set_aside.items()},
        "roles": vars(analysis.roles)
        | {"positive": analysis.outcome and analysis.outcome.fraud_value},
        "checks": [str(finding) for finding in analysis.facts.findings],
    }


def column_table(analysis: Analysis) -> pd.DataFrame:
    claims = analysis.claims
    rows = [
        {
            "name": name,
            "kind": str(column.kind),
            "missing": column.missing / len(claims),
            "distinct": column.distinct,
            "histogram": column.histogram,
            "values": _values(column),
        }
        for name, column in claims.columns.items()
    ]
    return pd.DataFrame(rows, index=list(claims.columns))


def _values(column: Column) -> str:
    if column.bounds is not None:
        return " to ".join(
            end if isinstance(end, str) else show_number(end) for end in column.bounds
        )
    commonest = column.values.head(10_000).value_counts().index[:_EXAMPLES]
    return ", ".join(str(value)[:60] for value in commonest) + (
        ", …" if column.distinct > _EXAMPLES else ""
    )
