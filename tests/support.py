"""Data that several test files make."""

from types import SimpleNamespace

import numpy as np

from engine import read_claims
from engine.analysis.analysis import Analysis
from engine.claims.roles import propose_roles
from engine.core.progress import finish
from engine.export.results import ADDED_COLUMNS
from engine.export.scored_claims import export_scored
from engine.reading.options import ReadOptions
from engine.reading.reader import read_cells
from engine.storage.books import book_names, book_of
from engine.storage.decision_log import decisions_in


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


def cells(content, **options):
    """A table or a file's bytes, as new claims that are yet to be read."""
    content = content if isinstance(content, bytes) else as_csv(content)
    return read_cells(content, ReadOptions(**options))


def scored(model, content, **options):
    """The columns that `score` adds."""
    claims = model.schema.read(cells(content, **options))
    result = finish(model.score(model.schema.transform(claims)))
    table = export_scored(model, claims, result).table.iloc[:, -len(ADDED_COLUMNS) :]
    return table.assign(risk_score=result.scores.values)


def all_decisions():
    """In the test's workspace, book by book."""
    chosen = (SimpleNamespace(book=name) for name in book_names())
    return [decision for each in chosen for decision in decisions_in(book_of(each))]
