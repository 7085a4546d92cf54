"""What do resampling and supervised models add?"""

from functools import partial

import streamlit as st

from engine.detection.pipelines.scoreboard import Scoreboard
from engine.settings import DATA
from engine.study import run_study
from pages.components import jobs, role_controls, study_controls, study_views

analysis = role_controls.require_analysis()
role_controls.require_label(analysis)
plan, measure = study_controls.choose_plan()
job = jobs.ensure("study", analysis, DATA, partial(run_study, analysis, plan), plan)


def draw(board: Scoreboard) -> None:
    done = len(board.pipelines)
    st.markdown(f"After {done} of {len(plan)} pipelines: " * (done < len(plan)) + board.sentence)
    if job.running:
        study_views.heatmap(board, plan, measure)


if job.running:
    st.button("Cancel", on_click=job.stop)
jobs.watch(job, f"Fitting {len(plan)} pipelines", draw)
if job.running:
    st.stop()
board = job.latest.result
if board is None or len(board.pipelines) < len(plan):
    st.button("Run the rest", on_click=jobs.drop, args=("study",))
if board is not None:
    study_views.tabs(analysis, board, plan, measure)
