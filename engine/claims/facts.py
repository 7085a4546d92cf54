"""What follows from a file and its roles, before any model is fitted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.claims.checks import Finding, check_content, check_reading
from engine.claims.exclusions import Exclusion, find_exclusions
from engine.claims.groups import ClaimGroups, group_claims
from engine.claims.hints import suggests
from engine.claims.identity import Identities, agree_by_chance, row_hashes
from engine.claims.labels import Outcome, read_outcome
from engine.claims.roles import Roles
from engine.core.arrays import Array
from engine.reading.claims import Claims
from engine.reading.options import Kind
from engine.stats.intervals import design_effect


@dataclass(frozen=True, eq=False)
class ClaimFacts:
    claims: Claims
    roles: Roles

    @cached_property
    def outcome(self) -> Outcome | None:
        label = self.roles.label
        return None if label is None else read_outcome(self.claims[label], self.roles.positive)

    @cached_property
    def is_fraud(self) -> Array:
        """1 for the class that matters, 0 for the others, negative where not investigated."""
        assert self.outcome is not None
        return self.outcome.against_the_rest().require_enough().codes

    @cached_property
    def groups(self) -> ClaimGroups:
        return group_claims(self.claims, self.roles.claim_id, self.outcome)

    @cached_property
    def identities(self) -> Identities:
        return Identities.of(self.claims, self.roles.claim_id, self.roles.label)

    @cached_property
    def fingerprints(self) -> Array:
        """A number for each claim that another export of it has too; none if rows are too alike."""
        roles = (self.roles.claim_id, self.roles.date, self.roles.amount)
        columns = [self.claims[name] for name in roles if name and name in self.claims]
        if len(columns) < 2:
            columns = sorted(self.identities.columns, key=lambda column: column.name)
        is_coarse = agree_by_chance(columns, len(self.claims), per_row=2)
        return np.empty(0, np.uint64) if is_coarse else np.unique(row_hashes(columns))

    @cached_property
    def design_effect(self) -> float:
        """How many labelled rows are worth one independent claim."""
        assert self.outcome is not None
        classes = self.outcome.codes
        is_commonest = classes[classes >= 0] == self.outcome.counts.argmax()
        return design_effect(is_commonest - is_commonest.mean(), self.groups.verdicts[classes >= 0])

    @cached_property
    def exclusions(self) -> dict[str, Exclusion]:
        return find_exclusions(self.claims, self.roles, self.outcome, self.groups.label_owners)

    @cached_property
    def findings(self) -> list[Finding]:
        content = check_content(self.claims, self.outcome, self.exclusions, self.groups)
        return sorted([*check_reading(self.claims), *content], key=lambda found: not found.serious)

    @property
    def amount(self) -> str | None:
        """The amount's column, unless it is known only after an investigation."""
        exclusion = self.exclusions.get(str(self.roles.amount))
        return None if exclusion and exclusion.cause == "leak" else self.roles.amount

    @property
    def time_column(self) -> str | None:
        """The claim's date, or else its year."""
        years = (
            name
            for name, column in self.claims.columns.items()
            if column.kind == Kind.NUMBER
            and suggests(name, "claim year")
            and column.values.dropna().between(1900, 2200).all()
        )
        return self.roles.date or next(years, None)
