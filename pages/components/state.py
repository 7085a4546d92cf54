"""The tab's analysis. Nothing here is shared between visitors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from engine.analysis import Analysis
from engine.claims.claims import Claims
from engine.claims.options import ReadOptions
from engine.claims.reader import parse_cells, type_columns
from engine.claims.sample import sample_claims
from engine.errors import AmbiguousFileError, InputError
from engine.group_analysis import GroupAnalysis
from engine.output.tables import Export
from engine.settings import ROLES
from pages.components import jobs

# The analysis that every page works on, and the one that the Groups tab keeps to itself.
SHARED, GROUPS = "analysis", "groups"


@dataclass(frozen=True)
class Source:
    """A file, kept so that it can be read again in another way."""

    name: str
    content: bytes | Claims  # of a saved analysis, only the cells are left
    options: ReadOptions = ReadOptions()
    synthetic: bool = False

    def read(self) -> Claims:
        cells = self.content
        if isinstance(cells, bytes):
            cells = parse_cells(cells, self.name, self.options)
        return type_columns(replace(cells, options=self.options, synthetic=self.synthetic))


@dataclass(frozen=True)
class Unread:
    """A file that could not be read yet. The open analysis stays as it was."""

    source: Source
    error: InputError

    @property
    def question(self) -> AmbiguousFileError | None:
        return self.error if isinstance(self.error, AmbiguousFileError) else None


def current() -> Analysis | None:
    analysis: Analysis | None = st.session_state.get(SHARED)
    return analysis


def source() -> Source:
    opened: Source = st.session_state["source"]
    return opened


def unread() -> Unread | None:
    waiting: Unread | None = st.session_state.get("unread")
    return waiting


def require_analysis() -> Analysis:
    if (analysis := current()) is None:
        st.info("Open some claims first.", icon=":material/info:")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Open the sample", type="primary", on_click=open_sample)
            st.page_link(
                "pages/claims.py",
                label="Upload a file, or open a saved analysis",
                icon=":material/upload:",
            )
        st.stop()
    return analysis


@contextmanager
def refusal_shown() -> Iterator[None]:
    """In a callback: if the engine refuses, the page says why."""
    try:
        yield
    except InputError as error:
        st.session_state["refusal"] = str(error)


def change(edit: Callable[[Any], Analysis], slot: str = SHARED) -> None:
    with refusal_shown():
        keep(edit(st.session_state[slot]))


def take_refusal() -> str | None:
    refusal: str | None = st.session_state.pop("refusal", None)
    return refusal


def open_sample() -> None:
    content = Export(sample_claims()).to_bytes("csv")
    open_source(Source("synthetic_sample.csv", content, synthetic=True))


def open_source(new: Source) -> None:
    """Read a file. Reading the open one again keeps the roles and settings that still apply."""
    try:
        with st.spinner("Reading the claims"):
            claims, analysis = new.read(), current()
            is_reread = analysis is not None and analysis.claims.sha256 == claims.sha256
            analysis = analysis.reread(claims) if analysis and is_reread else Analysis.start(claims)
    except InputError as error:
        st.session_state["unread"] = Unread(new, error)
        return
    st.session_state.update(source=new, unread=None)
    keep(analysis)


def adopt(saved: Analysis) -> None:
    claims = saved.claims
    source = Source(claims.name, claims, claims.options, claims.synthetic)
    st.session_state.update(source=source, unread=None)
    keep(saved)


def slot_of(analysis: Analysis) -> str:
    return GROUPS if isinstance(analysis, GroupAnalysis) else SHARED


def keep(analysis: Analysis) -> None:
    st.session_state[slot_of(analysis)] = analysis
    jobs.drop_stale(analysis)
    groups = st.session_state.get(GROUPS)
    if groups is not None and groups.key(ROLES) != analysis.key(ROLES):
        del st.session_state[GROUPS]
        jobs.drop_all_of(groups)
