"""Figures of features and clusters."""

from typing import Any

import pandas as pd

from pages.components.charts import FRAUD, GENUINE, MUTED, Figure, axis, cluster_colour, figure

MOST_BARS = 60


def _rule(text: str, position: str, **place: float) -> dict[str, Any]:
    """A dashed line across a chart."""
    label = {"formatter": text, "position": position, "color": FRAUD, "rotate": 0}
    style = {"color": FRAUD, "width": 1.5, "type": "dashed"}
    return {
        "silent": True,
        "symbol": "none",
        "precision": 4,
        "data": [place],
        "label": label,
        "lineStyle": style,
    }


def feature_bars(values: pd.Series, title: str, kept: int, partition: int | None = None) -> Figure:
    """Features from the top down. Those past `kept` fade, and a line marks the partition."""
    values = values.head(MOST_BARS)
    leading = len(values) if partition is None else partition
    bars = [
        {
            "value": value,
            "itemStyle": {
                "color": GENUINE if place < leading else MUTED,
                "opacity": 1 if place < kept else 0.25,
            },
        }
        for place, value in enumerate(values.fillna(1))
    ]
    series: list[dict[str, Any]] = [{"type": "bar", "data": bars}]
    if partition is not None and partition <= len(values):
        cut = _rule(f"Partition {partition}", "insideEndBottom", yAxis=partition)
        series.append({"type": "line", "yAxisIndex": 1, "data": [], "markLine": cut})
    names = {"width": 230, "overflow": "truncate", "interval": 0}
    return figure(
        series,
        70 + 22 * max(len(values), 6),
        grid={"right": 16},
        tooltip={"valueFormatter": "%.3f", "show": bool(values.notna().any())},
        xAxis=axis("value", title, position="top", splitNumber=4, show=bool(values.notna().any())),
        yAxis=[
            axis("category", data=list(values.index), inverse=True, axisLabel=names),
            axis("value", show=False, inverse=True, min=0, max=len(values)),
        ],
    )


def cluster_bars(summary: pd.DataFrame, base_rate: float | None, small_share: float) -> Figure:
    """Each cluster's held-out rate with its interval, or without labels its share of the claims."""
    heights = summary["share" if base_rate is None else "fraud_rate"].fillna(0)
    bars = [
        {"value": height, "itemStyle": {"color": cluster_colour(n - 1)}}
        for n, height in heights.items()
    ]
    level, note, title = small_share, "Small below this line", "Share of claims"
    intervals = []
    if base_rate is not None:
        level, note, title = base_rate, f"Base rate {base_rate:.1%}", "Held-out rate"
        intervals = [
            {
                "type": "line",
                "data": [[place, row.rate_low], [place, row.rate_high]],
                "color": MUTED,
            }
            | {"symbol": "rect", "symbolSize": [10, 2], "showSymbol": True, "silent": True, "z": 5}
            for place, row in enumerate(summary.itertuples())
            if row.held_out_claims
        ]
    names = [f"⚑ {n}" if flagged else str(n) for n, flagged in summary["flagged"].items()]
    return figure(
        [
            {"type": "bar", "data": bars, "markLine": _rule(note, "insideEndTop", yAxis=level)},
            *intervals,
        ],
        240,
        tooltip={"valueFormatter": "percent"},
        xAxis=axis("category", "Cluster (⚑ flagged)", data=names, axisLabel={"interval": 0}),
        yAxis=axis("value", title, axisLabel={"formatter": "percent"}, nameGap=42, splitNumber=4),
    )
