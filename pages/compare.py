"""Does BPW K-means beat K-means, SSA-FCM and the rest on my data?"""

from functools import partial

import streamlit as st

from engine.analysis.comparison import COMPARISON, comparison_of
from engine.clustering.methods import BPW
from engine.studies.clusterers.comparison import Candidate, MethodResult
from engine.studies.clusterers.results import ComparisonResults
from pages.compare_views import comparison_views
from pages.shared import controls, jobs, method_controls, role_controls
from pages.shared.text import plain

analysis = role_controls.require_analysis()
if not (chosen := method_controls.choose_candidates(analysis)):
    st.info("Choose at least one method.")
    st.stop()
candidates = (*chosen, Candidate(BPW, weighting=analysis.clustering.weighting))
comparison, metric = comparison_of(analysis), controls.chosen_metric(analysis)
job = jobs.ensure("compare", analysis, COMPARISON, partial(comparison.run, candidates), candidates)


def draw(outcomes: list[MethodResult]) -> None:
    if outcomes:
        compared = ComparisonResults(comparison, outcomes, metric)
        is_whole = len(outcomes) == len(candidates)
        st.markdown(
            ("" if is_whole else f"After {len(outcomes)} of {len(candidates)} methods: ")
            + plain(compared.sentence)
        )
        comparison_views.leaderboard(compared, len(analysis.claims))


jobs.watch(job, "Comparing the methods", draw)
if job.running:
    st.button("Cancel", on_click=job.stop)
    st.stop()
compared = ComparisonResults(comparison, job.latest.result or [], metric)
if len(compared.outcomes) < len(candidates):
    st.button("Run the rest", on_click=jobs.drop, args=("compare",))
if compared.finished:
    method_controls.adopt_and_download(analysis, compared)
    comparison_views.tabs(analysis, compared)
