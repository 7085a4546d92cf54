"""Choosing which pipelines the Classifiers page runs."""

from dataclasses import replace

import streamlit as st

from engine.studies.classifiers.plans import PRESETS, STEPS, Plan
from engine.studies.classifiers.results import MEASURES
from pages.shared import controls

_CUSTOM = "custom"
_FIRST_CHOICES = {
    "discretise": ["none"],
    "select": ["none", "cfs"],
    "resample": ["under"],
    "classifier": ["logistic", "xgboost"],
}


def choose_plan() -> tuple[Plan, str]:
    """The plan, and the measure to show."""
    titles = {name: preset.title for name, preset in PRESETS.items()} | {_CUSTOM: "Custom"}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.segmented_control(
            "Study",
            list(titles),
            default="quick",
            required=True,
            format_func=titles.__getitem__,
            **controls.kept("study"),
        )
        measure = st.selectbox(
            "Measure",
            list(MEASURES),
            format_func=lambda option: MEASURES[option].title,
            **controls.kept("study_measure"),
            width=190,
        )
        grid_search = st.toggle(
            "Grid search",
            **controls.kept("grid_search"),
            help="Tunes each classifier on three folds of the fitting claims. It takes about ten "
            "times as long.",
        )
    plan = _custom_plan() if name == _CUSTOM else PRESETS[name].plan
    return replace(plan, grid_search=grid_search), measure


def _custom_plan() -> Plan:
    chosen = {}
    for column, (step, choices) in zip(st.columns(len(STEPS)), STEPS.items(), strict=True):
        titles = {name: choice.title for name, choice in choices.items()}
        chosen[step] = column.multiselect(
            step.capitalize(),
            list(titles),
            _FIRST_CHOICES[step],
            format_func=titles.__getitem__,
            **controls.kept(f"step_{step}"),
            placeholder="All" if step == "classifier" else "None",
            wrap=True,
        )
    return Plan.crossing(chosen)
