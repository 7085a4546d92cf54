"""Powers of lanes, which processors have no instruction for."""

from typing import Any

from engine.kernels.jit import inlined
from engine.kernels.lanes import (
    binary_exponent,
    broadcast,
    maximum,
    multiply_add,
    rounded,
    two_to_the,
)

_LOG_2 = 0.6931471805599453
_ROOT_2 = 1.4142135623730951
# Smaller results are no different from zero here, and subnormal numbers are slow.
_LOWEST_EXPONENT = -100.0
_LARGEST_WHOLE_POWER = 4


@inlined
def power(base: Any, exponent: float) -> Any:
    """Of lanes in (0, 1], to a positive `exponent`, good to about seven digits."""
    if exponent <= _LARGEST_WHOLE_POWER and exponent == int(exponent):
        product = base
        for _ in range(int(exponent) - 1):
            product = product * base
        return product
    logarithm = _log2(base) * broadcast(exponent, base)
    return _exp2(maximum(logarithm, broadcast(_LOWEST_EXPONENT, base)))


@inlined
def _log2(x: Any) -> Any:
    """With x = 2ᵉ·f and f near 1: e + 2·artanh((f − 1)/(f + 1)) / ln 2."""
    whole, one = binary_exponent(x * broadcast(_ROOT_2, x)), broadcast(1.0, x)
    near_one = x * two_to_the(broadcast(0.0, x) - whole)
    ratio = (near_one - one) / (near_one + one)
    series = broadcast(1 / 9, x)
    for coefficient in (1 / 7, 1 / 5, 1 / 3, 1.0):
        series = multiply_add(series, ratio * ratio, broadcast(coefficient, x))
    return multiply_add(series * ratio, broadcast(2 / _LOG_2, x), whole)


@inlined
def _exp2(x: Any) -> Any:
    whole = rounded(x)
    rest = (x - whole) * broadcast(_LOG_2, x)
    series = broadcast(1 / 5040, x)
    for coefficient in (1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = multiply_add(series, rest, broadcast(coefficient, x))
    return series * two_to_the(whole)
