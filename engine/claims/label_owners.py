"""Finding a label that is about a party, such as a provider, and is repeated on all its claims."""

import numpy as np
import pandas as pd

from engine.claims.hints import suggests
from engine.core.arrays import Array
from engine.reading.claims import Claims
from engine.reading.distinct import FEW_VALUES
from engine.reading.options import Kind

# Of the disagreements that chance would give, of which there must be enough to miss.
_MAX_DISAGREEMENT, _MIN_EXPECTED = 0.05, 15
# Of each of two classes. A column with fewer just spells the outcome another way.
_MIN_OWNERS = 5


def find_label_owners(claims: Claims, label: str, classes: Array, rows: Array) -> list[str]:
    """The columns within whose values the label never varies, the one with the fewest first.

    `rows` is a mask of labelled claims, none of them a copy of another.
    """
    found = {}
    for name, column in claims.columns.items():
        if name == label or column.kind == Kind.DATE or suggests(name, "verdict"):
            continue
        if count := _count_owners(column.values[rows], classes[rows]):
            found[name] = count
    owners = sorted(found, key=found.__getitem__)
    # A party's premium or size follows it, and is an honest feature once parties are kept apart.
    return [name for name in owners if claims[name].kind != Kind.NUMBER] or owners[:1]


def disagreements(codes: Array, classes: Array) -> tuple[int, float]:
    """How many rows differ in class from the first with their code, and how many by chance."""
    _, first_rows, places = np.unique(codes, return_index=True, return_inverse=True)
    shares = np.bincount(classes) / max(1, len(classes))
    by_chance = (len(codes) - len(first_rows)) * (1 - (shares**2).sum())
    return int((classes != classes[first_rows][places]).sum()), float(by_chance)


def _count_owners(values: pd.Series, classes: Array) -> int:
    """How many values a column has if they own the label, and else 0."""
    is_number = values.dtype == np.float64
    if is_number and (values % 1 > 0).any():
        return 0
    codes, distinct = values.factorize(sort=is_number)
    is_filled = codes >= 0
    if not FEW_VALUES < len(distinct) < is_filled.sum() - _MIN_EXPECTED:
        return 0
    if 2 * is_filled.sum() < len(codes):
        return 0
    codes, classes = codes[is_filled], classes[is_filled]
    seen, by_chance = disagreements(codes, classes)
    if by_chance < _MIN_EXPECTED or seen > _MAX_DISAGREEMENT * by_chance:
        return 0
    of_values = np.empty(len(distinct), np.int64)
    of_values[codes] = classes
    of_owners = of_values[np.bincount(codes) > 1]
    # Numbers that a threshold sorts into the classes are a score, not somebody's id.
    is_sorted = is_number and np.count_nonzero(np.diff(of_owners)) < 2 * _MIN_OWNERS
    return 0 if is_sorted or (np.bincount(of_owners) >= _MIN_OWNERS).sum() < 2 else len(distinct)
