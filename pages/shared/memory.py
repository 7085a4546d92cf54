"""Bounding the server's memory as files and tabs come and go.

Streamlit never drops an upload or a widget's callback while its tab lives. It keeps a tab after its
connection drops, so that work outlives a sleeping laptop, with no limit on the size.
"""

import asyncio
import gc
import math
import secrets
import threading
import time
import weakref
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa
import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from engine.analysis.analysis import Analysis

# About half a gigabyte, beside the latest tab to go, which is kept whatever its size.
MAX_KEPT_CELLS = 10_000_000
_SWEEP_SECONDS = 2


@dataclass
class Tab:
    token: str
    work: dict[str, Any]  # what a reload takes over
    n_cells: int
    seen: float  # when it was last connected
    is_open: bool = True


_tabs: dict[str, Tab] = {}  # by session
_has_garbage = threading.Event()  # a run leaves cycles, which may hold an earlier analysis


def take_work(token: object) -> Tab | None:
    """The tab with this token. Unless it is still open, its session is then let go."""
    for session, tab in list(_tabs.items()):
        if secrets.compare_digest(tab.token.encode(), str(token).encode()):
            tab.is_open = Runtime.instance().is_active_session(session)
            if not tab.is_open:
                tab.seen = -math.inf
            return tab
    return None


def note(token: str, work: dict[str, Any], analyses: list[Analysis]) -> None:
    """At the start of each run."""
    held = (claims for each in analyses for claims in (each.claims, each.new_claims))
    files = [claims for claims in dict.fromkeys(held) if claims is not None]
    context: Any = get_script_run_ctx()
    n_cells = sum(len(claims) * len(claims.columns) for claims in files)
    _tabs[context.session_id] = Tab(token, work, n_cells, time.monotonic())
    _has_garbage.set()
    if st.session_state.get("open_files") != (marks := [weakref.ref(claims) for claims in files]):
        st.session_state["open_files"] = marks
        # Old callbacks hold the old claims. There is no public way to them; a test guards this one.
        widgets = context.session_state._state._new_widget_state.widget_metadata
        for key, widget in widgets.items():
            widgets[key] = replace(
                widget, callback=None, callbacks=None, callback_args=None, callback_kwargs=None
            )


def take_upload(key: str) -> UploadedFile | None:
    """In an uploader's callback: its file. The one that it had before is released."""
    upload, context = st.session_state[key], get_script_run_ctx()
    if not isinstance(upload, UploadedFile) or context is None:
        return None
    if (earlier := st.session_state.get(f"{key}_id")) not in (None, upload.file_id):
        context.uploaded_file_mgr.remove_file(context.session_id, earlier)  # type: ignore[attr-defined]
    st.session_state[f"{key}_id"] = upload.file_id
    return upload


def to_close(gone: dict[str, tuple[int, float]], seen_since: float) -> list[str]:
    """Those last seen too long ago, and the oldest beyond the limit."""
    closing, n_cells = [], 0
    for place, session in enumerate(sorted(gone, key=lambda session: -gone[session][1])):
        size, seen = gone[session]
        if seen < seen_since or (place and n_cells + size > MAX_KEPT_CELLS):
            closing.append(session)
        elif place:
            n_cells += size
    return closing


async def sweep_for_ever() -> None:
    """On the server's event loop, the only place where a session may be closed."""
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        runtime, now, gone = Runtime.instance(), time.monotonic(), {}
        for session in list(_tabs):
            if runtime.is_active_session(session):
                _tabs[session].seen = now
            else:
                gone[session] = _tabs[session].n_cells, _tabs[session].seen
        # A little early: once Streamlit has forgotten a session, its uploads are never released.
        lifetime = st.get_option("server.disconnectedSessionTTL") - 5 * _SWEEP_SECONDS
        for session in to_close(gone, now - lifetime):
            runtime.close_session(session)
            del _tabs[session]
            _has_garbage.set()
        if _has_garbage.is_set():
            _has_garbage.clear()
            gc.collect()
            pa.default_memory_pool().release_unused()
