"""What do resampling and supervised models add?"""

from functools import partial

import streamlit as st

from engine.analysis.dependencies import DATA
from engine.analysis.study import run_study
from engine.studies.classifiers.results import StudyResults
from pages.classifiers_views import study_controls, study_views
from pages.shared import jobs, role_controls

analysis = role_controls.require_analysis()
role_controls.require_label(analysis)
plan, measure = study_controls.choose_plan()
job = jobs.ensure("study", analysis, DATA, partial(run_study, analysis, plan), plan)


def draw(study: StudyResults) -> None:
    done = len(study.pipelines)
    st.markdown(
        (f"After {done} of {len(plan)} pipelines: " if done < len(plan) else "") + study.sentence
    )
    if job.running:
        study_views.heatmap(study, plan, measure)


if job.running:
    st.button("Cancel", on_click=job.stop)
jobs.watch(job, f"Fitting {len(plan)} pipelines", draw)
if job.running:
    st.stop()
study = job.latest.result
if study is None or len(study.pipelines) < len(plan):
    st.button("Run the rest", on_click=jobs.drop, args=("study",))
if study is not None:
    study_views.tabs(analysis, study, plan, measure)
