"""Boosted trees as plain arrays: what a model stores and scores with, without XGBoost."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from engine.core.arrays import Array
from engine.features.levels import Levels, is_categorical
from engine.features.pooling import RARE, code_numbers
from engine.kernels.trees import walk_trees
from engine.reading.distinct import FEW_VALUES

MAX_CATEGORIES = 250
_LARGEST = 1e30


@dataclass(frozen=True, eq=False)
class Codes:
    """A number for each level. The rare ones and those never seen share 0."""

    levels: Levels
    numbers: Array

    @classmethod
    def fit(cls, values: pd.Series) -> Codes:
        levels = Levels.fit(values)
        counts = np.bincount(levels.codes(values), minlength=len(levels) + 1)
        commonest = np.argsort(-counts, kind="stable")[: min(MAX_CATEGORIES, (counts > 0).sum())]
        numbers = np.zeros(len(counts), np.int64)
        numbers[commonest] = 1 + np.arange(len(commonest))
        return cls(levels, numbers)


@dataclass(frozen=True, eq=False)
class TreeInputs:
    features: dict[str, Codes | None]  # None for a number
    ordered: list[str]  # categories that are all numbers, such as postcodes: their order counts too

    @classmethod
    def fit(cls, table: pd.DataFrame) -> TreeInputs:
        features = {str(n): Codes.fit(v) if is_categorical(v) else None for n, v in table.items()}
        many = [n for n, codes in features.items() if codes and len(codes.levels) > FEW_VALUES]
        return cls(features, [name for name in many if _are_numbers(table[name])])

    @property
    def names(self) -> list[str]:
        """The feature behind each column."""
        return [*self.features, *self.ordered]

    def matrix(self, table: pd.DataFrame) -> Array:
        columns = np.empty((len(self.names), len(table)), np.float32)
        for column, (name, codes) in zip(columns, self.features.items(), strict=False):
            column[:] = (
                table[name].to_numpy().clip(-_LARGEST, _LARGEST)
                if codes is None
                else codes.numbers[codes.levels.codes(table[name])]
            )
        for column, name in zip(columns[len(self.features) :], self.ordered, strict=True):
            column[:] = _numbers(table[name])[table[name].array.codes]
        return np.ascontiguousarray(columns.T)


def _are_numbers(values: pd.Series) -> bool:
    return bool((np.isfinite(_numbers(values)[:-1]) | (values.cat.categories == RARE)).all())


def _numbers(values: pd.Series) -> Array:
    """Each category as a number, or NaN; and last a NaN for the missing."""
    return np.append(code_numbers(values.cat.categories), np.nan)


@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of every tree in a row; see `walk_trees`. A node's value is its leaves' mean."""

    start: float
    roots: Array
    depths: Array
    columns: Array
    ranges: Array
    children: Array
    values: Array

    def __post_init__(self) -> None:
        # The kernel trusts these, and they may have come from a file.
        n_nodes = len(self.values)
        shapes = (self.columns.shape, self.ranges.shape, self.children.shape, self.depths.shape)
        is_whole = shapes == ((n_nodes,), (n_nodes, 2), (n_nodes, 3), self.roots.shape)
        if not is_whole or max(self.children.max(), self.roots.max()) >= n_nodes:
            raise ValueError("The trees' arrays do not fit together.")

    @classmethod
    def from_xgboost(cls, document: dict[str, Any], base_rate: float) -> Trees:
        """From a booster's JSON, in which a split on a category sends just that one right."""
        trees = [_nodes(tree) for tree in document["learner"]["gradient_booster"]["model"]["trees"]]
        depths, columns, ranges, children, values = zip(*trees, strict=True)
        roots = np.cumsum([0, *map(len, values)])[:-1]
        return cls(
            float(logit(base_rate)),
            roots.astype(np.uint32),
            np.array(depths),
            np.concatenate(columns).astype(np.uint32),
            np.concatenate(ranges).astype(np.float32),
            np.concatenate([c + root for c, root in zip(children, roots, strict=True)]).astype(
                np.uint32
            ),
            np.concatenate(values).astype(np.float32),
        )

    def explain(self, X: Array) -> tuple[Array, Array]:
        """The log-odds of `TreeInputs.matrix`, and (rows, columns) contributions to them."""
        if self.columns.max() >= X.shape[1]:
            raise ValueError("The trees split on a column that the inputs lack.")
        arrays = self.roots, self.depths, self.columns, self.ranges, self.children, self.values
        totals, changes = walk_trees(X, *arrays)
        return self.start + totals, changes


def _nodes(tree: dict[str, Any]) -> tuple[int, Array, Array, Array, Array]:
    left, right, weights = tree["left_children"], tree["right_children"], tree["sum_hessian"]
    # A leaf keeps its value where a split keeps its threshold.
    values, depths = list(tree["split_conditions"]), [0] * len(left)
    for node in reversed(range(len(left))):
        if (one := left[node]) >= 0:
            other = right[node]
            total = weights[one] + weights[other]
            values[node] = (values[one] * weights[one] + values[other] * weights[other]) / total
            depths[node] = 1 + max(depths[one], depths[other])
    ranges = np.column_stack([tree["split_conditions"], np.full(len(left), 10 * _LARGEST)])
    ranges[tree["categories_nodes"]] = np.array(tree["categories"])[:, None]
    ways = np.column_stack([left, right, np.where(tree["default_left"], left, right)])
    children = np.where(ways < 0, np.arange(len(left))[:, None], ways)
    return depths[0], np.array(tree["split_indices"]), ranges, children, np.array(values)
