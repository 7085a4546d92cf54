"""From an analysis and the decisions so far, to a model and its backtest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import CLUSTERS
from engine.cases.decisions import Decision
from engine.cases.history import History, history_of
from engine.core.progress import Step, part_of
from engine.features.levels import Levels
from engine.scoring.backtest import Backtest, run_backtest
from engine.scoring.ensemble.mixing import Ensemble
from engine.scoring.ensemble.training import EnsembleTrainer
from engine.scoring.model import Model, Origin
from engine.scoring.reasons import FeatureCounts
from engine.scoring.workload import ReviewSettings

# What a fit depends on, beside the decisions.
FIT = (*CLUSTERS, "flag_rule", "book")


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    backtest: Backtest
    learned: list[str]  # the keys of the decisions that became labels
    decisions_sentence: str
    last_decision: int  # the number of the last one that it saw, or 0

    def model_under(self, settings: ReviewSettings) -> Model:
        return replace(self.model, ranker=settings.ranker or self.model.ensemble.selection.ranker)


def fit_model(analysis: Analysis, decisions: Sequence[Decision]) -> Iterator[Step[Fit]]:
    history = history_of(analysis, decisions)
    everything = EnsembleTrainer(
        history.claims, history.is_fraud, analysis.preparation, analysis.clustering, analysis.seed
    )
    is_labelled = history.is_fraud >= 0
    undecided = np.flatnonzero(is_labelled & ~history.is_decided)
    backtest = yield from part_of(
        run_backtest(analysis.facts, everything.take(undecided), undecided), 0, 0.45
    )
    ensemble = yield from part_of(everything.take(is_labelled).fit(analysis.kept_features), 0.45, 1)
    model = _model(analysis, history, ensemble, backtest)
    last = decisions[-1].number if decisions else 0
    yield Step(1.0, Fit(model, backtest, history.learned, history.sentence, last))


def _model(analysis: Analysis, history: History, ensemble: Ensemble, backtest: Backtest) -> Model:
    claims, table = analysis.claims, history.claims.table
    schema = analysis.schema.keeping(analysis.kept_features)
    past = {
        name: FeatureCounts.of(Levels.fit(table[name]), table[name], history.is_fraud)
        for name in schema.features
    }
    assert analysis.outcome is not None
    n_claims, flags = int((history.is_fraud >= 0).sum()), analysis.flags.clusters["flagged"]
    return Model(
        origin=Origin(
            claims.name, claims.sha256, analysis.outcome.noun, n_claims, len(history.learned)
        ),
        roles=replace(analysis.roles, amount=analysis.facts.amount),
        schema=schema,
        clusters=analysis.model.as_centres(),
        flagged_clusters=(flags.index[flags] - 1).tolist(),
        descriptions=analysis.descriptions,
        ensemble=ensemble,
        ranker=ensemble.selection.ranker,
        past=past,
        flags_by_hand=analysis.flags_by_hand,
        high_risks=backtest.high_risks(analysis.flag_rule.riskiest_share),
    )
