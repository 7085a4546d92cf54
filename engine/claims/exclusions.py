"""Columns that stay out of the features unless the analyst says otherwise, and why."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.claims.hints import suggests
from engine.claims.labels import Outcome
from engine.claims.leaks import find_leaks
from engine.claims.personal import personal_detail
from engine.claims.roles import Roles, propose_label
from engine.reading.claims import Claims
from engine.reading.column import Column
from engine.reading.distinct import FEW_VALUES
from engine.reading.options import Kind

_PROTECTED = ("sex", "marital status", "race", "religion", "nationality")
_PROTECTED_VALUES = {
    "sex": [{"male", "female"}, {"m", "f"}, {"masculino", "femenino"}, {"masculino", "feminino"}],
    "marital status": [{"married", "single"}, {"married", "divorced"}],
    "sex and marital status": [{"husband", "wife"}, {"mr", "mrs"}, {"mr.", "mrs."}],
}


class Exclusion(NamedTuple):
    cause: str  # label, owner, empty, constant, leak, identifier, text, personal or protected
    reason: str


def find_exclusions(
    claims: Claims, roles: Roles, outcome: Outcome | None, label_owners: Sequence[str]
) -> dict[str, Exclusion]:
    leaks = {} if outcome is None else find_leaks(claims, outcome, roles.date)
    found = {
        name: _exclusion(column, roles, leaks.get(name)) for name, column in claims.columns.items()
    }
    for name in label_owners:
        found[name] = Exclusion("owner", "The label belongs to it: a model would merely recall it.")
    if outcome is None and (unused := propose_label(claims)) is not None:
        found[unused] = Exclusion("label", "It looks like the label.")
    return {name: exclusion for name, exclusion in found.items() if exclusion}


def _exclusion(column: Column, roles: Roles, leak: str | None) -> Exclusion | None:
    if column.name == roles.label:
        return Exclusion("label", "It is the label.")
    if column.missing == len(column.values) and column.kind != Kind.IDENTIFIER:
        return Exclusion("empty", "It is empty.")
    if _is_constant(column) and not len(column.unreadable):
        return Exclusion("constant", "It is the same on every claim.")
    if leak is not None:
        return Exclusion("leak", f"It gives the outcome away: {leak}.")
    if column.kind == Kind.IDENTIFIER or column.name == roles.claim_id:
        return Exclusion("identifier", "It is an identifier: it names a claim, not a pattern.")
    if column.kind == Kind.TEXT:
        return Exclusion("text", "It is free text.")
    if detail := personal_detail(column):
        return Exclusion("personal", f"It holds {detail}, which a saved model would give away.")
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


def group_columns(claims: Claims) -> dict[str, str]:
    """The columns that hold a person's "sex" and "age", where the file has them."""
    found: dict[str, str] = {}
    for name, column in claims.columns.items():
        if _protected_attribute(column) == "sex":
            found.setdefault("sex", name)
        elif suggests(name, "person's age"):
            found.setdefault("age", name)
    return found
