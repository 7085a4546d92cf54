"""The leaderboard of a contest, who leads beyond noise, and how far the methods agree."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import norm, ttest_1samp

from engine.clustering.methods import METHODS
from engine.core.arrays import Array
from engine.kernels.counting import count_table
from engine.stats.cluster_metrics import METRICS, adjusted_rand_index, f_measure, metrics_for
from engine.stats.intervals import Estimate
from engine.stats.ranks import holm
from engine.studies.clusterers.comparison import Comparison, MethodResult
from engine.studies.tuning.verdict import PairedCounts, resampled_scores

_SIGNIFICANCE = 0.05


def agreement(first: Array, second: Array) -> float:
    """The adjusted Rand index of two clusterings of the same rows."""
    counts = count_table(first, second, first.max() + 1, second.max() + 1)
    return float(adjusted_rand_index(counts, counts))


@dataclass(frozen=True, eq=False)
class ComparisonResults:
    comparison: Comparison
    outcomes: list[MethodResult]
    metric: str  # a key of `METRICS`

    @cached_property
    def finished(self) -> list[MethodResult]:
        return [outcome for outcome in self.outcomes if outcome.runs]

    @cached_property
    def by_fold(self) -> pd.DataFrame:
        """A row per finished method and fold, with every measure."""
        n_classes, rows = self.comparison.rows.n_classes, []
        for outcome in self.finished:
            for run, fold in zip(outcome.runs, self.comparison.folds, strict=True):
                row: dict[str, object] = {"method": outcome.candidate.title}
                if n_classes:
                    fitted = run.model.training_counts
                    judged = count_table(run.held_out, fold.classes, *fitted.shape)
                    row |= {
                        name: float(m.score(fitted, judged))
                        for name, m in metrics_for(n_classes).items()
                    }
                    row["no_information_rate"] = METRICS["accuracy"].baseline(judged.sum(axis=0))
                    row["f_measure"] = float(f_measure(judged))
                rows.append(row | run.measures)
        return pd.DataFrame(rows)

    @cached_property
    def _ranked(self) -> list[MethodResult]:
        """Best first. Settings chosen by looking at these claims cannot lead."""
        means = self.by_fold.groupby("method")[self.metric].mean()
        costs = (-means if METRICS[self.metric].higher_is_better else means).fillna(np.inf)
        return sorted(
            self.finished, key=lambda o: (o.candidate.is_hand_picked, costs[o.candidate.title])
        )

    @cached_property
    def _against_leader(self) -> pd.DataFrame:
        """Intervals, and a paired bootstrap against the leader with Holm's correction."""
        leader, metric, rows = self._ranked[0], METRICS[self.metric], {}
        for outcome in self._ranked:
            paired = [
                PairedCounts.of(run.model, best.model, run.held_out, best.held_out, fold.classes)
                for run, best, fold in zip(
                    outcome.runs, leader.runs, self.comparison.folds, strict=True
                )
            ]
            (ours, theirs), resampled = resampled_scores(paired, metric, self.comparison.seed)
            score, error = (
                Estimate.from_resamples(ours, resampled[0]),
                np.std(resampled[0] - resampled[1]),
            )
            by_claims = (
                2 * norm.sf(abs(ours - theirs) / error) if error > 1e-12 else float(ours == theirs)
            )
            # The bootstrap takes the fits as given. A lucky start shows only from fold to fold.
            gaps = np.array([np.subtract(*c.scores(metric, c.judged)) for c in paired])
            by_folds = ttest_1samp(gaps, 0).pvalue if np.ptp(gaps) > 1e-12 else 0.0
            p_value = max(by_claims, by_folds)
            rows[outcome.candidate.title] = {
                "low": score.low,
                "high": score.high,
                "p_against_leader": p_value,
            }
        table = pd.DataFrame.from_dict(rows, "index")
        table["p_against_leader"] = np.r_[np.nan, holm(table["p_against_leader"].to_numpy()[1:])]
        return table

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """A row per method, best first; then any that failed, with the reason under `notes`."""
        failed = [
            {"method": o.candidate.title, "notes": f"Failed: {o.failure}"}
            for o in self.outcomes
            if o.failure
        ]
        if not self.finished:
            return pd.DataFrame(failed, columns=["method", "notes"])
        folds = self.by_fold.groupby("method")
        table = folds.mean().reindex([outcome.candidate.title for outcome in self._ranked])
        # The first fold may have waited for the compiler.
        table["seconds"] = folds["seconds"].median()
        for name, statistic in (("best", "min"), ("worst", "max"), ("deviation", "std")):
            table[f"intra_distance_{name}"] = folds["intra_distance"].agg(statistic)
        table["stability"] = [
            np.mean([agreement(a.probe, b.probe) for a, b in combinations(outcome.runs, 2)])
            for outcome in self._ranked
        ]
        if self.comparison.rows.n_classes:
            table = table.join(
                self._against_leader.rename(
                    columns={end: f"{self.metric}_{end}" for end in ("low", "high")}
                )
            )
        table["notes"] = [_notes(outcome) for outcome in self._ranked]
        return pd.concat([table.reset_index(), pd.DataFrame(failed)], ignore_index=True)

    @property
    def sentence(self) -> str:
        if not self.finished:
            return "No method has finished."
        metric, table = METRICS[self.metric], self.leaderboard.set_index("method")
        leader = self._ranked[0].candidate.title
        score = metric.show(table.loc[leader, self.metric])
        if not self.comparison.rows.n_classes:
            tied = (table[self.metric] - table.loc[leader, self.metric]).abs() < 0.005
            standing = "shares" if tied.sum() > 1 else "has"
            return (
                f"{leader} {standing} the best {metric.phrase}, {score}, with "
                f"{table.loc[leader, 'clusters']:.0f} clusters and stability "
                f"{table.loc[leader, 'stability']:.2f}. Few clusters score more easily, and with "
                "no label nothing says which finds fraud."
            )
        low, high = map(metric.show, self._against_leader.loc[leader, ["low", "high"]])
        baseline = metric.show(metric.baseline(np.bincount(self.comparison.rows.classes)))
        figures = f"held-out {metric.phrase} {score} ({low} to {high})"
        figures += f", where knowing nothing scores {baseline}"
        rivals = [o.candidate.title for o in self._ranked[1:] if not o.candidate.is_hand_picked]
        close = [name for name in rivals if table.loc[name, "p_against_leader"] > _SIGNIFICANCE]
        if not rivals:
            return f"{leader} has {figures}."
        if not close:
            return f"{leader} wins, with {figures}."
        named = " and ".join(close) if len(close) < 3 else f"{len(close)} other methods"
        return f"{leader} leads with {figures}, but its lead over {named} is within noise."

    @cached_property
    def agreements(self) -> pd.DataFrame:
        """The adjusted Rand index between each two methods, averaged over the folds."""
        titles = [outcome.candidate.title for outcome in self.finished]
        values = [
            [
                np.mean(
                    [agreement(a.probe, b.probe) for a, b in zip(one.runs, other.runs, strict=True)]
                )
                for other in self.finished
            ]
            for one in self.finished
        ]
        return pd.DataFrame(values, titles, titles)


def _notes(outcome: MethodResult) -> str:
    candidate, method, notes = outcome.candidate, METHODS[outcome.candidate.method], []

    def span(values: list[float]) -> str:
        low, high = f"{min(values):.3g}", f"{max(values):.3g}"
        return low if low == high else f"{low} to {high}"

    if method.weighted:
        weightings = [run.settings.weighting for run in outcome.runs]
        chosen = f"β {span([w.beta for w in weightings])}"
        chosen += f", partition {span([w.partition for w in weightings])}"
        chosen = "learned weights" if weightings[0].learned else chosen
        notes.append(
            f"{chosen}, "
            f"{'chosen on this data' if candidate.weighting else 'tuned inside each fold'}"
        )
    if method.option is not None:
        options = span([run.model.request.option for run in outcome.runs])
        notes.append(
            f"{method.option.title} {options}"
            + (", chosen on this data" if candidate.option else "")
        )
    if len(outcome.runs[0].model.training_clusters) > method.max_rows:
        notes.append(f"fitted on {method.max_rows:,} sampled claims")
    if outcome.runs[0].model.noise is not None:
        notes.append(
            f"noise ({np.mean([run.measures['noise_share'] for run in outcome.runs]):.0%}) counts "
            "as one cluster"
        )
    return "; ".join(notes)
