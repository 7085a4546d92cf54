"""The palette, and the one way in which a chart reaches a page.

`st.plotly_chart` rebuilds a chart on every change, which makes a slider lag. This component
updates it in place. Figures are plain dictionaries, since `go.Figure` checks each of their values.
"""

import html
from collections.abc import Callable, Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import streamlit as st
from plotly.io.json import to_json_plotly
from starlette.responses import FileResponse
from starlette.routing import Route

ASSETS = Path(__file__).parents[2] / "assets"
PLOTLY_ROUTE = Route(
    "/plotly.min.js", lambda _: FileResponse(str(files("plotly") / "package_data/plotly.min.js"))
)
_SCRIPT = (ASSETS / "chart.js").read_text()

type Trace = dict[str, Any]


class Figure(NamedTuple):
    traces: list[Trace]
    layout: dict[str, Any]
    height: int


# From the colour-blind-safe schemes of Okabe and Ito and of Paul Tol. Sixteen colours cannot all
# be told apart by everyone, so clusters always carry their number as well.
FRAUD, GENUINE, MUTED = "#D55E00", "#2A8FBD", "#8A97A5"
_CLUSTERS = (
    "#CC6677 #E69F00 #AA4499 #009E73 #56B4E9 #999933 #6C63C7 #44AA99 "
    "#EE8866 #0072B2 #DDCC77 #B0487A #88CCEE #3E9651 #FFAABB #8A97A5"
).split()
_CLEAR, _RULES = "rgba(0, 0, 0, 0)", "rgba(138, 151, 165, 0.25)"


def cluster_colour(cluster: int) -> str:
    """The colour of a cluster counted from 0."""
    return _CLUSTERS[cluster % len(_CLUSTERS)]


def inert(text: object, most: int = 200) -> str:
    """A file's text as Plotly should show it, which would otherwise read it as HTML."""
    words = str(text)
    return html.escape(words if len(words) <= most else words[: most - 1] + "…", quote=False)


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    plain = {"automargin": True, "fixedrange": True, "zeroline": False, "gridcolor": _RULES}
    return plain | {"title": {"text": title, "standoff": 8}} | options


def named_axis(names: Iterable[object], title: str = "", **options: Any) -> dict[str, Any]:
    """Names at 0, 1, 2 and so on. Two that are cut to the same text stay apart."""
    texts = [inert(name, 42) for name in names]
    ticks = {"tickvals": list(range(len(texts))), "ticktext": texts, "ticklabelstandoff": 4}
    return axis(title, showgrid=False, **ticks | options)


def downward_axis(names: Iterable[object], title: str = "") -> dict[str, Any]:
    listed = list(names)
    return named_axis(listed, title, range=[len(listed) - 0.5, -0.5])


def figure(traces: list[Trace], height: int, **layout: Any) -> Figure:
    defaults = {
        "margin": {"l": 4, "r": 12, "t": 8, "b": 4},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "font": {"size": 12, "color": MUTED},
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "font": {"color": "black"}, "namelength": -1},
        "dragmode": False,
    }
    return Figure(traces, defaults | layout, height)


def line(name: str, colour: str, x: Any, y: Any, dashed: bool = False, **options: Any) -> Trace:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": inert(name),
        "x": np.asarray(x, float).round(5),
        "y": np.asarray(y, float).round(5),
        "line": {"color": colour, "dash": "dash" if dashed else "solid"},
    } | options


def intervals(values: Any, lows: Any, highs: Any) -> dict[str, Any]:
    """For a trace's `error_y`."""
    ends = {"array": np.asarray(highs - values), "arrayminus": np.asarray(values - lows)}
    return {"type": "data", "color": MUTED, "thickness": 1.5} | ends


def rule(colour: str, text: str = "", *, x: float | None = None, y: float | None = None) -> Trace:
    """For a layout's `shapes`: a dashed line across the chart."""
    ends = (
        {"x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
        if y is None
        else {"y0": y, "y1": y, "xref": "paper", "x0": 0, "x1": 1}
    )
    label = {"text": text, "textposition": "end", "yanchor": "bottom", "font": {"color": colour}}
    return {
        "type": "line",
        "line": {"color": colour, "width": 1.5, "dash": "dash"},
        "label": label,
    } | ends


def cells(values: Any, texts: Any, low: float, high: float, **options: Any) -> Trace:
    """A heatmap. Its texts shrink to fit their cells."""
    return {
        "type": "heatmap",
        "z": np.asarray(values),
        "text": texts,
        "texttemplate": "%{text}",
        "zmin": low,
        "zmax": high,
        "colorscale": "Viridis",
        "showscale": False,
        "hoverinfo": "skip",
    } | options


def round_up(share: float) -> float:
    """To a tenth, for the end of an axis."""
    return min(1.0, float(np.ceil(10 * share) / 10))


def shares(
    traces: list[Trace], x_title: str, y_title: str, most: float = 1, **layout: Any
) -> Figure:
    """Both axes in per cent."""
    percent = {"range": [0, most], "tickformat": ".0%", "hoverformat": ".1%"}
    axes = {"xaxis": axis(x_title, tickangle=0, **percent), "yaxis": axis(y_title, **percent)}
    return figure(traces, 360, showlegend=True, **axes | layout)


def show(
    chart: Figure, key: str, description: str, on_pick: Callable[[int, int], None] | None = None
) -> None:
    """`on_pick` gets the row and column of a heatmap's cell that was clicked."""

    def hand_over() -> None:
        if on_pick is not None and (cell := st.session_state[key].get("pick")):
            on_pick(*cell)

    component = st.components.v2.component(
        "plotly", html='<div class="chart" role="img"></div>', js=_SCRIPT, isolate_styles=False
    )
    data = {
        "figure": to_json_plotly({"data": chart.traces, "layout": chart.layout}),
        "height": chart.height,
        "description": description,
        "isClickable": on_pick is not None,
    }
    component(key=key, data=data, height=chart.height, on_pick_change=hand_over)
