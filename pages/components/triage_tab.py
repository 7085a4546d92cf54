"""The Classifiers page's Triage tab."""

import streamlit as st

from engine.analysis import Analysis
from engine.detection.pipelines.fence import PAPER_MULTIPLIER
from engine.detection.pipelines.triage import Flow
from engine.detection.pipelines.workbench import Run
from engine.output.bands import export_bands
from engine.study import triage_of
from pages.components import charts, controls
from pages.components.charts import FRAUD, GENUINE, MUTED


def _flow_chart(flow: Flow) -> charts.Figure:
    links = flow.links
    sizes = {name: sum(n for _, end, n in links if end == name) for _, name, _ in links}
    sizes["Test claims"] = int(flow.counts.sum())
    colours = {"Genuine": GENUINE, "Cleared": GENUINE, "Fraudulent": FRAUD, "Called fraud": FRAUD}
    nodes = [
        {
            "name": name,
            "itemStyle": {"color": colours.get(name, MUTED)},
            "label": {"formatter": f"{name}\n{size:,}"},
        }
        for name, size in sizes.items()
    ]
    series = {
        "type": "sankey",
        "data": nodes,
        "links": [{"source": start, "target": end, "value": n} for start, end, n in links],
        "lineStyle": {"color": "target", "opacity": 0.25},
        "label": {"color": MUTED, "fontWeight": "bold", "textBorderWidth": 0, "lineHeight": 15},
        "nodeGap": 30,
        "left": 4,
        "right": 90,
        "top": 16,
        "bottom": 16,
        "silent": True,
    }
    return charts.figure([series], 270)


def show(analysis: Analysis, run: Run | None) -> None:
    assert run is not None
    verdict, settings = st.columns([3, 1], gap="large")
    multiplier = settings.slider(
        "Fence multiplier",
        0.0,
        5.0,
        PAPER_MULTIPLIER,
        0.25,
        key="fence_multiplier",
        persist_state="session",
        help="The fences stand this many interquartile ranges outside the quartiles of the "
        "genuine claims' distances. The paper uses 3.",
    )
    with st.spinner("Clustering the genuine claims"):
        flow = triage_of(analysis).flow(run, multiplier)
    verdict.markdown(flow.sentence)
    picture, table = st.columns([4, 5], gap="medium")
    with picture:
        charts.show(_flow_chart(flow), "triage_flow", "How the test claims flow through the bands")
    table.dataframe(
        flow.table.reset_index(),
        hide_index=True,
        placeholder="",
        column_config={"index": "Band"} | controls.rate_columns(),
    )
    lower, upper = flow.limits
    genuine = f"A claim nearer than {lower:.2f} is in the genuine band"
    if lower <= 0:
        genuine = (
            "The lower fence is below zero, so only a smaller multiplier opens the genuine band"
        )
    st.caption(
        f"Distances are to the nearest genuine SSA-FCM cluster. {genuine}. One farther than "
        f"{upper:.2f} is in the fraudulent band. {run.title} decides the rest."
    )
    controls.download(
        "Download every claim's band",
        analysis.claims,
        "bands",
        lambda: export_bands(analysis, run, multiplier),
    )
