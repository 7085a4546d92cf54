"""How many claims the analyst can investigate, in what order, and at what cost."""

from dataclasses import dataclass

import numpy as np

from engine.core.arrays import Array


@dataclass(frozen=True)
class ReviewSettings:
    capacity: float = 0.05  # the share of claims that can be investigated
    by_loss: bool = False  # order by risk × amount, not by risk
    cost: float = 500.0  # of one investigation
    recovery: float = 1.0  # the share of a found fraud's amount that is saved
    typical_amount: float = 5_000.0  # of a claim, where the file has no amounts
    ranker: str | None = None  # overrules the one that cross-validation chose

    def investigations(self, n_claims: int) -> int:
        return min(n_claims, max(1, round(self.capacity * n_claims)))

    def order(self, risks: Array, amounts: Array | None) -> Array:
        """The claims' positions, the first to investigate first."""
        by_risk = np.argsort(-risks, kind="stable")
        if not self.by_loss or amounts is None:
            return by_risk
        return np.asarray(by_risk[np.argsort(-(risks * amounts)[by_risk], kind="stable")])
