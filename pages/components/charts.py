"""The palette, and the one way in which a chart reaches a page.

Charts are ECharts options. Streamlit updates those in place, where it rebuilds a Plotly figure on
every change, which makes a slider lag.
"""

from typing import Any, NamedTuple

import numpy as np
import streamlit as st


class Figure(NamedTuple):
    options: dict[str, Any]
    height: int


# From the colour-blind-safe schemes of Okabe and Ito and of Paul Tol. Sixteen colours cannot all
# be told apart by everyone, so clusters always carry their number as well.
FRAUD, GENUINE, MUTED = "#D55E00", "#2A8FBD", "#8A97A5"
_CLUSTERS = (
    "#CC6677 #E69F00 #AA4499 #009E73 #56B4E9 #999933 #6C63C7 #44AA99 "
    "#EE8866 #0072B2 #DDCC77 #B0487A #88CCEE #3E9651 #FFAABB #8A97A5"
).split()
VIRIDIS = ["#440154", "#414487", "#2A788E", "#22A884", "#7AD151", "#FDE725"]


def cluster_colour(cluster: int) -> str:
    """The colour of a cluster counted from 0."""
    return _CLUSTERS[cluster % len(_CLUSTERS)]


def axis(kind: str, title: str = "", **options: Any) -> dict[str, Any]:
    return {"type": kind, "name": title, "nameLocation": "middle", "nameGap": 28} | options


def figure(series: list[dict[str, Any]], height: int, **options: Any) -> Figure:
    grid = {"left": 4, "right": 8, "top": 8, "bottom": 4, "outerBoundsMode": "same"}
    defaults = {"animation": False, "grid": grid | options.pop("grid", {}), "tooltip": {}}
    return Figure(defaults | options | {"series": series}, height)


def line(name: str, colour: str, x: Any, y: Any, dashed: bool = False) -> dict[str, Any]:
    return {
        "type": "line",
        "name": name,
        "data": np.column_stack([x, y]).round(4).tolist(),
        "color": colour,
        "showSymbol": False,
        "silent": True,
        "lineStyle": {"type": "dashed" if dashed else "solid"},
    }


def round_up(share: float) -> float:
    """To a tenth, for the end of an axis."""
    return float(np.ceil(10 * share) / 10)


def shares(series: list[dict[str, Any]], x_title: str, y_title: str, most: float = 1) -> Figure:
    """Both axes in per cent."""
    percent: dict[str, Any] = {"min": 0, "max": most, "axisLabel": {"formatter": "percent"}}
    return figure(
        series,
        360,
        grid={"top": 56, "right": 20},
        legend={"top": 0, "left": 0},
        xAxis=axis("value", x_title, **percent),
        yAxis=axis("value", y_title, nameGap=44, **percent),
    )


def show(chart: Figure, key: str, description: str, **options: Any) -> None:
    st.echarts_chart(chart.options, height=chart.height, key=key, alt=description, **options)
