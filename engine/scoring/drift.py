"""Which features of new claims are distributed otherwise than the model's were."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import chi2, false_discovery_control

from engine.core.arrays import Array
from engine.core.wording import listed
from engine.scoring.model import Model

# The customary limit for the population stability index.
_NOTABLE = 0.1
_SIGNIFICANCE = 0.01
_MIN_EXPECTED = 5
_NAMED = 8


@dataclass(frozen=True, eq=False)
class Drift:
    model: Model
    counts: dict[str, Array]  # by feature: the new claims at each level, and last at unseen ones

    @classmethod
    def of(cls, model: Model, table: pd.DataFrame) -> Drift:
        counts = {
            name: np.bincount(past.levels.codes(table[name]), minlength=len(past.levels) + 1)
            for name, past in model.past.items()
            # One week's claims are never spread over the months.
            if model.schema.features[name].part != "month"
        }
        return cls(model, counts)

    @property
    def table(self) -> pd.DataFrame:
        """A row per feature, the most changed first."""
        rows = [self._row(name, counts) for name, counts in self.counts.items()]
        table = pd.DataFrame(rows, columns=["feature", "stability_index", "p", "largest_change"])
        is_significant = false_discovery_control(table.pop("p").astype(float)) <= _SIGNIFICANCE
        table.insert(1, "drifted", is_significant & (table["stability_index"] >= _NOTABLE))
        return table.sort_values(["drifted", "stability_index"], ascending=False)

    def _row(self, name: str, new: Array) -> tuple[str, float, float, str]:
        past = self.model.past[name]
        old = np.append(past.claims, 0)
        before, now = old / old.sum(), new / new.sum()
        level = int(np.abs(now - before).argmax())
        what = past.levels.describe([level]) if level < len(past.levels) else "Values never seen"
        change = f"{what}: {before[level]:.0%} of claims then, {now[level]:.0%} now"
        # Levels too rare to test are pooled.
        is_common = before * min(old.sum(), new.sum()) >= _MIN_EXPECTED
        pooled = np.array([np.append(c[is_common], c[~is_common].sum()) for c in (old, new)])
        shares = (pooled + 0.5) / (pooled + 0.5).sum(axis=1, keepdims=True)
        index = float((np.diff(shares, axis=0) * np.diff(np.log(shares), axis=0)).sum())
        # Among unchanged claims, the index times this size is near a chi-square.
        size = 1 / (1 / old.sum() + 1 / new.sum())
        return name, index, float(chi2.sf(index * size, max(1, is_common.sum()))), change

    @property
    def blind_spots(self) -> str:
        """A sentence on the features that tell nothing about any new claim, if there are any."""
        blank, unseen = [], []
        for name, new in self.counts.items():
            old = self.model.past[name].claims
            if new[0] == new.sum() > 0 and 2 * old[0] < old.sum():
                blank.append(name)
            elif new[-1] == new.sum() - new[0] > 0:
                unseen.append(name)
        found = {"Blank on every new claim": blank, "Only values never seen before": unseen}
        return " ".join(
            f"{what}: {listed(names, _NAMED)}." for what, names in found.items() if names
        )

    @property
    def sentence(self) -> str:
        past = "the claims that the model learned from"
        if names := self.table.query("drifted")["feature"].tolist():
            return f"{self.blind_spots} Drifted from {past}: {listed(names, _NAMED)}.".strip()
        return self.blind_spots or f"No feature has drifted from {past}."
