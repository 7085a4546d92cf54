"""Clustering locations or other groups, in an analysis of the tab's own."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import ROLES
from engine.analysis.groups import GroupAnalysis, amount_columns, default_grouping, grouping_columns
from engine.analysis.tuning import verdict_of
from engine.core.wording import counted
from engine.export.tables import Export
from engine.stats.cluster_metrics import METRICS
from engine.studies.groups.protocol import CONTROL_SHUFFLES, Protocol
from pages.shared import charts, controls, jobs, state, tuning_charts
from pages.shared.heatmap_panel import heatmap_panel, move_sliders
from pages.shared.text import plain


def show(shared: Analysis) -> None:
    if state.GROUPS not in st.session_state:
        state.keep(GroupAnalysis.of(shared, default_grouping(shared)))
    groups: GroupAnalysis = st.session_state[state.GROUPS]
    _grouping_controls(shared, groups)
    controls.bpw_sliders(groups)
    if groups.grouping.by_label:
        job = jobs.ensure("protocol", groups, ROLES, groups.protocol)
        jobs.watch(
            job, "Running the protocol and its control", partial(_protocol, groups), partial=False
        )
        return
    metric = controls.chosen_metric(groups)
    st.markdown(verdict_of(groups, metric))
    left, right = st.columns(2, gap="medium")
    with left:
        heatmap_panel(groups)
    with right:
        outside = (
            f", leaving out {counted(groups.ungrouped, 'claim')} with none"
            if groups.ungrouped
            else ""
        )
        st.markdown(f"**{len(groups.listing):,} groups**{outside}")
        st.dataframe(
            groups.listing,
            hide_index=True,
            height=400,
            column_config={"rate": st.column_config.NumberColumn(format="percent")},
        )
        listing = partial(Export, groups.listing, "Groups")
        controls.download("Download the groups", groups.claims, "groups", listing)
        st.caption(
            f"Features in order: {plain(', '.join(groups.space.encoders))}. The other pages are "
            "not affected."
        )


def _grouping_controls(shared: Analysis, groups: GroupAnalysis) -> None:
    grouping = groups.grouping

    def regroup(**changes: Any) -> None:
        jobs.drop_all_of(groups)
        state.keep(GroupAnalysis.of(shared, replace(grouping, **changes)))

    column, amounts, preset = st.columns([1, 2, 1], vertical_alignment="bottom")
    with column:
        controls.mirror(
            controls.optional_select,
            "Group by",
            "group_by",
            grouping.column,
            lambda name: regroup(column=name),
            options=grouping_columns(shared),
            none="Location",
        )
    with amounts:
        controls.mirror(
            st.multiselect,
            "Frequency, and the mean of",
            "group_amounts",
            list(grouping.amounts),
            lambda names: regroup(amounts=tuple(names)),
            options=amount_columns(shared.facts),
        )
    with preset:
        controls.mirror(
            st.toggle,
            "The paper's protocol",
            "protocol",
            grouping.by_label,
            lambda on: regroup(by_label=on, column=None if on else grouping.column),
            disabled=shared.outcome is None,
            help="Groups by state, city and label, scaled min-max and scored in-sample, as the "
            "BPW paper does. It needs a label.",
        )


def _protocol(groups: GroupAnalysis, protocol: Protocol) -> None:
    k, weighting = groups.clustering.n_clusters, groups.clustering.weighting
    real, control = protocol.accuracies(k, weighting)
    st.markdown(
        f"In-sample accuracy on {protocol.n_groups:,} groups is **{real:.1%}**; with the labels "
        f"shuffled it is **{control:.1%}**. Only the difference says anything about fraud."
    )
    titles = ("With the real labels", f"Control: shuffled labels, mean of {CONTROL_SHUFFLES}")
    for place, (column, title, view) in enumerate(
        zip(st.columns(2), titles, protocol.heatmaps(k), strict=True)
    ):
        with column:
            st.markdown(f"**{title}**")
            key = f"protocol_{place}"
            chart = tuning_charts.heatmap(view, METRICS["accuracy"], weighting, reverse=False)
            charts.show(chart, key, title, partial(move_sliders, view, state.GROUPS))
    st.caption(
        "Each location is split into a fraud group and a genuine group. Fraud is the rarer, so a "
        "group's share of its location gives its label away, whatever the labels are. No claim "
        "is flagged from this."
    )
