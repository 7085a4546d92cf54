"""Long work on a background thread. It survives a change of page; a newer change cancels it."""

import threading
from collections.abc import Callable, Iterator
from typing import Any

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.core.progress import Step

_POLL_SECONDS = 0.4
_STOP_SECONDS = 2
# Work that ends this soon is shown at once, with no progress bar.
_PATIENCE_SECONDS = 0.15


class Job[Result]:
    def __init__(
        self,
        steps: Iterator[Step[Result]],
        analysis: Analysis,
        depends_on: tuple[str, ...],
        variant: object,
    ) -> None:
        self.depends_on, self.key, self.variant = depends_on, analysis.key(depends_on), variant
        self.owner = type(analysis)
        self.latest: Step[Result] = Step(0.0)
        self.failure: Exception | None = None
        self._cancelled = threading.Event()
        self._thread = threading.Thread(target=self._work, args=(steps,), daemon=True)
        self._thread.start()
        self.wait(_PATIENCE_SECONDS)

    def _work(self, steps: Iterator[Step[Result]]) -> None:
        try:
            for step in steps:
                self.latest = step
                if self._cancelled.is_set():
                    return
        except Exception as error:
            self.failure = error

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def cancel(self) -> None:
        self._cancelled.set()

    def stop(self) -> None:
        """Cancel, and wait for the step in hand so that the page shows what was finished."""
        self.cancel()
        self.wait(_STOP_SECONDS)


def _jobs() -> dict[str, Job[Any]]:
    jobs: dict[str, Job[Any]] = st.session_state.setdefault("jobs", {})
    return jobs


def find(name: str) -> Job[Any] | None:
    return _jobs().get(name)


def drop(name: str) -> None:
    if job := _jobs().pop(name, None):
        job.cancel()


def drop_stale(analysis: Analysis) -> None:
    for name, job in list(_jobs().items()):
        if job.owner is type(analysis) and job.key != analysis.key(job.depends_on):
            drop(name)


def drop_all_of(analysis: Analysis) -> None:
    for name, job in list(_jobs().items()):
        if job.owner is type(analysis):
            drop(name)


def ensure[Result](
    name: str,
    analysis: Analysis,
    depends_on: tuple[str, ...],
    start: Callable[[], Iterator[Step[Result]]],
    variant: object = None,
) -> Job[Result]:
    """The job of this name, started anew unless it is for these very settings and `variant`."""
    job = find(name)
    if job is None or (job.key, job.variant) != (analysis.key(depends_on), variant):
        drop(name)
        job = _jobs()[name] = Job(start(), analysis, depends_on, variant)
    return job


def watch[Result](
    job: Job[Result], title: str, draw: Callable[[Result], None], partial: bool = True
) -> None:
    """Draw a job's result, and while it runs its progress and what it has so far."""
    was_running = job.running
    if not was_running and job.failure is not None:
        raise job.failure

    @st.fragment(run_every=_POLL_SECONDS if was_running else None)
    def refresh() -> None:
        if was_running and not job.running:
            st.rerun()
        step = job.latest
        if step.result is not None and (partial or not was_running):
            draw(step.result)
        if was_running:
            st.progress(min(step.done, 1.0), title)

    refresh()


def result[Result](job: Job[Result], title: str) -> Result:
    """What a job has made. Until then the page ends here, with its progress."""
    if job.running or job.failure is not None or job.latest.result is None:
        watch(job, title, lambda _result: None)
        # It may have ended between the two looks, and then nothing would draw the page again.
        if not job.running and job.latest.result is not None:
            st.rerun()
        st.stop()
    return job.latest.result
