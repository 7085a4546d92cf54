"""Figures of features and clusters."""

import pandas as pd

from pages.shared import charts
from pages.shared.charts import FRAUD, GENUINE, MUTED, Figure, axis, cluster_colour, figure

MAX_BARS = 60


def feature_bars(values: pd.Series, title: str, kept: int, partition: int | None = None) -> Figure:
    """Features from the top down. Those past `kept` fade, and a line marks the partition."""
    values = values.head(MAX_BARS)
    places, is_ranked = range(len(values)), bool(values.notna().any())
    leading = len(values) if partition is None else partition
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values.fillna(1).to_numpy(),
        "marker": {
            "color": [GENUINE if place < leading else MUTED for place in places],
            "opacity": [1 if place < kept else 0.25 for place in places],
        },
        "hovertext": [f"{charts.inert(name)}: {value:.3f}" for name, value in values.items()],
        "hoverinfo": "text" if is_ranked else "skip",
    }
    has_cut = partition is not None and partition <= len(values)
    return figure(
        [bars],
        70 + 22 * max(len(values), 6),
        shapes=[charts.rule(FRAUD, f"Partition {partition}", y=leading - 0.5)] if has_cut else [],
        xaxis=axis(title, side="top", nticks=4, tickangle=0, visible=is_ranked),
        yaxis=charts.downward_axis(values.index),
    )


def cluster_bars(summary: pd.DataFrame, base_rate: float | None, small_share: float) -> Figure:
    """Each cluster's held-out rate with its interval, or without labels its share of the claims."""
    heights = summary["share" if base_rate is None else "fraud_rate"]
    bars = {
        "type": "bar",
        "y": heights.to_numpy(),
        "marker": {"color": [cluster_colour(number - 1) for number in summary.index]},
        "hovertemplate": "%{y:.1%}<extra></extra>",
        "showlegend": False,
    }
    level, note, title, tops = small_share, "Small below this line", "Share of claims", heights
    if base_rate is not None:
        level, note, title = base_rate, f"Base rate {base_rate:.1%}", "Held-out rate"
        tops = summary["rate_high"][heights.notna()]
        bars["error_y"] = charts.intervals(heights, summary["rate_low"], summary["rate_high"])
    names = [f"⚑{n}" if flagged else str(n) for n, flagged in summary["flagged"].items()]
    return figure(
        [bars],
        240,
        shapes=[charts.rule(FRAUD, y=level) | {"name": note, "showlegend": True}],
        showlegend=True,
        xaxis=charts.named_axis(names, "Cluster (⚑ flagged)"),
        yaxis=axis(title, tickformat=".0%", range=[0, charts.round_up(max(tops.max(), level))]),
    )
