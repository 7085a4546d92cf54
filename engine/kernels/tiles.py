"""The memory layout that the kernels share: centred, column-major tiles of 64 rows."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from engine.core.arrays import Array
from engine.core.threads import run_all, shares
from engine.kernels.jit import hot_loop, inlined
from engine.kernels.lanes import LANES, broadcast, load, multiply_add, total, widen

# Sums are kept per block and added in block order, so the thread count never changes a result.
BLOCK_TILES = 512
_CACHE_LINE = 64
_MEDIAN_SAMPLE = 128
# Squares of these, summed over millions of rows, still fit in float32.
_SINGLE_RANGE = (1e-24, 1e30)


class Tiles(NamedTuple):
    values: Array  # (tiles, columns, 64); the rows past `n_rows` are zero
    n_rows: int
    origin: Array  # (columns,) what was subtracted from every row
    sums: Array  # (columns,) of the centred values
    squares: Array  # (columns,) sums of the squared centred values

    @property
    def n_blocks(self) -> int:
        return -(-len(self.values) // BLOCK_TILES)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.__array_interface__["data"][0] % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def to_tiles(X: Array, dtype: DTypeLike = np.float32, origin: Array | None = None) -> Tiles:
    """Lay out the (rows, columns) matrix `X`, in float64 if float32 cannot hold its squares.

    Centring saves the digits of raw amounts and coordinates. The default origin is a median,
    because one huge claim would drag a mean away from all the others.
    """
    n_rows, n_columns = X.shape
    if origin is None:
        sample = np.sort(X[:: max(1, n_rows // _MEDIAN_SAMPLE)], axis=0)
        origin = sample[len(sample) // 2]
    # A fresh array: a read-only one would have every kernel compiled again.
    origin = np.array(origin, np.float64)
    n_tiles = -(-n_rows // LANES)
    values = aligned_zeros((n_tiles, n_columns, LANES), dtype)
    moments = np.zeros((-(-n_tiles // BLOCK_TILES), 2, n_columns))
    run_all(lambda blocks: _fill(X, origin, values, moments, *blocks), shares(len(moments)))
    with np.errstate(invalid="ignore"):
        sums, squares = moments.sum(axis=0)
    largest = squares.max()
    if values.itemsize == 4 and largest != 0 and not _SINGLE_RANGE[0] < largest < _SINGLE_RANGE[1]:
        return to_tiles(X, np.float64, origin)
    return Tiles(values, n_rows, origin, sums, squares)


@hot_loop
def _fill(X: Array, origin: Array, values: Array, moments: Array, first: int, stop: int) -> None:
    n_rows, n_columns = X.shape
    for tile in range(first * BLOCK_TILES, min(stop * BLOCK_TILES, len(values))):
        rows = X[tile * LANES : min((tile + 1) * LANES, n_rows)]
        # In the order in which the input lies in memory.
        if X.strides[0] < X.strides[1]:
            for column in range(n_columns):
                for lane in range(len(rows)):
                    values[tile, column, lane] = rows[lane, column] - origin[column]
        else:
            for lane in range(len(rows)):
                for column in range(n_columns):
                    values[tile, column, lane] = rows[lane, column] - origin[column]
        for column in range(n_columns):
            lanes = widen(load(values, (tile * n_columns + column) * LANES))
            moments[tile // BLOCK_TILES, 0, column] += total(lanes)
            moments[tile // BLOCK_TILES, 1, column] += total(lanes * lanes)


@inlined
def rows_below(limit: int, tile: int) -> np.uint64:
    """The mask of the rows of `tile` whose number is below `limit`."""
    count = limit - tile * LANES
    if count >= LANES:
        return ~np.uint64(0)
    return (np.uint64(1) << np.uint64(max(count, 0))) - np.uint64(1)


@inlined
def copy_row(values: Array, row: int, point: Array) -> None:
    for column in range(len(point)):
        point[column] = values[row // LANES, column, row % LANES]


@inlined
def squared_distances(values: Array, tile: int, point: Array) -> Any:
    """From each row of a tile to `point`."""
    squares = broadcast(0.0, values)
    for column in range(len(point)):
        gaps = load(values, (tile * len(point) + column) * LANES) - broadcast(point[column], values)
        squares = multiply_add(gaps, gaps, squares)
    return squares


def class_masks(classes: Array, n_classes: int) -> Array:
    """(tiles, classes) masks of the rows in each class; a negative class is in none."""
    padded = np.full(-(-len(classes) // LANES) * LANES, -1)
    padded[: len(classes)] = classes
    bits = np.packbits(padded == np.arange(n_classes)[:, None], axis=1, bitorder="little")
    return np.ascontiguousarray(bits.view("<u8").T)
