"""The ways in which kernels are compiled."""

from collections.abc import Callable
from typing import Any, cast

from numba import njit

# No fast-math: sums keep their order, and NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_UNCOUNTED: dict[str, Any] = _OPTIONS | {"_nrt": False}
_INLINED: dict[str, Any] = _UNCOUNTED | {
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


def _cached[Function: Callable[..., Any]](function: Function, options: dict[str, Any]) -> Function:
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # no folder to cache in, so each start compiles again
        return cast(Function, njit(**options)(function))


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile an entry point, which may allocate arrays."""
    return _cached(function, _OPTIONS)


def hot_loop[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile without reference counting, which can double the time. It may not allocate."""
    return _cached(function, _UNCOUNTED)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a step of a hot loop into its caller, so that lanes stay in registers."""
    return cast(Function, njit(**_INLINED)(function))
