"""The Review page's History tab."""

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.cases.decisions import Decision, checksum
from engine.core.wording import counted
from engine.export.tables import Export
from engine.storage import decision_log
from pages.review_views import claim_card
from pages.shared import controls, state
from pages.shared.text import plain


def _forget() -> None:
    with state.refusal_shown():
        decision_log.forget_all()


def show(analysis: Analysis, decisions: list[Decision]) -> None:
    if not decisions:
        st.info("No decision yet. Each one is stored at once, and listed here.")
        return
    table = decision_log.decision_table(decisions)
    st.markdown(
        "Every decision on this computer, newest first. A claim's latest one stands: pick a row to "
        "change it."
    )
    event = st.dataframe(
        table.rename(columns=str.capitalize),
        hide_index=True,
        on_select="rerun",
        selection_mode="single-row",
        key=f"history_{checksum(decisions)}",
    )
    for place in event.selection.rows:
        picked = decisions[-1 - place]
        with st.form("revision", enter_to_submit=False):
            st.markdown(f"**{plain(picked.claim)}**, from {plain(picked.file)}")
            claim_card.decision_buttons(picked.revised, "revision_note")
    with st.container(horizontal=True):
        controls.download("Download CSV", analysis.claims, "decisions", lambda: Export(table))
        with st.popover("Delete"):
            st.button(
                f"Delete {'all ' * (len(table) > 1)}{counted(len(table), 'decision')} for good",
                on_click=_forget,
            )
