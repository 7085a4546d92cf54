"""Handing a tab's unsaved work to the session that its reload starts.

The work never leaves the server's memory. The tab proves that it is its own with a random token,
which is in no address and no cookie.
"""

import secrets
from typing import Any

import streamlit as st

from pages.shared import memory, state, workspace
from pages.shared.charts import ASSETS

_WORK = (state.SHARED, state.GROUPS, "source", "history", "saved", "jobs", "chosen_metric")
_SCRIPT = (ASSETS / "tab.js").read_text()


def resume() -> None:
    """After `offer`, which lets go of the callbacks that came before it."""
    component = st.components.v2.component("tab", js=_SCRIPT)
    data = {"token": _token(), "hasAnswered": st.session_state.get("has_answered", False)}
    component(key="tab", data=data, height=1, on_earlier_change=_take_over)


def offer() -> None:
    """Once the run has its analysis."""
    widgets = st.session_state.get(state.KEPT_WIDGETS, set())
    st.session_state.setdefault("jobs", {})
    names = (*_WORK, state.KEPT_WIDGETS, *widgets)
    work = {name: st.session_state[name] for name in names if name in st.session_state}
    analyses = [st.session_state[state.SHARED], *(step.analysis for step in state.history())]
    memory.note(_token(), work, analyses)


def _token() -> str:
    return str(st.session_state.setdefault("token", secrets.token_urlsafe()))


def _take_over() -> None:
    st.session_state["has_answered"] = True
    if (found := memory.take_work(st.session_state["tab"].get("earlier"))) is None:
        return
    work: dict[str, Any] = found.work
    opened, saved = state.current(), work.get("saved")
    if opened is not None and workspace.saved_id() != (saved and saved.entry.id):
        # The address names another analysis, which stays open; Undo leads to the earlier work.
        source = state.source()
        st.session_state.update(
            {name: work[name] for name in (state.SHARED, "source", "history") if name in work}
        )
        state.replace_work(opened, source)
        return
    # A tab that was duplicated still needs its running jobs.
    jobs = {name: job for name, job in work["jobs"].items() if not (found.is_open and job.running)}
    st.session_state.update(work | {"jobs": jobs})
