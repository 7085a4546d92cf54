"""One claim of the queue: why it is there, and what the analyst decides about it."""

from collections.abc import Callable

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.cases.decisions import Status, claim_title, local_time
from engine.cases.precedents import precedent_table
from engine.cases.queue import ScoredFile
from engine.storage import decision_log
from pages.shared import state
from pages.shared.text import plain

_LONGEST_NOTE = 10_000


def decision_buttons(store: Callable[[Status, str], None], note_key: str) -> None:
    """Inside a form. A click stores the decision at once."""

    def record(status: Status) -> None:
        with state.refusal_shown():
            store(status, st.session_state[note_key].strip())
            st.session_state[note_key] = ""

    st.text_input(
        "Note",
        key=note_key,
        max_chars=_LONGEST_NOTE,
        placeholder="Note",
        label_visibility="collapsed",
    )
    with st.container(horizontal=True):
        for status in Status:
            st.form_submit_button(status.capitalize(), on_click=record, args=(status,))


def show(analysis: Analysis, batch: ScoredFile, row: int) -> None:
    def store(status: Status, note: str) -> None:
        decision_log.record(batch.decide(row, status, note), analysis, batch.facts)

    scored = batch.scored
    cluster = int(scored.clusters[row])
    flagged = ", flagged" if cluster in batch.model.flagged_clusters else ""
    with st.form("decision", enter_to_submit=False):
        st.markdown(
            f"**{plain(claim_title(batch.facts, row))}**: risk {scored.scores.values[row]:.0%}"
        )
        st.markdown("\n".join(f"- {plain(reason)}" for reason in scored.scores.reasons_of(row)))
        st.caption(
            f"**Cluster {cluster + 1}{flagged}.** " + plain(batch.model.descriptions[cluster])
        )
        decision_buttons(store, f"note_{batch.claims.sha256[:8]}_{row}")
        for made in reversed(batch.histories.get(row, [])):
            when = local_time(made.made_at)
            st.caption(f"**{made.status.capitalize()}**, {when}. {plain(made.note)}")


def beside_precedents(analysis: Analysis, batch: ScoredFile, row: int) -> None:
    st.markdown("**This claim, and the past claims most like it**, leading features first")
    table = precedent_table(analysis, batch, row)
    st.dataframe(table, height="content", placeholder="")
