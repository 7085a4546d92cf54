"""From an analysis and the decisions so far, to a model and its backtest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import CLUSTERS
from engine.cases.decisions import Decision, checksum
from engine.cases.history import History, history_of
from engine.core.progress import Step, part_of
from engine.features.levels import Levels
from engine.features.schema import Schema
from engine.kernels.counting import count_table
from engine.scoring.backtest import Backtest, run_backtest
from engine.scoring.ensemble.mixing import Ensemble
from engine.scoring.ensemble.training import EnsembleTrainer
from engine.scoring.model import FeatureCounts, Model, Origin
from engine.scoring.workload import ReviewSettings

# What a fit depends on, beside the decisions.
FIT = (*CLUSTERS, "flag_rule")


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    backtest: Backtest
    learned: list[str]  # the keys of the decisions that became labels
    decisions_sentence: str
    decisions_seen: int  # their checksum

    def has_seen(self, decisions: Sequence[Decision]) -> bool:
        return self.decisions_seen == checksum(decisions)

    def model_under(self, settings: ReviewSettings) -> Model:
        return replace(self.model, ranker=settings.ranker or self.model.ensemble.choice.ranker)


def fit_model(analysis: Analysis, decisions: Sequence[Decision]) -> Iterator[Step[Fit]]:
    history = history_of(analysis, decisions)
    everything = EnsembleTrainer(
        history.claims, history.is_fraud, analysis.preparation, analysis.clustering, analysis.seed
    )
    is_labelled = history.is_fraud >= 0
    undecided = np.flatnonzero(is_labelled & ~history.is_decided)
    backtest = yield from part_of(
        run_backtest(analysis, everything.take(undecided), undecided), 0, 0.45
    )
    ensemble = yield from part_of(everything.take(is_labelled).fit(analysis.kept_features), 0.45, 1)
    model = _model(analysis, history, ensemble, backtest)
    yield Step(1.0, Fit(model, backtest, history.learned, history.sentence, checksum(decisions)))


def _model(analysis: Analysis, history: History, ensemble: Ensemble, backtest: Backtest) -> Model:
    claims, table = analysis.claims, history.claims.table
    roles = replace(analysis.roles, amount=analysis.amount)
    features = {
        name: feature for name, feature in analysis.in_use.items() if name in analysis.kept_features
    }
    past = {}
    for name in features:
        levels = Levels.fit(table[name])
        codes = levels.codes(table[name])
        outcomes = count_table(codes, history.is_fraud, len(levels), 2)
        past[name] = FeatureCounts(levels, outcomes, np.bincount(codes, minlength=len(levels)))
    assert analysis.outcome is not None
    n_claims, flags = int((history.is_fraud >= 0).sum()), analysis.flags.clusters["flagged"]
    return Model(
        Origin(claims.name, claims.sha256, analysis.outcome.noun, n_claims, len(history.learned)),
        roles,
        Schema.of(claims, features, table),
        analysis.model.as_centres(),
        (flags.index[flags] - 1).tolist(),
        analysis.descriptions,
        ensemble,
        ensemble.choice.ranker,
        past,
        flags_by_hand=analysis.flags_by_hand,
        high_risks=backtest.high_risks(analysis.flag_rule.riskiest_share),
    )
