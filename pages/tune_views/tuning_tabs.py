"""The Tune page's tabs."""

from functools import partial

import pandas as pd
import streamlit as st

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import SPACE
from engine.analysis.tuning import cluster_picture, confusion_counts, verdict_of
from engine.clustering.methods import BPW, METHODS
from engine.features.space import LEARNED
from engine.stats.cluster_metrics import METRICS
from engine.stats.confusion import MEANINGS, confusion_statistics
from engine.studies.tuning.auto_tune import OUTER_FOLDS, Tuned, auto_tune
from engine.studies.tuning.curves import scores_against_k
from pages.shared import charts, controls, feature_charts, jobs, state, tuning_charts
from pages.shared.heatmap_panel import heatmap_panel
from pages.shared.text import plain


def overview(analysis: Analysis) -> None:
    with st.spinner("Clustering"):
        verdict, picture = (
            verdict_of(analysis, controls.chosen_metric(analysis)),
            cluster_picture(analysis),
        )
    method, other = METHODS[analysis.clustering.method], ""
    if analysis.clustering.method != BPW or analysis.clustering.weighting.learned:
        other = "learned weights" if analysis.clustering.method == BPW else method.title
    st.markdown(
        (f"The clusters are by {other}; moving β returns to BPW. " if other else "") + verdict
    )
    left, right = st.columns([11, 9], gap="medium")
    with left:
        heatmap_panel(analysis)
    with right:
        outcome = analysis.outcome
        noun = None if outcome is None or outcome.positive is None else outcome.noun
        st.markdown("**The clusters**")
        charts.show(
            tuning_charts.cluster_picture(picture, noun),
            "picture",
            "The clusters in two dimensions",
        )
        st.caption(
            f"{len(picture.points):,} of {len(analysis.claims):,} claims, flattened to keep "
            f"{picture.shown_share:.0%} of their spread."
            + (f" A diamond is a known {plain(noun)}." if noun else "")
            + (
                f" Centres come from {method.max_rows:,} sampled claims."
                if len(analysis.training.rows) > method.max_rows
                else ""
            )
        )


def confusion(analysis: Analysis) -> None:
    if analysis.outcome is None:
        st.info("A confusion matrix needs a label: choose one on the Claims page.")
        return
    matrix = confusion_counts(analysis)
    statistics = confusion_statistics(matrix, analysis.outcome.positive)
    st.markdown(
        f"What the clusters predict for **{matrix.sum():,} held-out claims**, and what they were."
    )
    left, right = st.columns([1, 2], gap="medium")
    with left:
        chart = tuning_charts.confusion_matrix(matrix, analysis.outcome.classes)
        charts.show(chart, "confusion", "Predicted against actual classes")
        rule = (
            "its majority class"
            if analysis.n_classes > 2
            else "fraud if its rate is above the base rate"
        )
        st.caption(f"Judged on its training claims, a cluster predicts {rule}.")
    rows = [(name, f"{value:.4g}", MEANINGS[name]) for name, value in statistics.items()]
    table = pd.DataFrame(rows, columns=["Statistic", "Value", "Meaning"]).replace(
        "nan", "undefined"
    )
    right.dataframe(table, hide_index=True, height="content", row_height=28)


def against_k(analysis: Analysis) -> None:
    weighting, metric = analysis.clustering.weighting, controls.chosen_metric(analysis)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.metric_picker(analysis)
        lines = {"beta": "β", "partition": "Partition"}
        vary = st.segmented_control(
            "A line for each",
            list(lines),
            default="beta",
            required=True,
            format_func=lines.__getitem__,
            key="vary",
        )
    fixed = "partition" if vary == "beta" else "beta"
    start = partial(
        scores_against_k,
        analysis.training.rows,
        analysis.preparation,
        weighting,
        str(vary),
        analysis.seed,
    )
    job = jobs.ensure("curves", analysis, SPACE, start, (vary, getattr(weighting, fixed)))

    def draw(curves: pd.DataFrame) -> None:
        chart = tuning_charts.curves_against_k(curves, metric, METRICS[metric])
        charts.show(chart, "curves", "The measure against the number of clusters")

    jobs.watch(job, "Trying each k", draw)
    st.caption(
        f"{lines[fixed]} stays at {getattr(weighting, fixed):g}. Each point is the mean of 3 "
        "restarts, on the quick heatmap's held-out claims."
    )


def learned_weights(analysis: Analysis) -> None:
    metric = controls.chosen_metric(analysis)
    left, right = st.columns(2, gap="large")
    with left:
        st.markdown(
            "BPW gives features one of two weights. Here each has its own, learned from its "
            "importance in the training claims."
        )
        controls.metric_picker(analysis)
        st.markdown("**Learned weights.** " + verdict_of(analysis, metric, LEARNED))
        sliders = analysis.with_clustering(learned=False).clustering.weighting
        st.markdown(
            f"**β {sliders.beta:g}, partition {sliders.partition}.** "
            + verdict_of(analysis, metric, sliders)
        )
        controls.setting(
            st.toggle,
            "Use learned weights on every page",
            "learned",
            analysis.clustering.weighting.learned,
            lambda a, value: a.with_clustering(learned=value),
        )
    with right:
        shares = analysis.space.learned_shares
        chart = feature_charts.feature_bars(shares, "Share of the distance", len(shares))
        charts.show(chart, "weights", "Each feature's learned share of the distance")


def auto_tuning(analysis: Analysis) -> None:
    metric = controls.chosen_metric(analysis)
    st.markdown(
        "Searches β, the partition and k by cross-validation. The winner's own score is flattered "
        "by luck, so the whole search is also repeated, each time without the claims it is "
        "tested on."
    )
    job = jobs.find("auto-tune")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.metric_picker(analysis)
        if job is not None and job.running:
            st.button("Cancel", on_click=jobs.drop, args=("auto-tune",))
        else:
            start = partial(
                auto_tune, analysis.training.rows, analysis.preparation, metric, analysis.seed
            )
            if st.button("Auto-tune", type="primary"):
                jobs.ensure("auto-tune", analysis, SPACE, start, metric)
                st.rerun()
    if job is None or job.variant != metric:
        jobs.drop("auto-tune")
        return
    jobs.watch(job, "Searching", partial(_show_tuned, analysis), partial=False)
    if not job.running and (tuned := job.latest.result) is not None:
        st.button(
            "Use these settings",
            disabled=tuned.settings == analysis.clustering,
            on_click=state.change,
            args=(lambda a: a.changed(clustering=tuned.settings),),
        )


def _show_tuned(analysis: Analysis, tuned: Tuned) -> None:
    weighting = tuned.settings.weighting
    sample = "a sample of " if tuned.n_rows < len(analysis.training.rows) else ""
    st.success(
        f"**β {weighting.beta:g}, partition {weighting.partition}, k "
        f"{tuned.settings.n_clusters}** did best among {tuned.n_candidates} settings, on "
        f"{sample}{tuned.n_rows:,} training claims."
    )
    if tuned.nested is None:
        st.caption("Without a label there is no outcome to estimate.")
    else:
        st.markdown(f"**Nested estimate** ({OUTER_FOLDS} outer folds). {tuned.nested.sentence}")
