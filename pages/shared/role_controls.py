"""Controls for the part that each column plays."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.claims.roles import candidates
from engine.core.wording import counted
from pages.shared import controls, state
from pages.shared.text import plain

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
        controls.optional_select,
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
        outcome and outcome.fraud_value,
        _with_positive,
        options=classes,
        placeholder="Choose one" if classes else "No label",
        disabled=not classes,
    )


def _with_positive(analysis: Analysis, value: str | None) -> Analysis:
    positive = analysis.roles.positive if value is None else value
    return analysis.recast(analysis.claims, replace(analysis.roles, positive=positive))


def ask_for_fraud_value(analysis: Analysis) -> bool:
    """Ask, if a label's two values do not say which is fraud. Returns whether it asked."""
    outcome = analysis.outcome
    if outcome is None or analysis.n_classes != 2 or outcome.positive is not None:
        return False
    st.warning(f"Which value of **{plain(outcome.column)}** means fraud?", icon=":material/help:")
    with st.container(horizontal=True):
        for place, (value, count) in enumerate(zip(outcome.classes, outcome.counts, strict=True)):
            st.button(
                f"{plain(value)} ({counted(count, 'claim')})",
                key=f"fraud_value_{place}",
                on_click=state.change,
                args=(partial(_with_positive, value=value),),
            )
    return True


def require_analysis() -> Analysis:
    """The tab's analysis. Until there is one, and it is known what fraud is, the page ends here."""
    if (analysis := state.current()) is None:
        st.info("Open some claims first.", icon=":material/info:")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Open the sample", type="primary", on_click=state.open_sample)
            st.page_link(
                "pages/claims.py",
                label="Upload a file, or open a saved analysis",
                icon=":material/upload:",
            )
        st.stop()
    if ask_for_fraud_value(analysis):
        st.stop()
    return analysis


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
        controls.optional_select,
        title,
        f"role_{role}",
        getattr(analysis.roles, role),
        lambda a, name: a.recast(a.claims, replace(a.roles, **{role: name})),
        **_columns(analysis, role, "None"),
        help=help_text,
    )


def _columns(analysis: Analysis, role: str, none: str) -> dict[str, Any]:
    names = candidates(analysis.claims, role)
    if role != "label":
        names = [name for name in names if name != analysis.roles.label]
    return {"options": names, "none": none}
