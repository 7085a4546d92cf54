"""Columns that stay out of the features unless the analyst says otherwise, and why."""

from typing import NamedTuple

import numpy as np
from scipy.special import comb
from scipy.stats import hypergeom

from engine.claims.claims import Claims
from engine.claims.column import Column
from engine.claims.kinds import FEW_VALUES
from engine.claims.labels import Outcome
from engine.claims.names import suggests
from engine.claims.options import Kind
from engine.claims.roles import Roles
from engine.claims.splits import sample_rows
from engine.kernels.tiles import Array

_PROTECTED = ("sex", "marital status", "race", "religion", "nationality")
_PROTECTED_VALUES = {
    "sex": [{"male", "female"}, {"m", "f"}, {"masculino", "femenino"}, {"masculino", "feminino"}],
    "marital status": [{"married", "single"}, {"married", "divorced"}],
    "sex and marital status": [{"husband", "wife"}],
}
# Honest columns reach about 0.80 on the first test and 0.97 on the second.
_BLANK_GIVES_AWAY, _VALUE_GIVES_AWAY = 0.95, 0.985
_BY_CHANCE = 1e-4
_SAMPLE = 50_000


class Exclusion(NamedTuple):
    cause: str  # "label", "identifier", "text", "constant", "leak" or "protected"
    reason: str


def find_exclusions(claims: Claims, roles: Roles, outcome: Outcome | None) -> dict[str, Exclusion]:
    rows = np.empty(0, np.int64)
    if outcome is not None:
        labelled = np.flatnonzero(outcome.codes >= 0)
        rows = labelled[sample_rows(outcome.codes[labelled], _SAMPLE, seed=0)]
    found = {
        name: _exclusion(column, roles, outcome, rows) for name, column in claims.columns.items()
    }
    return {name: exclusion for name, exclusion in found.items() if exclusion}


def _exclusion(
    column: Column, roles: Roles, outcome: Outcome | None, rows: Array
) -> Exclusion | None:
    if column.name == roles.label:
        return Exclusion("label", "It is the label.")
    if _is_constant(column):
        return Exclusion("constant", "It is the same on every claim.")
    if outcome is not None and (leak := _leak(column, outcome, rows)):
        return Exclusion("leak", f"It gives the outcome away: {leak}.")
    if column.kind == Kind.IDENTIFIER or column.name == roles.claim_id:
        return Exclusion("identifier", "It is an identifier: it names a claim, not a pattern.")
    if column.kind == Kind.TEXT:
        return Exclusion("text", "It is free text.")
    if attribute := _protected_attribute(column):
        return Exclusion("protected", f"It records {attribute}, which should not make a suspect.")
    if suggests(column.name, "fraud") and not suggests(column.name, "history"):
        return Exclusion("leak", "Its name says that it records the outcome.")
    return None


def _is_constant(column: Column) -> bool:
    if column.values.head(100).nunique(dropna=False) > 1:
        return False
    return column.distinct + (column.missing > 0) <= 1


def _protected_attribute(column: Column) -> str | None:
    for attribute in _PROTECTED:
        if suggests(column.name, attribute):
            return attribute
    if column.kind == Kind.CATEGORY and len(column.categories.categories) <= FEW_VALUES:
        values = {str(value).casefold() for value in column.categories.categories}
        for attribute, pairs in _PROTECTED_VALUES.items():
            if any(pair <= values and (len(max(pair)) > 1 or len(values) <= 3) for pair in pairs):
                return attribute
    return None


def _leak(column: Column, outcome: Outcome, rows: Array) -> str | None:
    values, classes = column.values.iloc[rows], outcome.codes[rows]
    if column.kind == Kind.CATEGORY or values.nunique() <= max(FEW_VALUES, len(outcome.classes)):
        codes = values.factorize(use_na_sentinel=False)[0]
        if _predicts(codes, classes, _VALUE_GIVES_AWAY):
            return "its values mirror the label"
    if len(outcome.classes) > 2:
        return None
    is_blank = values.isna().to_numpy()
    if column.kind == Kind.NUMBER:
        is_blank = is_blank | (values.to_numpy() == 0)
    # In a column of 0 and 1, zero is an ordinary answer and no blank.
    is_answer = values.nunique() == 2 and not values.isna().any()
    if not is_answer:
        if _predicts(is_blank.astype(np.int64), classes, _BLANK_GIVES_AWAY):
            return "whether it is blank or zero tells the label"
        filled = classes[~is_blank]
        if len(filled) >= max(30, classes.sum() / 5) and filled.mean() >= 0.99 > 2 * classes.mean():
            return "it is filled in only for frauds"
    if column.kind == Kind.NUMBER and not values.isna().all():
        cuts = np.nanquantile(values.to_numpy(), [classes.mean(), 1 - classes.mean()])
        sides = [(values.to_numpy() > cut).astype(np.int64) for cut in cuts]
        if any(_predicts(side, classes, _VALUE_GIVES_AWAY) for side in sides):
            return "one threshold on it tells the label"
    return None


def _predicts(codes: Array, classes: Array, threshold: float) -> bool:
    """Whether the values tell each class at `threshold` balanced accuracy, beyond any luck."""
    n_values, n_classes = codes.max() + 1, classes.max() + 1
    counts = np.bincount(codes * n_classes + classes, minlength=n_values * n_classes)
    counts = counts.reshape(n_values, n_classes)
    totals = counts.sum(axis=0)
    # A value seen once would fit any label.
    if (counts.sum(axis=1) < 2).sum() > 0.02 * len(codes) or n_values > max(2, totals.max() / 5):
        return False
    shares = counts[:, totals > 0] / totals[totals > 0]
    if shares.max(axis=1).sum() / shares.shape[1] < threshold:
        return False
    rarest = int(totals[totals > 0].argmin())
    called = counts[:, totals > 0][shares.argmax(axis=1) == rarest]
    luck = hypergeom.sf(
        called[:, rarest].sum() - 1, len(codes), totals[totals > 0][rarest], called.sum()
    )
    return bool(luck * comb(n_values, len(called)) < _BY_CHANCE)
