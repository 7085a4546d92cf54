"""Bounding the memory of tabs that have gone.

Streamlit keeps a tab's state after its connection drops, so that work outlives a sleeping laptop.
It sets no limit on their size, and lets them expire only when some other tab comes or goes.
"""

import asyncio
import gc
import time

import pyarrow as pa
import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from engine.analysis import Analysis

# About half a gigabyte, beside the latest tab to go, which is kept whatever its size.
MOST_KEPT_CELLS = 10_000_000
_SWEEP_SECONDS = 2

# By session: the cells that it holds, and when it was last seen connected.
_tabs: dict[str, tuple[int, float]] = {}


def note(analysis: Analysis) -> None:
    files = [claims for claims in (analysis.claims, analysis.new_claims) if claims is not None]
    if (context := get_script_run_ctx()) is not None:
        n_cells = sum(len(claims) * len(claims.columns) for claims in files)
        _tabs[context.session_id] = n_cells, time.monotonic()


def to_close(gone: dict[str, tuple[int, float]], seen_since: float) -> list[str]:
    """Those last seen too long ago, and the oldest beyond the limit."""
    closing, n_cells = [], 0
    for place, session in enumerate(sorted(gone, key=lambda session: -gone[session][1])):
        size, seen = gone[session]
        if seen < seen_since or (place and n_cells + size > MOST_KEPT_CELLS):
            closing.append(session)
        elif place:
            n_cells += size
    return closing


async def sweep_for_ever() -> None:
    """On the server's event loop, the only place where a session may be closed."""
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        runtime, now, gone = Runtime.instance(), time.monotonic(), {}
        for session, (size, seen) in list(_tabs.items()):
            if runtime.is_active_session(session):
                _tabs[session] = size, now
            else:
                gone[session] = size, seen
        # A little early: once Streamlit has forgotten a session, its uploads are never released.
        lifetime = st.get_option("server.disconnectedSessionTTL") - 5 * _SWEEP_SECONDS
        if closing := to_close(gone, now - lifetime):
            for session in closing:
                runtime.close_session(session)
                del _tabs[session]
            gc.collect()
            pa.default_memory_pool().release_unused()
