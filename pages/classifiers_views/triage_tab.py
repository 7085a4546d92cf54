"""The Classifiers page's Triage tab."""

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.analysis.study import triage_of
from engine.export.bands import export_bands
from engine.studies.classifiers.fence import PAPER_MULTIPLIER
from engine.studies.classifiers.pipelines import PipelineResult
from engine.studies.classifiers.triage import Flow
from pages.shared import charts, controls
from pages.shared.charts import FRAUD, GENUINE, MUTED


def _flow_chart(flow: Flow) -> charts.Figure:
    links = flow.links
    sizes = {name: sum(n for _, end, n in links if end == name) for _, name, _ in links}
    sizes["Test claims"] = int(flow.counts.sum())
    colours = {"Genuine": GENUINE, "Cleared": GENUINE, "Fraudulent": FRAUD, "Called fraud": FRAUD}
    names = list(sizes)
    starts, ends, counts = zip(*links, strict=True)
    flows = {
        "type": "sankey",
        "arrangement": "fixed",
        "hoverinfo": "skip",
        "node": {
            "label": [f"{name}<br>{size:,}" for name, size in sizes.items()],
            "color": [colours.get(name, MUTED) for name in names],
            "pad": 30,
            "thickness": 14,
            "line": {"width": 0},
        },
        "link": {
            "source": list(map(names.index, starts)),
            "target": list(map(names.index, ends)),
            "value": counts,
            "color": "rgba(138, 151, 165, 0.25)",
        },
    }
    return charts.figure([flows], 270, margin={"l": 4, "r": 4, "t": 16, "b": 16})


def show(analysis: Analysis, run: PipelineResult | None) -> None:
    assert run is not None
    verdict, settings = st.columns([3, 1], gap="large")
    multiplier = settings.slider(
        "Fence multiplier",
        0.0,
        5.0,
        PAPER_MULTIPLIER,
        0.25,
        **controls.kept("fence_multiplier"),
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
