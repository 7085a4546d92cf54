"""The Review page's History tab."""

import streamlit as st

from engine.analysis import Analysis
from engine.claims.decisions import Decision
from engine.output import decision_log
from engine.output.tables import Export
from pages.components import controls, state


def _forget() -> None:
    with state.refusal_shown():
        decision_log.forget_all()


def show(analysis: Analysis, decisions: list[Decision]) -> None:
    if not decisions:
        st.info("No decision yet. Each one is stored at once, and listed here.")
        return
    table = decision_log.decision_table(decisions)
    st.markdown("Every decision on this computer, newest first. A claim's latest one stands.")
    st.dataframe(table.rename(columns=str.capitalize), hide_index=True)
    with st.container(horizontal=True):
        controls.download("Download CSV", analysis.claims, "decisions", lambda: Export(table))
        with st.popover("Delete"):
            st.button(f"Delete all {len(table):,} decisions for good", on_click=_forget)
