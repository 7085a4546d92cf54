"""Portable vector operations for numba kernels.

A `Lanes` value holds one number for each of the 64 rows of a tile, and a mask is a `uint64` with
one bit per row. LLVM maps both onto whatever vector registers the processor has. `+`, `-`, `*`
and `/` work lane by lane. Offsets count elements from the start of a C-contiguous array, unchecked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

LANES = 64

# Callers do not pass the first parameter, the typing context, so no signature would be true.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic


class Lanes(types.Type):
    def __init__(self, dtype: Any, width: int = LANES) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(name=f"Lanes({dtype}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _operation(result_type: Any, argument_types: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """What `intrinsic` expects: a signature, and code from `emit(builder, *arguments)`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return emit(builder, *arguments)

    return result_type(*argument_types), generate


def _address(builder: Any, data: Any, offset: Any, width: int) -> Any:
    return builder.bitcast(
        builder.gep(data, [offset]), ir.VectorType(data.type.pointee, width).as_pointer()
    )


def _llvm(builder: Any, name: str, *arguments: Any) -> Any:
    vector = arguments[0].type
    suffix = f"v{vector.count}{vector.element.intrinsic_name}"
    signature = ir.FunctionType(vector, [vector] * len(arguments))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}")
    return builder.call(function, arguments)


def _pick(builder: Any, vector: Any, positions: Any) -> Any:
    picks = ir.Constant(ir.VectorType(ir.IntType(32), len(positions)), list(positions))
    return builder.shuffle_vector(vector, vector, picks)


def _loader(width: int) -> Any:
    @intrinsic
    def load_lanes(_context: Any, array: Any, offset: Any) -> Any:
        def emit(builder: Any, data: Any, offset: Any) -> Any:
            return builder.load(_address(builder, data, offset, width), align=4)

        return _operation(Lanes(array.dtype, width), (array, types.intp), emit)

    return load_lanes


# `load(array, offset)` reads 64 elements; the narrower two serve vectors along a row.
load, load_32, load_8 = _loader(LANES), _loader(32), _loader(8)


@intrinsic
def widen(_context: Any, a: Any) -> Any:
    """`a` in float64."""

    def emit(builder: Any, vector: Any) -> Any:
        wide = ir.VectorType(ir.DoubleType(), a.width)
        return vector if vector.type == wide else builder.fpext(vector, wide)

    return _operation(Lanes(types.float64, a.width), (a,), emit)


@intrinsic
def store(_context: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def emit(builder: Any, data: Any, offset: Any, vector: Any) -> None:
        builder.store(vector, _address(builder, data, offset, lanes.width), align=4)

    return _operation(types.void, (array, types.intp, lanes), emit)


@intrinsic
def broadcast(_context: Any, value: Any, like: Any) -> Any:
    """`value` in every lane, with the precision and width of the lanes or array `like`."""
    result = Lanes(like.dtype, getattr(like, "width", LANES))

    def emit(builder: Any, scalar: Any, _like: Any) -> Any:
        empty = ir.Constant(ir.VectorType(scalar.type, result.width), None)
        first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
        return _pick(builder, first, [0] * result.width)

    return _operation(result, (like.dtype, like), emit)


@intrinsic
def multiply_add(_context: Any, a: Any, b: Any, c: Any) -> Any:
    """a × b + c."""
    return _operation(a, (a, b, c), lambda builder, *abc: _llvm(builder, "fmuladd", *abc))


def _lane_by_lane(name: str) -> Any:
    @intrinsic
    def apply(_context: Any, a: Any) -> Any:
        return _operation(a, (a,), lambda builder, vector: _llvm(builder, name, vector))

    return apply


square_root, absolute, rounded = map(_lane_by_lane, ("sqrt", "fabs", "rint"))


def _chooser(comparison: str) -> Any:
    @intrinsic
    def choose(_context: Any, a: Any, b: Any) -> Any:
        def emit(builder: Any, left: Any, right: Any) -> Any:
            return builder.select(builder.fcmp_ordered(comparison, left, right), left, right)

        return _operation(a, (a, b), emit)

    return choose


minimum, maximum = _chooser("<"), _chooser(">")


def _float_layout(lanes: Lanes) -> tuple[Any, Any, Any]:
    """The integer vector of the same size, and the fraction's bits and exponent's bias in it."""
    integers = ir.VectorType(ir.IntType(lanes.dtype.bitwidth), lanes.width)
    fraction, bias = (23, 127) if lanes.dtype.bitwidth == 32 else (52, 1023)
    return integers, integers([fraction] * lanes.width), integers([bias] * lanes.width)


@intrinsic
def binary_exponent(_context: Any, a: Any) -> Any:
    """⌊log₂ a⌋, for positive normal numbers."""

    def emit(builder: Any, vector: Any) -> Any:
        integers, fraction, bias = _float_layout(a)
        biased = builder.lshr(builder.bitcast(vector, integers), fraction)
        return builder.sitofp(builder.sub(biased, bias), vector.type)

    return _operation(a, (a,), emit)


@intrinsic
def two_to_the(_context: Any, a: Any) -> Any:
    """2ᵃ, for whole numbers within the range of normal exponents."""

    def emit(builder: Any, vector: Any) -> Any:
        integers, fraction, bias = _float_layout(a)
        biased = builder.add(builder.fptosi(vector, integers), bias)
        return builder.bitcast(builder.shl(biased, fraction), vector.type)

    return _operation(a, (a,), emit)


@intrinsic
def less(_context: Any, a: Any, b: Any) -> Any:
    """The mask of the lanes where a < b."""

    def emit(builder: Any, left: Any, right: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered("<", left, right), ir.IntType(LANES))

    return _operation(types.uint64, (a, b), emit)


@intrinsic
def keep(_context: Any, mask: Any, a: Any) -> Any:
    """`a` in the lanes of `mask`, zero in the others."""

    def emit(builder: Any, bits: Any, vector: Any) -> Any:
        chosen = builder.bitcast(bits, ir.VectorType(ir.IntType(1), LANES))
        return builder.select(chosen, vector, ir.Constant(vector.type, None))

    return _operation(a, (types.uint64, a), emit)


@intrinsic
def total(_context: Any, a: Any) -> Any:
    """The sum of the lanes, by halving: the same order on every processor."""

    def emit(builder: Any, vector: Any) -> Any:
        while (half := vector.type.count // 2) > 0:
            low = _pick(builder, vector, range(half))
            vector = builder.fadd(low, _pick(builder, vector, range(half, 2 * half)))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return _operation(a.dtype, (a,), emit)


@intrinsic
def count_rows(_context: Any, mask: Any) -> Any:
    return _operation(types.int64, (types.uint64,), lambda builder, bits: builder.ctpop(bits))


@intrinsic
def first_row(_context: Any, mask: Any) -> Any:
    """The position of the lowest bit of a mask that is not empty."""
    return _operation(
        types.int64, (types.uint64,), lambda builder, bits: builder.cttz(bits, ir.IntType(1)(1))
    )


@intrinsic
def without_first_row(_context: Any, mask: Any) -> Any:
    def emit(builder: Any, bits: Any) -> Any:
        return builder.and_(bits, builder.sub(bits, bits.type(1)))

    return _operation(types.uint64, (types.uint64,), emit)


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_context: Any, a: Any, b: Any) -> Any:
        return _operation(a, (a, b), lambda builder, *ab: getattr(builder, instruction)(*ab))

    @overload(symbol, inline="always")
    def _for_lanes(a: Any, b: Any) -> Any:
        def implementation(a: Any, b: Any) -> Any:
            return apply(a, b)

        return implementation if isinstance(a, Lanes) and a == b else None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
