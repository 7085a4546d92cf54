"""The β × partition heatmap: it fills in as its job runs, and a click moves the sliders."""

from functools import partial

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import SPACE
from engine.stats.cluster_metrics import METRICS, Metric
from engine.studies.tuning.grid import (
    QUICK,
    STATISTICS,
    GridSize,
    Heatmap,
    TuningGrid,
    refined,
    tuning_grid,
)
from pages.shared import charts, controls, jobs, state, tuning_charts

_GRID = (*SPACE, "clustering.n_clusters")


def heatmap_panel(analysis: Analysis) -> None:
    slot = state.slot_of(analysis)
    job_name, chart_key = controls.keyed("grid", slot), controls.keyed("heatmap", slot)
    n_training = len(analysis.training.rows)
    full = refined(n_training)

    def run(grid_size: GridSize) -> None:
        rows, k = analysis.training.rows, analysis.clustering.n_clusters
        start = partial(tuning_grid, rows, analysis.preparation, k, grid_size, analysis.seed)
        jobs.ensure(job_name, analysis, _GRID, start, grid_size)

    if jobs.find(job_name) is None:
        run(QUICK)
    job = jobs.find(job_name)
    assert job is not None
    name = controls.chosen_metric(analysis)
    metric, statistic = METRICS[name], st.session_state.get("statistic") or STATISTICS[0]
    st.markdown(f"**{metric.title}** at each β and partition", help=metric.help)

    def draw(grid: TuningGrid) -> None:
        view = grid.heatmap(name, statistic)
        reverse = not metric.higher_is_better and statistic != "Deviation"
        charts.show(
            tuning_charts.heatmap(view, metric, analysis.clustering.weighting, reverse),
            chart_key,
            f"{metric.title} by β and partition",
            on_pick=partial(move_sliders, view, slot),
        )
        text = _references(view, metric)
        if grid.n_rows < n_training:
            text += (
                f" From a stratified sample of {grid.n_rows:,} of the {n_training:,} training "
                "claims."
            )
        st.caption(text, help=_method(grid))

    jobs.watch(job, "Sweeping β and partition", draw)
    with st.container(horizontal=True):
        with st.popover("Measure", icon=":material/straighten:"):
            controls.metric_picker(analysis)
            st.segmented_control(
                "Over the restarts",
                STATISTICS,
                default=STATISTICS[0],
                required=True,
                **controls.kept("statistic"),
            )
        if job.variant == full and job.running:
            st.button("Cancel refining", on_click=run, args=(QUICK,))
        else:
            st.button(
                "Refine",
                icon=":material/grid_on:",
                on_click=run,
                args=(full,),
                disabled=job.variant == full,
                help="On all the training claims, and more thoroughly: slower, with less noise.",
            )


def move_sliders(view: Heatmap, slot: str, row: int, column: int) -> None:
    if (cell := view.cell(row, column)) is not None:
        state.change(lambda analysis: analysis.with_clustering(None, **vars(cell)), slot)
        # The click belongs to the fragment, but the sliders are outside it.
        st.rerun()


def _references(view: Heatmap, metric: Metric) -> str:
    text = (
        "These cells are measured on other claims than the sentence above. Here plain K-means "
        f"(β 0.5) scores {metric.show(view.plain_kmeans)}"
    )
    if view.baseline is not None:
        text += f", no information {metric.show(view.baseline)}"
    text += f"; luck moves a cell by about {metric.show(view.noise)}."
    if view.flat_betas == (view.betas[0], view.betas[-1]):
        return text + " The cells differ only by noise."
    if view.flat_betas is not None:
        text += " From β {:g} to {:g}, the differences are no larger than noise.".format(
            *view.flat_betas
        )
    return text


def _method(grid: TuningGrid) -> str:
    splits = "one split" if grid.grid_size.n_splits == 1 else f"{grid.grid_size.n_splits} folds"
    return (
        f"Held-out scores from {splits} of {grid.n_rows:,} training claims, with "
        f"{grid.grid_size.n_restarts} restarts. The claims behind the sentence above play no "
        "part, so picking the best cell cannot flatter it. Without labels, all cells are "
        "measured in the same unweighted space."
    )
