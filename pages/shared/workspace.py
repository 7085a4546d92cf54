"""Saving the tab's analysis, and opening or deleting saved ones."""

from functools import partial
from typing import NamedTuple

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.cases.decisions import local_time
from engine.cases.fitting import FIT, Fit
from engine.core.errors import InputError
from engine.core.progress import Step
from engine.core.wording import counted
from engine.storage import saved_analyses
from pages.shared import controls, jobs, state
from pages.shared.text import plain

FIT_JOB = "fit"
# In the page's address, so that a refresh or a restart opens the same saved analysis.
_PARAMETER = "analysis"


class _Saved(NamedTuple):
    entry: saved_analyses.Entry
    analysis: Analysis
    fit: Fit | None


def _saved() -> _Saved | None:
    """What was last saved or opened, if it is of the file that is open."""
    saved: _Saved | None = st.session_state.get("saved")
    analysis = state.current()
    if saved and not (analysis and saved.analysis.claims.sha256 == analysis.claims.sha256):
        saved = st.session_state["saved"] = None
    return saved


def saved_id() -> str | None:
    return None if (saved := _saved()) is None else saved.entry.id


def _fit() -> Fit | None:
    job = jobs.find(FIT_JOB)
    return None if job is None else job.latest.result


def _save(as_copy: bool = False) -> None:
    analysis, saved, fit = state.current(), None if as_copy else _saved(), _fit()
    assert analysis is not None
    with state.refusal_shown(), st.spinner("Saving"):
        entry = saved_analyses.save_analysis(analysis, fit, saved and saved.entry)
        st.session_state["saved"] = _Saved(entry, analysis, fit)
        if saved and saved.entry.id != entry.id:
            st.toast(
                "Another tab has changed or deleted the earlier save, so this one is a separate "
                "copy."
            )


def _open(entry_id: str) -> None:
    with state.refusal_shown(), st.spinner("Opening the saved analysis"):
        analysis, fit, entry = saved_analyses.open_analysis(entry_id)
        state.adopt(analysis)
        if fit is not None:
            jobs.ensure(FIT_JOB, analysis, FIT, lambda: iter([Step(1.0, fit)]))
        st.session_state["saved"] = _Saved(entry, analysis, fit)


def _delete(entry_id: str) -> None:
    with state.refusal_shown():
        saved_analyses.delete_analysis(entry_id)
        if (saved := _saved()) and saved.entry.id == entry_id:
            st.session_state["saved"] = None


def follow_address() -> None:
    if state.current() is None and (entry_id := st.query_params.get(_PARAMETER)):
        _open(entry_id)
    saved = _saved()
    if saved is None:
        st.query_params.pop(_PARAMETER, None)
    elif st.query_params.get(_PARAMETER) != saved.entry.id:
        st.query_params[_PARAMETER] = saved.entry.id


def save_button(analysis: Analysis) -> None:
    saved = _saved()
    st.sidebar.button(
        "Save analysis",
        on_click=_save,
        icon=":material/save:",
        help="Keeps the claims, settings and model on this computer.",
    )
    if saved is None:
        return
    try:
        entry = saved_analyses.find_entry(saved.entry.id)
    except InputError as error:
        st.sidebar.caption(plain(error))
        return
    if entry is None or entry.folder != saved.entry.folder:
        st.sidebar.caption(
            f"Not saved: another tab has {'replaced' if entry else 'deleted'} the save."
        )
        return
    is_same = (saved.analysis, saved.fit) == (analysis, _fit())
    st.sidebar.caption("Saved." if is_same else "Changed since it was saved.")
    with st.sidebar:
        controls.mirror(
            st.text_input, "Saved as", "save_name", entry.name, partial(_rename, entry.id)
        )
        st.button("Save a copy", on_click=_save, args=(True,), type="tertiary")


def _rename(entry_id: str, name: str) -> None:
    with state.refusal_shown():
        saved_analyses.rename_analysis(entry_id, name)


def saved_list() -> None:
    try:
        entries = saved_analyses.saved_analyses()
    except InputError as error:
        st.error(plain(error), icon=":material/error:")
        return
    if not entries:
        return
    with st.expander(f"Saved analyses ({len(entries)})", expanded=state.current() is None):
        for entry in entries:
            file = "" if entry.name == entry.file else f", from {plain(entry.file)}"
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    f"**{plain(entry.name)}**{file}, {counted(entry.n_claims, 'claim')}, saved "
                    f"{local_time(entry.saved_at)}",
                    width="stretch",
                )
                st.button("Open", key=f"open_{entry.id}", on_click=_open, args=(entry.id,))
                with st.popover("Delete"):
                    st.button(
                        "Delete it for good",
                        key=f"delete_{entry.id}",
                        on_click=_delete,
                        args=(entry.id,),
                        help="Your decisions stay.",
                    )
