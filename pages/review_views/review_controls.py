"""The Review page's settings, and its file of new claims."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.cases.fitting import Fit
from engine.core.errors import AmbiguousFileError, InputError
from engine.reading.options import ReadOptions
from engine.reading.reader import parse_cells
from engine.scoring.ensemble.selection import RANKER_TITLES
from engine.storage.books import Book, book_names, book_of
from pages.shared import controls, jobs, memory, opening, state, workspace
from pages.shared.text import plain

_AUTOMATIC = "automatic"


def setting(
    widget: Callable[..., Any],
    label: str,
    name: str,
    shown: Any,
    stored: Callable[[Any], Any] = lambda value: value,
    key: str | None = None,
    **options: Any,
) -> None:
    """A widget for one of the `ReviewSettings`."""

    def apply(analysis: Analysis, value: Any) -> Analysis:
        return analysis.changed(review=replace(analysis.review, **{name: stored(value)}))

    controls.setting(widget, label, key or name, shown, apply, **options)


def settings(analysis: Analysis, fit: Fit, book: Book) -> None:
    review, choice = analysis.review, fit.model.ensemble.selection
    rankers = {_AUTOMATIC: f"{RANKER_TITLES[choice.ranker]} (chosen)"} | RANKER_TITLES
    with st.container(horizontal=True, vertical_alignment="bottom"):
        setting(
            st.number_input,
            "Capacity, % of claims",
            "capacity",
            max(100 * review.capacity, 1e-4),
            lambda percent: percent / 100,
            min_value=1e-4,
            max_value=100.0,
            step=1.0,
            format="%.4g",
            width=150,
        )
        setting(
            st.selectbox,
            "Order by",
            "by_loss",
            review.by_loss and analysis.facts.amount is not None,
            options=[False, True],
            format_func=lambda by_loss: "Expected loss" if by_loss else "Risk",
            disabled=analysis.facts.amount is None,
            help="Expected loss is risk × amount. It needs an amount that is known beforehand.",
            width=150,
        )
        setting(
            st.selectbox,
            "Ranker",
            "ranker",
            review.ranker or _AUTOMATIC,
            lambda name: None if name == _AUTOMATIC else name,
            options=list(rankers),
            format_func=rankers.get,
            width=220,
        )
        with st.popover("Score new claims", type="primary", icon=":material/upload:"):
            _new_claims_picker(analysis, fit)
        with st.popover("Book", icon=":material/book:"):
            _book_picker(book)
        if fit.last_decision != book.last_decision:
            st.button(
                "Refit with decisions",
                on_click=jobs.drop,
                args=(workspace.FIT_JOB,),
                help="Claims marked fraud or cleared become labels, and leave the queue.",
            )


def current_book(analysis: Analysis) -> Book:
    try:
        return book_of(analysis)
    except InputError as error:
        st.error(plain(error), icon=":material/error:")
        return Book("Unknown", "the workspace cannot be read")


def _book_picker(book: Book) -> None:
    names = []
    with suppress(InputError):
        names = book_names()
    controls.setting(
        st.selectbox,
        "Keep decisions in, and learn from, this book. Type a name to start another.",
        "book",
        book.name,
        lambda analysis, name: analysis.changed(book=" ".join((name or "").split()) or None),
        options=sorted({book.name, *names}),
        accept_new_options=True,
        width=360,
    )


def _new_claims_picker(analysis: Analysis, fit: Fit) -> None:
    def take_upload() -> None:
        if (upload := memory.take_upload("new_upload")) is not None:
            st.session_state["review_tab"] = "Queue"
            options = fit.model.schema.options(ReadOptions())
            state.change(
                lambda a: a.changed(new_claims=parse_cells(upload.getvalue(), upload.name, options))
            )

    label = "They need the model's columns, but no label"
    st.file_uploader(label, key="new_upload", on_change=take_upload, width=420)
    if analysis.new_claims is not None:
        st.button(
            "Back to this file's own claims",
            on_click=state.change,
            args=(lambda a: a.changed(new_claims=None),),
        )


def ask_about_new_claims(name: str, question: AmbiguousFileError) -> None:
    def answer(**option: Any) -> None:
        def answered(analysis: Analysis) -> Analysis:
            assert analysis.new_claims is not None
            options = replace(analysis.new_claims.options, **option)
            return analysis.changed(new_claims=replace(analysis.new_claims, options=options))

        state.change(answered)

    opening.ask(name, question, answer)
