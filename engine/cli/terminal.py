"""Progress and messages, all on standard error."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.progress import Progress

from engine.core.progress import Step, finish
lazy from engine.analysis.analysis import Analysis
lazy from engine.claims.roles import propose_label


def status(title: str) -> Any:
    return Console(stderr=True).status(title)


def follow[Result](title: str, steps: Iterator[Step[Result]]) -> Result:
    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(title, total=1)

        def shown(step: Step[Result]) -> Step[Result]:
            bar.update(task, completed=step.done)
            return step

        return finish(map(shown, steps))


def printable(text: object) -> str:
    """A file's text must not move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def warn(analysis: Analysis) -> None:

    if analysis.outcome is not None and analysis.outcome.positive is not None:
        say(analysis.outcome.sentence)
    for finding in analysis.facts.findings:
        if finding.serious or finding.counts_rows:
            say(str(finding))
    if analysis.outcome is None and (label := propose_label(analysis.claims)):
        say(
            f'Column "{label}" looks like a label and was not used: to learn from it, give --label.'
        )
