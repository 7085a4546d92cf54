"""Data that several test files make."""

import numpy as np

from engine import read_claims
from engine.analysis import Analysis
from engine.claims.roles import propose_roles


def skewed(generator, n_rows, n_columns):
    """Overlapping groups with long tails."""
    centres = generator.normal(0, 1.2, (5, n_columns))
    X = centres[generator.integers(0, 5, n_rows)] + generator.normal(size=(n_rows, n_columns))
    X[:, ::2] = np.exp(X[:, ::2] / 2)
    return X


def as_csv(table):
    return table.to_csv(index=False).encode()


def analyse(table, label="fraud", positive=None, seed=0):
    claims = read_claims(as_csv(table))
    return Analysis.start(claims, propose_roles(claims).labelled(label, positive), seed)
