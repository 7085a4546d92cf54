"""Figures of features and clusters."""

import pandas as pd

from pages.components.charts import FRAUD, GENUINE, MUTED, Figure, cluster_colour, figure
from pages.components.text import chart_label

MOST_BARS = 60


def feature_bars(
    values: pd.Series, title: str, kept: int, partition: int | None = None, beta: float = 0.5
) -> Figure:
    """Features from the top down. Those past `kept` fade, and a line marks the partition."""
    values = values.head(MOST_BARS)
    places = list(range(len(values)))
    leading = len(values) if partition is None else partition
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values.fillna(1),
        "y": places,
        "marker": {
            "color": [GENUINE if place < leading else MUTED for place in places],
            "opacity": [1 if place < kept else 0.25 for place in places],
        },
        "hovertemplate": "%{x:.3g}<extra></extra>",
    }
    cut: dict[str, object] = {}
    if partition is not None and partition <= len(values):
        line = {
            "type": "line",
            "xref": "paper",
            "x0": 0,
            "x1": 1,
            "y0": partition - 0.5,
            "y1": partition - 0.5,
        }
        note = {
            "xref": "paper",
            "x": 1,
            "y": partition - 0.5,
            "yanchor": "top",
            "align": "right",
            "showarrow": False,
        }
        text = f"Partition {partition}<br>weight {beta:g} above, {1 - beta:.2g} below"
        cut = {
            "shapes": [line | {"line": {"color": FRAUD, "dash": "dash", "width": 2}}],
            "annotations": [note | {"text": text, "font": {"color": FRAUD}}],
        }
    names = [chart_label(name) for name in values.index]
    return figure(
        [bars],
        70 + 21 * max(len(values), 6),
        xaxis={"title": {"text": title}, "side": "top", "visible": bool(values.notna().any())},
        yaxis={
            "tickvals": places,
            "ticktext": names,
            "range": [len(values) - 0.4, -0.6],
            "zeroline": False,
            "showgrid": False,
        },
        **cut,
    )


def cluster_bars(summary: pd.DataFrame, base_rate: float | None, small_share: float) -> Figure:
    """Each cluster's held-out rate with its interval, or without labels its share of the claims."""
    heights = summary["share" if base_rate is None else "fraud_rate"]
    bars = {
        "type": "bar",
        "x": [
            f"⚑ {number}" if flagged else str(number)
            for number, flagged in summary["flagged"].items()
        ],
        "y": heights,
        "marker": {"color": [cluster_colour(number - 1) for number in summary.index]},
        "hovertemplate": "Cluster %{x}: %{y:.1%}<extra></extra>",
    }
    level, note, title = small_share, "Small below this line", "Share of claims"
    if base_rate is not None:
        level, note, title = base_rate, f"All held-out claims: {base_rate:.1%}", "Held-out rate"
        above, below = summary["rate_high"] - heights, heights - summary["rate_low"]
        bars["error_y"] = {"array": above, "arrayminus": below, "color": MUTED, "thickness": 1.2}
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": level, "y1": level}
    return figure(
        [bars],
        230,
        xaxis={"type": "category", "title": {"text": "Cluster (⚑ flagged)"}},
        yaxis={"title": {"text": title}, "tickformat": ".0%", "rangemode": "tozero"},
        shapes=[line | {"line": {"color": FRAUD, "dash": "dash", "width": 1.5}}],
        annotations=[
            {
                "xref": "paper",
                "yref": "paper",
                "x": 1,
                "y": 1,
                "text": f"- - {note}",
                "showarrow": False,
                "font": {"color": FRAUD},
            }
        ],
    )
