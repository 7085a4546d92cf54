"""The palette, and the one way in which a Plotly figure reaches a page.

Figures are plain dictionaries: building them from Plotly's classes takes longer than a refit.
"""

from typing import Any

import streamlit as st

Figure = dict[str, Any]

# From the colour-blind-safe schemes of Okabe and Ito and of Paul Tol. Sixteen colours cannot all
# be told apart by everyone, so clusters always carry their number as well.
FRAUD, GENUINE, MUTED = "#D55E00", "#2A8FBD", "#8A97A5"
_CLUSTERS = (
    "#CC6677 #E69F00 #AA4499 #009E73 #56B4E9 #999933 #6C63C7 #44AA99 "
    "#EE8866 #0072B2 #DDCC77 #B0487A #88CCEE #3E9651 #FFAABB #8A97A5"
).split()
SEQUENTIAL = "Viridis"


def cluster_colour(cluster: int) -> str:
    """The colour of a cluster counted from 0."""
    return _CLUSTERS[cluster % len(_CLUSTERS)]


def figure(traces: list[dict[str, Any]], height: int, **layout: Any) -> Figure:
    margin = {"l": 0, "r": 0, "t": 10, "b": 0}
    defaults = {"height": height, "margin": margin, "showlegend": False, "dragmode": False}
    return {"data": traces, "layout": defaults | layout}


def show(chart: Figure, key: str, description: str, **options: Any) -> None:
    st.plotly_chart(chart, key=key, alt=description, config={"displayModeBar": False}, **options)
