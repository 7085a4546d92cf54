"""Choosing the methods to compare, and adopting one."""

from dataclasses import replace

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.analysis.comparison import DEFAULT_METHODS, adopt, candidates
from engine.clustering.methods import BPW, METHODS
from engine.export.tables import Export
from engine.studies.clusterers.comparison import Candidate
from engine.studies.clusterers.results import ComparisonResults
from pages.shared import controls, state


def choose_candidates(analysis: Analysis) -> list[Candidate]:
    methods, metric, settings = st.columns([7, 3, 2], vertical_alignment="bottom")
    chosen = methods.multiselect(
        "Methods",
        list(METHODS),
        DEFAULT_METHODS,
        format_func=lambda name: METHODS[name].title,
        **controls.kept("methods"),
        wrap=True,
    )
    with metric:
        controls.metric_picker(analysis)
    options = {}
    with settings.popover("Settings", icon=":material/tune:"):
        controls.cluster_count_slider(analysis)
        for name in chosen:
            if (option := METHODS[name].option) is not None:
                options[name] = st.number_input(
                    f"{METHODS[name].title}: {option.title}",
                    option.lowest,
                    min(option.highest, 1e15),
                    None,
                    placeholder="Suited to the data",
                    **controls.kept(f"option_{name}_{hash(analysis.claims)}"),
                )
    return candidates(chosen, options)


def adopt_and_download(analysis: Analysis, compared: ComparisonResults) -> None:
    by_title = {outcome.candidate.title: outcome.candidate for outcome in compared.finished}
    titles = [title for title in compared.leaderboard["method"] if title in by_title]
    with st.container(horizontal=True, vertical_alignment="center"):
        title = st.selectbox(
            "Method to use", titles, key="adopted", label_visibility="collapsed", width=280
        )
        st.button(
            "Use this method",
            type="primary",
            on_click=state.change,
            args=(lambda a: adopt(a, by_title[st.session_state.get("adopted", title)]),),
            help="Every page will use its clusters. Undo, in the sidebar, takes it back.",
        )
        controls.download(
            "Download CSV", analysis.claims, "methods", lambda: Export(compared.leaderboard)
        )


def method_in_use(analysis: Analysis) -> None:
    """In the sidebar, whenever the clusters on the pages are not BPW K-means'."""
    if analysis.clustering.method != BPW:
        st.sidebar.caption(f"Clusters by **{METHODS[analysis.clustering.method].title}**")
        st.sidebar.button(
            "Back to BPW",
            on_click=state.change,
            args=(lambda a: a.changed(clustering=replace(a.clustering, method=BPW, option=None)),),
        )
