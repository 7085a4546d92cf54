"""The Review page's History tab."""

from functools import partial

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.cases.decisions import Decision, Status
from engine.core.wording import counted
from engine.export.tables import Export
from engine.storage import decision_log
from engine.storage.books import Book
from pages.review_views import claim_card
from pages.shared import controls, lists, state
from pages.shared.text import plain


def _delete(book: Book) -> None:
    with state.refusal_shown():
        decision_log.delete_book(book)


def _revise(analysis: Analysis, earlier: Decision, status: Status, note: str) -> None:
    decision_log.record(earlier.revised(status, note), analysis)


def show(analysis: Analysis, book: Book) -> None:
    if not book.n_decisions:
        st.info("No decision yet. Each one is stored at once, and listed here.")
        return
    st.markdown(
        f"The decisions in **{plain(book.name)}**, newest first. A claim's latest one stands: pick "
        "a row to change it."
    )
    shown = lists.page_of(book.n_decisions, "history")
    decisions = decision_log.newest_first(book, shown)
    event = st.dataframe(
        decision_log.decision_table(decisions).rename(columns=str.capitalize),
        hide_index=True,
        on_select="rerun",
        selection_mode="single-row",
        key=f"history_{book.last_decision}_{shown.start}",
    )
    for picked in (decisions[place] for place in event.selection.rows):
        with st.form("revision", enter_to_submit=False):
            st.markdown(f"**{plain(picked.claim)}**, from {plain(picked.file)}")
            claim_card.decision_buttons(
                partial(_revise, analysis, picked), f"note_on_{picked.number}"
            )

    def every_decision() -> Export:
        return Export(decision_log.decision_table(decision_log.decisions_in(book)[::-1]))

    with st.container(horizontal=True):
        controls.download("Download CSV", analysis.claims, "decisions", every_decision)
        with st.popover("Delete"):
            label = f"Delete this book and its {counted(book.n_decisions, 'decision')} for good"
            st.button(label, on_click=_delete, args=(book,))
