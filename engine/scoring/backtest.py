"""Would it have worked? The whole fit is repeated on earlier claims and tried on later ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.claims.facts import ClaimFacts
from engine.claims.labels import MIN_PER_CLASS
from engine.core.arrays import Array
from engine.core.progress import Step, part_of
from engine.core.wording import counted
from engine.scoring.ensemble.selection import RANKER_TITLES
from engine.scoring.ensemble.training import EnsembleTrainer
from engine.scoring.flags import least_high_risk
from engine.scoring.quality import ranking_quality
from engine.scoring.workload import ReviewSettings
from engine.stats.intervals import Estimate
from engine.stats.rates import rates_of_counts
from engine.stats.score_metrics import Ranking, area_under_roc, average_precision

# In order of preference. The latest claims often have few confirmed frauds yet.
_LATER_SHARES = (0.3, 0.4, 0.5, 0.2, 0.6)
_MAX_TESTED = 100_000
_CURVE_POINTS = 200
_RISK_BANDS = 10


@dataclass(frozen=True, eq=False)
class Backtest:
    method: str  # a sentence on which claims were learned from and tested on
    chosen: str  # the ranker that its own cross-validation chose
    risks: dict[str, Array]  # by ranker. The claims are in random order, which breaks ties
    is_fraud: Array
    amounts: Array | None
    design_effect: float = 1.0  # how many of the claims are worth one independent claim

    def _order(self, settings: ReviewSettings) -> Array:
        return settings.order(self.risks[settings.ranker or self.chosen], self.amounts)

    def hit_rate(self, settings: ReviewSettings) -> Estimate:
        """Frauds per investigation."""
        count = settings.investigations(len(self.is_fraud))
        frauds = self.is_fraud[self._order(settings)[:count]].sum()
        return Estimate.of_rate(frauds / self.design_effect, count / self.design_effect)

    def high_risks(self, share: float) -> dict[str, float]:
        """By ranker that beats chance: the least risk among the riskiest `share` of the claims."""
        return {
            ranker: least
            for ranker, risks in self.risks.items()
            if ranking_quality(risks, self.is_fraud, 0, self.design_effect).beats_chance
            and (least := least_high_risk(risks, share)) is not None
        }

    def sentence(self, settings: ReviewSettings, noun: str) -> str:
        rate = self.hit_rate(settings)
        caveat = " Luck alone could do as well." if rate.low <= self.is_fraud.mean() else ""
        count = round(100 * rate.value)
        found = counted(count, noun) if noun == "fraud" else f"{counted(count, 'case')} of {noun}"
        return (
            f"Investigating the top {100 * settings.capacity:.3g}% would have found "
            f"**{found} per 100 investigations** ({100 * rate.low:.0f} to "
            f"{100 * rate.high:.0f}), against {100 * self.is_fraud.mean():.0f} at random."
            f"{caveat}"
        )

    def gains(self, settings: ReviewSettings) -> pd.DataFrame:
        """By number of investigations: the shares of claims and frauds covered, and the money."""
        order, n_claims = self._order(settings), len(self.is_fraud)
        amounts = settings.typical_amount if self.amounts is None else self.amounts
        saved = settings.recovery * amounts * self.is_fraud
        spread = (np.linspace(0, 1, _CURVE_POINTS) ** 2 * n_claims).round().astype(np.int64)
        counts = np.union1d(spread, settings.investigations(n_claims))
        recovered, cost = np.r_[0, saved[order].cumsum()][counts], counts * settings.cost
        columns = {
            "claims": counts / n_claims,
            "frauds": np.r_[0, self.is_fraud[order].cumsum()][counts] / self.is_fraud.sum(),
            "recovered": recovered,
            "cost": cost,
            "net": recovered - cost,
            "net_at_random": counts * saved.mean() - cost,
        }
        return pd.DataFrame(columns, counts)

    def at_capacity(self, settings: ReviewSettings) -> pd.Series:
        """The row of `gains`, named by its number of investigations."""
        return self.gains(settings).loc[settings.investigations(len(self.is_fraud))]

    def calibration(self, settings: ReviewSettings) -> pd.DataFrame:
        """By tenth of the claims: the mean risk, and the fraud rate with its interval."""
        risks = self.risks[settings.ranker or self.chosen]
        bands = np.array_split(np.argsort(risks, kind="stable"), min(_RISK_BANDS, len(risks)))
        counts = np.array([np.bincount(self.is_fraud[band], minlength=2) for band in bands])
        return rates_of_counts(counts).assign(risk=[risks[band].mean() for band in bands])

    def by_ranker(self, settings: ReviewSettings) -> pd.DataFrame:
        rows = {}
        for name, title in RANKER_TITLES.items():
            ranking = Ranking(self.risks[name], self.is_fraud, 0)
            rate = self.hit_rate(ReviewSettings(settings.capacity, settings.by_loss, ranker=name))
            rows[title] = (
                ranking.value(area_under_roc),
                ranking.value(average_precision),
                rate.value,
            )
        rows["At random"] = 0.5, self.is_fraud.mean(), self.is_fraud.mean()
        return pd.DataFrame.from_dict(rows, "index", columns=["roc_auc", "precision", "hit_rate"])


def run_backtest(
    facts: ClaimFacts, trainer: EnsembleTrainer, rows: Array
) -> Iterator[Step[Backtest]]:
    """`learner` has the file's labelled `rows`, without those that a queue chose."""
    earlier, later, method = _split(facts, trainer, rows)
    for side in (earlier, later):
        trainer.two_classes().require_both_classes(side)
    ensemble = yield from part_of(trainer.take(earlier).fit(), 0, 1)
    tested = np.random.default_rng(trainer.seed).permutation(np.flatnonzero(later))[:_MAX_TESTED]
    if len(tested) < later.sum():
        method += f" A sample of {len(tested):,} of those is shown."
    amounts = None if facts.amount is None else known_amounts(facts.claims[facts.amount].values)
    yield Step(
        1.0,
        Backtest(
            method,
            ensemble.selection.ranker,
            ensemble.risks(trainer.rows.table.take(tested)),
            trainer.is_fraud[tested],
            None if amounts is None else amounts[rows[tested]],
            facts.design_effect,
        ),
    )


def known_amounts(values: pd.Series) -> Array:
    """A blank or a refund puts no money at stake."""
    return np.asarray(values.fillna(0).clip(0, 1e100).to_numpy())


def _split(facts: ClaimFacts, trainer: EnsembleTrainer, rows: Array) -> tuple[Array, Array, str]:
    why = "The file has no date or year"
    if owners := facts.groups.label_owners:
        why = f"The label belongs to {owners[0]}, whose claims must stay together"
    elif (name := facts.time_column) is not None:
        times = facts.claims[name].values.iloc[rows]
        why = f"Too few frauds are known before or after the cuts in {name} that were tried"
        if times.notna().mean() <= 0.5:
            why = f"Most claims have no {name}"
        elif split := _forward_split(times, name, trainer):
            return split
    later = trainer.two_classes().splits(1, trainer.seed)[0][1]
    method = (
        f"{why}, so the split is random: learned from {(~later).sum():,} claims and tried on "
        f"{later.sum():,} others. Fraud changes over time, so expect less on future claims."
    )
    return ~later, later, method


def _forward_split(
    times: pd.Series, name: str, trainer: EnsembleTrainer
) -> tuple[Array, Array, str] | None:
    groups = trainer.rows.groups
    later_counts = times.value_counts().sort_index(ascending=False).cumsum().iloc[:-1]
    for share in _LATER_SHARES if len(later_counts) else ():
        start = (later_counts - share * times.count()).abs().idxmin()
        later = (times >= start).to_numpy()
        # An earlier entry of a tested claim would give its outcome away.
        earlier = (times < start).to_numpy() & ~np.isin(groups, groups[later])
        counts = [np.bincount(trainer.is_fraud[side], minlength=2) for side in (earlier, later)]
        if np.min(counts) >= MIN_PER_CLASS:
            shown = f"{start:.0f}" if isinstance(start, float) else f"{start:%Y-%m-%d}"
            method = (
                f"Forward in time: learned from {earlier.sum():,} claims with {name} before "
                f"{shown}, and tried on the {later.sum():,} from then on."
            )
            if times.hasnans:
                method += f" Left out for having no {name}: {times.isna().sum():,}."
            return earlier, later, method
    return None
