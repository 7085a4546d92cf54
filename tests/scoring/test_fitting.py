from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.rankers import generated_claims, held_out_quality
from benchmarks.timing import public_analysis
from engine.cases.fitting import fit_model
from engine.claims.sample import sample_claims
from engine.core.progress import finish
from engine.features.encodings import PlainEncoder
from engine.scoring.backtest import Backtest
from engine.scoring.ensemble.boosting import SHAPES, Booster
from engine.scoring.ensemble.linear import Linear
from engine.scoring.ensemble.selection import choose_ranker
from engine.scoring.ensemble.trees import TreeInputs
from engine.scoring.workload import ReviewSettings
from engine.storage.model_file import model_json
from tests.support import analyse, scored


def assert_reaches_the_peers(analysis, n_splits):
    runs = [held_out_quality(analysis, seed) for seed in range(n_splits)]
    means = {who: np.mean([run[who] for run in runs], axis=0) for who in runs[0]}
    ours = means.pop("ours")
    assert (ours >= np.max(list(means.values()), axis=0) - (0.01, 0.03)).all(), (ours, means)


@pytest.mark.parametrize("kind", ["interactions", "trend"])
def test_it_reaches_the_better_peer_on_generated_claims(kind):
    assert_reaches_the_peers(analyse(generated_claims(kind, 5_000)), 2)


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(("name", "n_splits"), [("insurance_claims.csv", 5), ("carclaims.csv", 3)])
def test_it_reaches_the_better_peer_on_public_claims(name, n_splits):
    assert_reaches_the_peers(public_analysis(name), n_splits)


def test_the_blend_is_chosen_unless_one_ranker_is_clearly_better():
    generator = np.random.default_rng(0)
    is_fraud = generator.integers(0, 2, 3000)
    good, as_good, noise = generator.normal(size=(3, 3000)) + np.outer([1, 1, 0], is_fraud)

    def chosen(clusters, trees, blend):
        return choose_ranker(
            {"clusters": clusters, "trees": trees, "blend": blend}, is_fraud, 0
        ).ranker

    assert chosen(good, as_good, good) == "blend"
    assert chosen(noise, good, good) == "trees"
    assert chosen(good, noise, good) == "clusters"
    assert chosen(as_good + noise * 2, good, good + as_good) == "blend"


def test_risks_are_calibrated_on_new_claims():
    fit = finish(fit_model(analyse(sample_claims(12_000, seed=7)), []))
    table = sample_claims(12_000, seed=9).query("fraud != ''").reset_index(drop=True)
    for ranker in ("blend", "clusters", "trees"):
        risks = scored(replace(fit.model, ranker=ranker), table)["risk_score"]
        bands = pd.cut(risks, [0, 0.05, 0.2, 0.5, 1])
        gaps = (risks - (table["fraud"] == "Yes")).groupby(bands).mean().abs()
        assert (gaps < [0.01, 0.035, 0.07, 0.1]).all(), (ranker, gaps)


def test_with_shuffled_labels_the_backtest_is_at_chance(sample):
    sample["fraud"] = np.random.default_rng(0).choice(["Yes", "No"], len(sample), p=[0.2, 0.8])
    backtest = finish(fit_model(analyse(sample), [])).backtest
    rate = backtest.hit_rate(ReviewSettings(0.1))
    assert rate.low < backtest.is_fraud.mean() < rate.high
    for risks in backtest.risks.values():
        assert roc_auc_score(backtest.is_fraud, risks) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("axis", ["Year", "accident_date", None])
def test_the_backtest_goes_forward_in_time_where_it_can(axis):
    generator = np.random.default_rng(1)
    year, sign = generator.integers(2020, 2023, 3000), generator.normal(size=3000).round(3)
    # The pattern turns round in the last year, which only a random split can know.
    is_fraud = generator.random(3000) < np.where(
        sign * np.where(year == 2022, -1, 1) > 0.5, 0.6, 0.05
    )
    table = pd.DataFrame({"sign": sign, "noise": generator.random(3000), "fraud": is_fraud})
    table[axis or "auto_year"] = (
        pd.to_datetime(year.astype(str)) if axis == "accident_date" else year
    )
    backtest = finish(fit_model(analyse(table), [])).backtest
    assert backtest.method.startswith("Forward in time") == (axis is not None)
    assert (roc_auc_score(backtest.is_fraud, backtest.risks["blend"]) < 0.45) == (axis is not None)


def test_the_cut_in_time_moves_back_where_the_latest_claims_have_no_frauds_yet(sample):
    sample.loc[2_000:, "fraud"] = "No"
    assert finish(fit_model(analyse(sample), [])).backtest.method.startswith("Forward in time")


def test_trees_grown_on_fewer_genuine_claims_keep_the_base_rate(past, monkeypatch):
    monkeypatch.setattr("engine.scoring.ensemble.boosting._CHEAP_CELLS", 0)
    rows = past.dataset.take(past.dataset.usable)
    booster = Booster(inputs := TreeInputs.fit(rows.table), rows, SHAPES[0], 0, rows.table)
    booster.grow(20)
    log_odds, _ = booster.trees().explain(inputs.matrix(rows.table))
    assert log_odds == pytest.approx(booster.held_out_log_odds(), abs=1e-4)
    assert expit(log_odds).mean() == pytest.approx(rows.classes.mean(), abs=0.02)


def test_gains_and_money_worked_by_hand():
    risks, amounts = np.array([0.9, 0.5, 0.4, 0.1]), np.array([100.0, 200, 1000, 400])
    backtest = Backtest("", "blend", {"blend": risks}, np.array([1, 0, 1, 0]), amounts)
    settings = ReviewSettings(0.5, cost=10, recovery=0.5)
    assert backtest.at_capacity(settings).tolist() == [0.5, 0.5, 50, 20, 30, 255]
    assert backtest.at_capacity(replace(settings, by_loss=True))["net"] == 480
    assert "**50 frauds per 100 investigations** (1 to 99), against 50" in backtest.sentence(
        settings, "fraud"
    )


def test_the_same_claims_and_seed_give_the_same_model_on_one_thread(past, fit, monkeypatch):
    monkeypatch.setattr("engine.core.threads.THREADS", 1)
    assert model_json(finish(fit_model(past, [])).model) == model_json(fit.model)


def test_the_fewest_frauds_and_a_class_among_several_can_be_fitted(sample):
    few = pd.concat(
        [sample[sample["fraud"] == value].head(n) for value, n in (("Yes", 10), ("No", 30))]
    )
    assert "Too few frauds" in finish(fit_model(analyse(few), [])).backtest.method
    model = finish(fit_model(analyse(sample.head(600), "severity", "Major"), [])).model
    risks = scored(model, sample.tail(600))["risk_score"]
    assert roc_auc_score(sample.tail(600)["severity"] == "Major", risks) > 0.85


def test_the_order_of_a_numeric_code_is_learned():
    generator = np.random.default_rng(2)
    table = pd.DataFrame({"postal_code": generator.integers(10_000, 10_900, 2400), "size": 1.0})
    table["size"] = generator.random(2400)
    table["fraud"] = generator.random(2400) < np.where(table["postal_code"] > 10_600, 0.5, 0.05)
    risks = scored(finish(fit_model(analyse(table[:1200]), [])).model, table[1200:])["risk_score"]
    assert roc_auc_score(table["fraud"][1200:], risks) > 0.78


@pytest.mark.parametrize("shape", SHAPES)
def test_stored_trees_give_xgboosts_own_scores_and_contributions(past, shape):
    rows = past.dataset.take(past.dataset.usable)
    rows.table.loc[rows.table.index[::3], "repair_days"] = np.nan
    inputs = TreeInputs.fit(rows.table)
    booster = Booster(inputs, rows, shape, 0, rows.table)
    booster.grow(40)
    log_odds, contributions = booster.trees().explain(inputs.matrix(rows.table))
    assert log_odds == pytest.approx(booster.held_out_log_odds(), abs=1e-4)
    theirs = booster._booster.predict(
        booster._held_out[0], pred_contribs=True, approx_contribs=True
    )
    assert contributions == pytest.approx(theirs[:, :-1], abs=1e-4)


def test_the_linear_member_is_scikit_learns_logistic_regression(past):
    rows = past.dataset.take(past.dataset.usable)
    rows = replace(rows, table=rows.table[["police_report", "latitude", "city", "deductible"]])
    X = PlainEncoder("z-score").fit_transform(rows.table).astype(float)
    theirs = LogisticRegression(alpha=5.0, tol=1e-8, max_iter=1000).fit(X, rows.classes)
    [ours] = Linear.fit_each(rows, [5.0])
    assert ours.log_odds(rows.table) == pytest.approx(theirs.decision_function(X), abs=0.02)
