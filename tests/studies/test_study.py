from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.classifiers import fit_independently
from engine.analysis.study import experiment_of, run_study, triage_of
from engine.claims.sample import sample_claims
from engine.core.errors import InputError
from engine.core.progress import finish
from engine.features.selection import CFSSelector
from engine.studies.classifiers.estimators import CLASSIFIERS
from engine.studies.classifiers.experiment import Experiment
from engine.studies.classifiers.plans import PRESETS, STEPS, Plan, Recipe, plan_of
from tests.support import analyse

EVERY_STEP = Plan(
    (Recipe(), Recipe("mdlp", "cfs", "over"), Recipe("mdlp", "relief", "ssa-fcm")),
    tuple(CLASSIFIERS),
)


@pytest.fixture(scope="module")
def analysis():
    return analyse(sample_claims(3_000, seed=7))


def test_the_presets_have_the_papers_sizes():
    assert [len(set(p.plan.recipes)) * len(p.plan.classifiers) for p in PRESETS.values()] == [
        9,
        9,
        60,
    ]
    assert plan_of(None, {}) == PRESETS["quick"].plan
    assert plan_of("integrated", {"classifier": ["xgboost"]}).classifiers == ("xgboost",)
    with pytest.raises(InputError, match="not both"):
        plan_of("quick", {"select": ["cfs"]})


def test_the_three_sides_share_no_claim_and_no_twin(sample):
    experiment = experiment_of(analyse(pd.concat([sample, sample.head(900)])))
    groups = experiment.scored.groups
    sides = [experiment.fitting.groups, groups[experiment.validation], groups[experiment.test]]
    assert sum(len(set(side)) for side in sides) == len(set(np.concatenate(sides)))
    assert sum(map(len, sides)) == experiment.claims.usable.sum()


def test_shared_steps_give_what_independent_pipelines_give(analysis):
    experiment = experiment_of(analysis)
    for run in experiment.run(Plan(EVERY_STEP.recipes, ("logistic",))):
        pipeline = fit_independently(run.recipe, "logistic", experiment.fitting, 0)
        alone = pipeline.predict_proba(experiment.scored.table)[:, 1]
        assert run.scores == pytest.approx(alone, abs=0.01)


def test_a_shared_step_is_fitted_once(analysis, monkeypatch):
    fits, fit = [], CFSSelector.fit
    monkeypatch.setattr(CFSSelector, "fit", lambda *given: fits.append(1) or fit(*given))
    plan = Plan.crossing({"select": ["cfs"], "resample": ["over", "under"]})
    assert (len(list(experiment_of(analysis).run(plan))), len(fits)) == (10, 1)


@pytest.mark.parametrize("grid_search", [False, True])
def test_no_step_sees_the_validation_or_test_claims(analysis, grid_search):
    experiment = experiment_of(analysis)
    claims, unseen = experiment.claims, experiment.parts <= 0
    # Their labels are turned round, and all but one test claim get wild amounts.
    watched, table = experiment.test_rows[-1], claims.table.copy()
    table.loc[unseen & (np.arange(len(table)) != watched), "parts_amount"] = 1e9
    classes = np.where(unseen & claims.usable, 1 - claims.classes, claims.classes)
    tampered = Experiment(replace(claims, table=table, classes=classes), experiment.parts, 0)
    plan = Plan(EVERY_STEP.recipes, ("knn", "cart"), True) if grid_search else EVERY_STEP
    for run, other in zip(experiment.run(plan), tampered.run(plan), strict=True):
        assert len(run.scores) == len(experiment.scored)
        assert (run.scores[-1], run.setting) == (other.scores[-1], other.setting)
        assert repr(run.prepared) == repr(other.prepared)


def test_with_shuffled_labels_every_pipeline_is_at_chance():
    table = sample_claims(6_000, seed=1)
    table["fraud"] = np.random.default_rng(0).choice(["Yes", "No"], len(table), p=[0.25, 0.75])
    study = finish(run_study(analyse(table), Plan.crossing(STEPS)))
    assert len(study.table) == 200
    # One standard error is 0.016.
    assert study.table[["roc_auc", "balanced_accuracy"]].sub(0.5).abs().max().max() < 0.055
    assert study.table["roc_auc"].mean() == pytest.approx(0.5, abs=0.025)


def test_the_validation_claims_choose_and_the_baseline_stands_beside(analysis):
    steps = list(run_study(analysis, EVERY_STEP))
    assert [len(step.result.pipelines) for step in steps] == list(range(1, 16))
    table = (study := steps[-1].result).table
    assert table["validation_score"].is_monotonic_decreasing
    assert table["chosen"].tolist() == [True] + [False] * 14
    assert (table["roc_auc_low"] < table["roc_auc"]).all()
    assert 0.8 < study.baseline.estimates["roc_auc"].value < 0.97
    assert study.chance.estimates["balanced_accuracy"].value == 0.5
    assert study.chosen.title in study.sentence
    by_hand = study.grid("roc_auc").dropna().rank(ascending=False).mean(axis=1)
    assert study.mean_ranks("roc_auc").to_dict() == pytest.approx(by_hand.to_dict())
    assert "days from incident_date to report_date" in set(study.cut_points()["feature"])


def test_trees_beat_the_risk_model_where_fraud_is_an_interaction():
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.normal(size=(4000, 3)).round(2), columns=["a", "b", "c"])
    table["fraud"] = generator.random(4000) < np.where(table["a"] * table["b"] > 0.3, 0.6, 0.03)
    assert "**beats**" in finish(run_study(analyse(table), PRESETS["quick"].plan)).sentence


def test_triage_counts_every_test_claim_and_the_export_agrees(analysis):
    experiment, triage = experiment_of(analysis), triage_of(analysis)
    [run] = experiment.run(Plan((Recipe(resample="under"),), ("logistic",)))
    wide, narrow = (triage.flow(run, multiplier).table["claims"] for multiplier in (3, 0))
    assert wide.iloc[[0, 1, 4]].sum() == wide["All test claims"] == len(experiment.test_rows)
    assert narrow["Genuine band"] / narrow["All test claims"] == pytest.approx(0.25, abs=0.06)
    assert "fraudulent band does not earn" in triage.flow(run, 0).sentence
    exported = pd.DataFrame(triage.of_every_claim(run, 0)).iloc[experiment.test_rows]
    counts = exported["band"].value_counts()[["genuine", "suspicious", "fraudulent"]]
    assert counts.tolist() == narrow.iloc[[0, 1, 4]].tolist()
    assert exported["classifier_score"].to_numpy() == pytest.approx(
        run.scores[experiment.test], abs=1e-5
    )


def test_an_exported_score_never_saw_its_own_label(sample):
    sample["fraud"] = np.random.default_rng(1).choice(["Yes", "No"], len(sample))
    experiment = experiment_of(analyse(sample))
    [run] = experiment.run(Plan((Recipe(),), ("forest",)))
    called = experiment.score_every_claim(run) > 0.5
    assert (called == experiment.claims.classes).mean() < 0.54


def test_the_fewest_frauds_allowed_run_through_every_step(sample):
    table = pd.concat(
        [sample[sample["fraud"] == value].head(n) for value, n in (("Yes", 10), ("No", 40))]
    )
    study = finish(run_study(analyse(table), replace(EVERY_STEP, grid_search=True)))
    assert study.table["roc_auc"].between(0, 1).all()


def test_a_handful_of_test_claims_proves_nothing():
    table = pd.DataFrame({"size": np.arange(30) % 15 / 7, "fraud": ["No"] * 15 + ["Yes"] * 15})
    table["size"] += (table["fraud"] == "Yes") * 1.9
    study = finish(run_study(analyse(table), Plan((Recipe(),), ("logistic",))))
    assert study.chosen.estimates["roc_auc"].low < 0.9 < study.chosen.estimates["roc_auc"].value
    assert "too few to tell" in study.sentence
