"""Controls for the part that each column plays."""

from dataclasses import replace
from typing import Any

import streamlit as st

from engine.analysis import Analysis
from engine.claims.roles import candidates
from pages.components import controls

TITLES = {
    "claim_id": ("Claim id", "Rows with the same id stay on one side of every test."),
    "date": ("Date", "When it happened. Other dates become days before or after it."),
    "amount": ("Amount", "The money at stake."),
    "text": ("Description", "Free text about the claim."),
    "latitude": ("Latitude", None),
    "longitude": ("Longitude", None),
    "zip": ("ZIP code", None),
    "city": ("City", None),
    "state": ("State", None),
    "country": ("Country", None),
}


def label_picker(analysis: Analysis) -> None:
    controls.setting(
        st.selectbox,
        "Label",
        "role_label",
        analysis.roles.label,
        lambda a, name: a.recast(a.claims, a.roles.labelled(name)),
        **_columns(analysis, "label", "No label"),
        help="The column that says which claims were fraud. A blank means not investigated.",
    )


def positive_picker(analysis: Analysis) -> None:
    outcome = analysis.outcome
    classes = () if outcome is None else outcome.classes
    controls.setting(
        st.selectbox,
        "Class that matters" if len(classes) > 2 else "Value that means fraud",
        "role_positive",
        None if outcome is None or outcome.positive is None else classes[outcome.positive],
        lambda a, value: a.recast(a.claims, replace(a.roles, positive=value)),
        options=classes,
        index=None,
        placeholder="Choose one" if classes else "No label",
        disabled=not classes,
    )


def require_class_that_matters(analysis: Analysis) -> None:
    """With several classes, ask which one plays the part of fraud, and stop until it is known."""
    if analysis.outcome is None or analysis.n_classes == 2:
        return
    if analysis.outcome.positive is None:
        st.info(f"The label has {analysis.n_classes} classes. Which one should be flagged?")
    with st.container(width=320):
        positive_picker(analysis)
    if analysis.outcome.positive is None:
        st.stop()


def require_label(analysis: Analysis) -> None:
    if analysis.outcome is None:
        st.info(
            "This page learns from past outcomes. Choose the column that says which claims were "
            "fraud, or look for unusual claims on the Clusters page.",
            icon=":material/info:",
        )
        with st.container(width=320):
            label_picker(analysis)
        st.stop()
    require_class_that_matters(analysis)


def role_picker(analysis: Analysis, role: str) -> None:
    title, help_text = TITLES[role]
    controls.setting(
        st.selectbox,
        title,
        f"role_{role}",
        getattr(analysis.roles, role),
        lambda a, name: a.recast(a.claims, replace(a.roles, **{role: name})),
        **_columns(analysis, role, "None"),
        help=help_text,
    )


def _columns(analysis: Analysis, role: str, placeholder: str) -> dict[str, Any]:
    names = candidates(analysis.claims, role)
    if role != "label":
        names = [name for name in names if name != analysis.roles.label]
    return {"options": names, "index": None, "placeholder": placeholder}
