"""Long work is a generator of steps: the caller shows progress, and cancels by stopping."""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Step[Result]:
    done: float  # from 0 to 1
    result: Result | None = None  # so far; the last step always has one


def finish[Result](steps: Iterator[Step[Result]]) -> Result:
    result = deque(steps, maxlen=1)[0].result
    assert result is not None
    return result


def part_of[Result](
    steps: Iterator[Step[Result]], start: float, end: float
) -> Generator[Step[Any], None, Result]:
    """For `result = yield from ...`: work whose progress is one stretch of a longer job's."""
    for step in steps:
        yield Step(start + (end - start) * step.done)
    assert step.result is not None
    return step.result
