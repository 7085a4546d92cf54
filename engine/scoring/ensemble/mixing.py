"""The three rankers: the BPW cluster model, boosted trees, and their blend.

Each is a logistic regression on the members' held-out log-odds, which also calibrates it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from engine.core.arrays import Array
from engine.features.logistic import fit_logistic
from engine.scoring.ensemble.linear import Linear
from engine.scoring.ensemble.selection import RankerSelection
from engine.scoring.ensemble.trees import TreeInputs, Trees
from engine.scoring.risk import RiskModel

# The members, in order: the cluster model, the linear model, then trees of each shape.
FIRST_TREES = 2
_MIX_PENALTY = 10.0


@dataclass(frozen=True, eq=False)
class Mix:
    intercept: float
    weights: Array  # by member

    @classmethod
    def fit(cls, parts: list[Mix], priors: Sequence[float], members: Array, is_fraud: Array) -> Mix:
        """The best non-negative mix of `parts`, given (members, claims) held-out log-odds."""
        columns = np.array([part.of(members) for part in parts], np.float32)
        penalties = np.full(len(parts), _MIX_PENALTY)
        intercept, shares = fit_logistic(columns, is_fraud, penalties, True, np.array(priors))
        return cls(
            float(intercept + shares @ [part.intercept for part in parts]),
            shares @ np.array([part.weights for part in parts]),
        )

    def of(self, members: Array) -> Array:
        return np.asarray(self.intercept + (self.weights[:, None] * members).sum(axis=0))


@dataclass(frozen=True, eq=False)
class Ensemble:
    cluster_model: RiskModel
    linear: Linear
    inputs: TreeInputs
    trees: list[Trees]
    mixes: dict[str, Mix]  # by ranker
    selection: RankerSelection
    n_tree_rows: int

    def _members(self, table: pd.DataFrame, weights: Array) -> tuple[Array, dict[str, Array]]:
        """The log-odds of the members that have a weight, and the weighted contributions."""
        members, totals = np.zeros((len(weights), len(table))), dict[str, Array]()
        matrix = self.inputs.matrix(table)
        for place in np.flatnonzero(weights):
            parts: Iterable[tuple[str, Array]]
            if place < FIRST_TREES:
                model = (self.cluster_model, self.linear)[place]
                members[place], parts = model.log_odds(table), model.contributions(table)
            else:
                members[place], changes = self.trees[place - FIRST_TREES].explain(matrix)
                parts = zip(self.inputs.names, changes.T, strict=True)
            for name, part in parts:
                totals[name] = totals.get(name, 0) + np.float32(weights[place]) * part
        return members, totals

    def risks(self, table: pd.DataFrame) -> dict[str, Array]:
        """By ranker."""
        members, _ = self._members(table, np.ones(FIRST_TREES + len(self.trees)))
        return {name: expit(mix.of(members)) for name, mix in self.mixes.items()}

    def explain(self, table: pd.DataFrame, ranker: str) -> tuple[Array, dict[str, Array]]:
        """Each claim's risk, and by feature what it adds to the log-odds."""
        members, contributions = self._members(table, self.mixes[ranker].weights)
        return expit(self.mixes[ranker].of(members)), contributions
