"""Does BPW K-means beat K-means, SSA-FCM and the rest on my data?"""

from functools import partial

import streamlit as st

from engine.clustering.methods import BPW
from engine.comparison import CONTEST, arena_of
from engine.evaluation.arena import Entrant, Outcome
from engine.evaluation.standings import Standings
from pages.components import comparison_views, controls, jobs, method_controls, role_controls
from pages.components.text import plain

analysis = role_controls.require_analysis()
if not (chosen := method_controls.choose_entrants(analysis)):
    st.info("Choose at least one method.")
    st.stop()
entrants = (*chosen, Entrant(BPW, weighting=analysis.clustering.weighting))
arena, metric = arena_of(analysis), controls.chosen_metric(analysis)
job = jobs.ensure("compare", analysis, CONTEST, partial(arena.compete, entrants), entrants)


def draw(outcomes: list[Outcome]) -> None:
    if outcomes:
        standings = Standings(arena, outcomes, metric)
        is_whole = len(outcomes) == len(entrants)
        st.markdown(
            ("" if is_whole else f"After {len(outcomes)} of {len(entrants)} methods: ")
            + plain(standings.sentence)
        )
        comparison_views.leaderboard(standings, len(analysis.claims))


jobs.watch(job, "Comparing the methods", draw)
if job.running:
    st.button("Cancel", on_click=job.stop)
    st.stop()
standings = Standings(arena, job.latest.result or [], metric)
if len(standings.outcomes) < len(entrants):
    st.button("Run the rest", on_click=jobs.drop, args=("compare",))
if standings.finished:
    method_controls.adopt_and_download(analysis, standings)
    comparison_views.tabs(analysis, standings)
