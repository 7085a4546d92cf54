import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from engine.core.progress import finish
from engine.export.results import Results
from engine.features import dataset
from engine.scoring.flags import FlagRule, flag_by_fraud_rate
from engine.scoring.quality import ranking_quality
from engine.stats.folds import assign_folds
from tests.support import analyse


def risk_scores(analysis):
    return finish(analysis.score_claims()).values


def test_a_claims_score_never_saw_its_label(sample, monkeypatch):
    def blind_folds(classes, *rest):
        return assign_folds(np.zeros_like(classes), *rest)

    # Folds are stratified by label; holding them still isolates what the model learns.
    monkeypatch.setattr(dataset, "assign_folds", blind_folds)
    row = sample.index[sample["fraud"] == "No"][0]
    before = risk_scores(analyse(sample))
    sample.loc[row, "fraud"] = "Yes"
    after = risk_scores(analyse(sample))
    assert after[row] == before[row]
    assert (after != before).mean() > 0.5


def test_duplicates_cannot_vouch_for_each_other():
    generator = np.random.default_rng(0)
    table = pd.DataFrame(
        {name: generator.choice([f"{name}{n}" for n in range(150)], 400) for name in "abcd"}
    )
    table["fraud"] = generator.choice(["Yes", "No"], 400)
    analysis = analyse(pd.concat([table] * 5))
    assert len(analysis.facts.groups.duplicates) == 1600
    assert abs(roc_auc_score(analysis.facts.is_fraud, risk_scores(analysis)) - 0.5) < 0.08
    assert not analysis.flags.claims.any()


def test_rows_with_one_id_stay_on_one_side(sample):
    sample["claim_id"] = [f"C{row // 3}" for row in range(len(sample))]
    analysis = analyse(sample)
    labelled = analysis.facts.is_fraud >= 0
    sides = pd.Series(analysis.held_out[labelled]).groupby(sample["claim_id"][labelled].to_numpy())
    assert (sides.nunique() == 1).all()
    assert analysis.held_out.sum() / labelled.sum() == pytest.approx(0.3, abs=0.02)


def test_uninvestigated_claims_are_scored_but_not_learned_from(sample):
    sample.loc[1000:, "fraud"] = ""
    analysis = analyse(sample)
    rate = (sample["fraud"] == "Yes").sum() / (sample["fraud"] != "").sum()
    assert (analysis.training.rows.classes >= 0).all()
    assert risk_scores(analysis)[1000:].mean() == pytest.approx(rate, abs=0.025)


def test_reasons_quote_true_counts(sample):
    scores = finish(analyse(sample).score_claims())
    pattern = r"police_report is No: ([\d,]+) of ([\d,]+) such claims were fraud"
    reasons = scores.reasons(np.arange(len(sample)))
    quoted = {match.groups() for text in reasons if (match := re.search(pattern, text))}
    labels = sample.loc[sample["police_report"] == "No", "fraud"]
    assert quoted == {(f"{(labels == 'Yes').sum():,}", f"{(labels != '').sum():,}")}
    assert (sample.loc[reasons.str.contains("police_report is No"), "police_report"] == "No").all()


def test_descriptions_quote_true_shares(sample):
    analysis = analyse(sample)
    shares = (sample["police_report"] == "No").groupby(analysis.clusters).mean()
    quoted = {
        c: re.search(r"police_report is No \((\d+%)\)", text)
        for c, text in enumerate(analysis.descriptions)
    }
    assert any(quoted.values())
    assert all(match[1] == f"{shares[c]:.0%}" for c, match in quoted.items() if match)


def test_flags_need_evidence_and_yield_to_the_analyst():
    clusters = np.repeat([0, 1, 2], [2, 100, 898])
    frauds = np.r_[1, 0, np.arange(100) < 30, np.arange(898) < 69].astype(int)

    def flagged(rule, by_hand):
        flags = flag_by_fraud_rate(clusters, frauds, np.arange(1000), rule, by_hand)
        return flags.clusters["flagged"].tolist()

    assert flagged(FlagRule(), {}) == [False, True, False]
    assert flagged(FlagRule(least_lift=4), {}) == [False, False, False]
    assert flagged(FlagRule(), {1: True, 2: False}) == [True, False, False]


def test_without_labels_an_odd_group_and_an_odd_claim_are_flagged(sample):
    sample.loc[:11, "deductible"] = 90_000
    sample.loc[12, "driver_age"] = 190
    analysis = analyse(sample.drop(columns="fraud"), label=None)
    results = Results(analysis, finish(analysis.score_claims()))
    table = results.claims(results.all_rows())
    assert table["flagged"][:13].all()
    assert table["flagged"].mean() < 0.08
    assert table["risk_score"][:13].min() > 98
    assert table["risk_score"][13:].median() == pytest.approx(50, abs=1)
    assert table["reasons"][0].startswith("deductible is 90,000")
    assert not table["reasons"].str.contains("fraud").any()


def test_ranking_quality_matches_the_exact_auc():
    generator = np.random.default_rng(0)
    scores = generator.random(5000)
    frauds = (generator.random(5000) < scores**3).astype(int)
    quality = ranking_quality(scores, frauds, seed=0)
    assert quality.auc.value == pytest.approx(roc_auc_score(frauds, scores), abs=1e-3)
    assert quality.top_tenth_rate.value == pytest.approx(frauds[scores.argsort()[-500:]].mean())
