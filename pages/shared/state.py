"""The tab's analysis. Nothing here is shared between visitors."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import ROLES
from engine.analysis.groups import GroupAnalysis
from engine.claims.sample import sample_claims
from engine.core.errors import AmbiguousFileError, InputError
from engine.export.tables import Export
from engine.reading.claims import Claims
from engine.reading.options import ReadOptions
from engine.reading.reader import parse_cells, type_columns
from pages.shared import jobs
from pages.shared.text import plain

# The analysis that every page works on, and the one that the Groups tab keeps to itself.
SHARED, GROUPS = "analysis", "groups"
KEPT_WIDGETS = "kept_widgets"
_MAX_UNDO_STEPS, _MAX_UNDO_READINGS = 50, 2


@dataclass(frozen=True)
class Upload:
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


class DoubtfulFileError(InputError):
    """A file that can be read, but is not worth the open analysis unless the analyst says so."""


class _Earlier(NamedTuple):
    analysis: Analysis
    source: Upload


@dataclass(frozen=True)
class Unread:
    """A file that could not be read yet. The open analysis stays as it was."""

    source: Upload
    error: InputError

    @property
    def question(self) -> AmbiguousFileError | None:
        return self.error if isinstance(self.error, AmbiguousFileError) else None


def current() -> Analysis | None:
    analysis: Analysis | None = st.session_state.get(SHARED)
    return analysis


def source() -> Upload:
    opened: Upload = st.session_state["source"]
    return opened


def unread() -> Unread | None:
    waiting: Unread | None = st.session_state.get("unread")
    return waiting


@contextmanager
def refusal_shown() -> Iterator[None]:
    """In a callback: if the engine refuses, the page says why."""
    try:
        yield
    except InputError as error:
        st.session_state["refusal"] = str(error)


def change(edit: Callable[[Any], Analysis], slot: str = SHARED) -> None:
    with refusal_shown():
        changed = edit(st.session_state[slot])
        if slot == SHARED:
            _remember(changed)
        keep(changed)


def history() -> tuple[_Earlier, ...]:
    """What Undo goes back through, oldest first."""
    steps: tuple[_Earlier, ...] = st.session_state.get("history", ())
    return steps


def _remember(new: Analysis) -> None:
    """Before `new` takes the open analysis's place."""
    if (old := current()) is None:
        return
    steps = [*history(), _Earlier(old, source())]
    if new.claims.sha256 != old.claims.sha256:
        # Of another file only the latest work is kept, and only if anything was done to it.
        if any(step.analysis.claims.sha256 == old.claims.sha256 for step in steps[:-1]):
            st.toast(f"Undo brings back your work on {plain(old.claims.name)}.")
        else:
            steps.pop()
        steps = steps[-1:]
    if old.memo is not new.memo:
        old.memo.clear()
    readings = list(dict.fromkeys(step.analysis.claims for step in reversed(steps)))
    steps = [step for step in steps if step.analysis.claims in readings[:_MAX_UNDO_READINGS]]
    st.session_state["history"] = tuple(steps[-_MAX_UNDO_STEPS:])


def undo() -> None:
    if steps := history():
        st.session_state.update(history=steps[:-1], source=steps[-1].source, unread=None)
        keep(steps[-1].analysis)


def take_refusal() -> str | None:
    refusal: str | None = st.session_state.pop("refusal", None)
    return refusal


def open_sample() -> None:
    content = Export(sample_claims()).to_bytes("csv")
    open_file(Upload("synthetic_sample.csv", content, synthetic=True))


def open_file(new: Upload) -> None:
    """The open file over again changes nothing, not even the corrections to its reading."""
    assert isinstance(new.content, bytes)
    analysis = current()
    if analysis is not None and hashlib.sha256(new.content).hexdigest() == analysis.claims.sha256:
        st.session_state.update(source=replace(source(), content=new.content), unread=None)
    else:
        open_source(new)


def open_source(new: Upload, is_wanted_anyway: bool = False) -> None:
    """Read a file. Reading the open one again keeps the roles and settings that still apply."""
    try:
        with st.spinner("Reading the claims"):
            claims, old = new.read(), current()
            if old is not None and old.claims.sha256 == claims.sha256:
                analysis = old.reread(claims)
            else:
                analysis = Analysis.start(claims)
                if old is not None and not is_wanted_anyway and analysis.why_not_claims:
                    raise DoubtfulFileError(analysis.why_not_claims)
    except InputError as error:
        st.session_state["unread"] = Unread(new, error)
        return
    replace_work(analysis, new)


def adopt(saved: Analysis) -> None:
    claims = saved.claims
    replace_work(saved, Upload(claims.name, claims, claims.options, claims.synthetic))


def replace_work(analysis: Analysis, opened: Upload) -> None:
    _remember(analysis)
    st.session_state.update(source=opened, unread=None)
    keep(analysis)


def forget_unread() -> None:
    """An error ends with the visit to the page. A question waits for its answer."""
    if (waiting := unread()) is not None and waiting.question is None:
        st.session_state["unread"] = None


def slot_of(analysis: Analysis) -> str:
    return GROUPS if isinstance(analysis, GroupAnalysis) else SHARED


def keep(analysis: Analysis) -> None:
    st.session_state[slot_of(analysis)] = analysis
    jobs.drop_stale(analysis)
    groups = st.session_state.get(GROUPS)
    if groups is not None and groups.key(ROLES) != analysis.key(ROLES):
        del st.session_state[GROUPS]
        jobs.drop_all_of(groups)
