"""Results that are remembered until a setting that they depend on changes."""

from collections.abc import Callable
from typing import Any


class Stage[Value]:
    """A property of an analysis, or a function of one. The value lives in the analysis's memo."""

    def __init__(self, compute: Callable[[Any], Value], depends_on: tuple[str, ...]) -> None:
        self._compute, self._depends_on = compute, depends_on

    def __call__(self, analysis: Any) -> Value:
        key = analysis.key(self._depends_on)
        remembered = analysis.memo.get(self)
        if remembered is None or remembered[0] != key:
            remembered = analysis.memo[self] = key, self._compute(analysis)
        value: Value = remembered[1]
        return value

    def __get__(self, analysis: Any, _owner: type) -> Value:
        return self(analysis)


def stage[Value](*depends_on: str) -> Callable[[Callable[[Any], Value]], Stage[Value]]:
    return lambda compute: Stage(compute, depends_on)
