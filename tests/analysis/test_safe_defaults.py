"""What the commands and the analysis do when nobody changes a setting."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from engine.analysis.maps import area_counts, find_hotspots
from engine.cases.fitting import fit_model
from engine.claims.sample import sample_claims
from engine.clustering.methods import METHODS
from engine.core.progress import finish
from engine.export.results import Results, settings_table
from engine.storage.model_file import model_from_json, model_json
from tests.support import analyse, scored


@pytest.fixture
def flag(command, tmp_path):
    """Runs `flag --all` on a table, and gives the status, the messages and what was written."""

    def run(table, *options):
        table.to_csv(path := tmp_path / "claims.csv", index=False)
        status, _, said = command(
            "flag", path, "--all", "--out", out := tmp_path / "out.csv", *options
        )
        return status, said, pd.read_csv(out) if status == 0 else None

    return run


def test_a_label_whose_words_do_not_say_is_asked_about(flag, sample):
    table = sample.assign(fraud=sample["fraud"].map({"Yes": "Paid", "No": "Repudiated"}))
    status, said, _ = flag(table, "--label", "fraud")
    assert (status, said.count("\n")) == (2, 1)
    assert "--positive" in said
    status, said, out = flag(table, "--label", "fraud", "--positive", "repudiated")
    assert '"Repudiated" is taken to be fraud' in said
    assert (out["fraud"][out["flagged"]] == "Paid").mean() < (out["fraud"] == "Paid").mean() / 2


def test_yes_is_not_fraud_in_a_column_about_being_genuine(flag, sample):
    table = sample.rename(columns={"fraud": "is_genuine"})
    assert "--positive" in flag(table, "--label", "is_genuine")[1]


def claims_of_parties(seed, n_parties=300):
    """The label is the clinic's, and nothing but the clinic, or its town, tells it."""
    generator = np.random.default_rng(seed)
    clinic = generator.integers(0, n_parties, 6000)
    return pd.DataFrame(
        {
            "clinic": [f"C{number}" for number in clinic],
            "town": [f"T{number // 2}" for number in clinic],
            "beds": generator.integers(10, 5000, n_parties)[clinic],
            "amount": generator.lognormal(7, 1, len(clinic)).round(2),
            "fraud": (generator.random(n_parties) < 0.25)[clinic],
        }
    )


@pytest.mark.parametrize("seed", [0, 1])
def test_a_label_that_belongs_to_a_party_is_not_recalled(flag, seed):
    _, said, out = flag(claims_of_parties(seed), "--label", "fraud")
    assert 'The label belongs to "clinic"' in said
    assert roc_auc_score(out["fraud"], out["risk_score"]) < 0.6
    assert not out["flagged"].any()
    assert not out["reasons"].str.contains("clinic").any()


def test_a_party_numbered_by_integers_is_found_too():
    table = claims_of_parties(0).drop(columns="beds")
    analysis = analyse(table.assign(clinic=table["clinic"].str[1:].astype(int) + 1))
    assert analysis.facts.groups.label_owners == ["clinic"]
    assert "clinic" not in analysis.features


def test_copies_and_strong_signs_do_not_make_a_party(sample):
    score = np.where(sample["fraud"] == "Yes", 60, 0) + np.arange(len(sample)) % 40
    table = sample.drop(columns="claim_id").assign(score=score)
    assert analyse(pd.concat([table, table])).facts.groups.label_owners == []


def test_a_column_of_many_values_that_mirrors_the_label_is_caught():
    codes = np.arange(30_000) % 2_000
    table = pd.DataFrame({"closing_reason": [f"R{n}" for n in codes], "fraud": codes % 3 == 0})
    assert (
        analyse(table.assign(amount=codes % 7)).facts.exclusions["closing_reason"].cause == "leak"
    )


def test_the_riskiest_claims_are_flagged_in_any_cluster_and_told_why(flag):
    _, _, out = flag(sample_claims(1000), "--label", "fraud")
    riskiest = out.nlargest(50, "risk_score")
    assert riskiest["flagged_for"].str.endswith("Among the riskiest 5% of claims").all()
    assert out["flagged"].equals(out["flagged_for"].notna())
    assert out["flagged_for"].str.contains("riskiest").sum() == 50


def test_a_score_at_chance_flags_nothing(flag, sample):
    shuffled = sample.assign(fraud=np.random.default_rng(0).permutation(sample["fraud"]))
    assert not flag(shuffled, "--label", "fraud")[2]["flagged"].any()


@pytest.mark.parametrize("label", ["fraud", None])
def test_a_cluster_cleared_by_hand_stays_cleared(sample, label):
    analysis = analyse(sample, label)
    if label is None:
        analysis = analysis.changed(
            flag_rule=replace(analysis.flag_rule, small_share=0.2, fence=0.5)
        )
    scores = finish(analysis.score_claims())
    number, *others = analysis.flags.clusters.query("flagged").index
    members = analysis.clusters == number - 1
    assert Results(analysis, scores).is_flagged[members].all()
    cleared = analysis.with_flagged(others)
    assert not Results(cleared, scores).is_flagged[members].any()
    if label is not None:
        out = scored(finish(fit_model(cleared, [])).model, sample)
        assert not out["flagged"][members].any()
        assert out["flagged_for"].str.contains("as the riskiest past claims had").any()


PEOPLE = {
    "claimant": lambda n: f"Oluwaseun{'abcdefghij'[n % 10]} Adey{'klmnopqrst'[n // 10]}mi",
    "field_7": lambda n: (
        f"{['Maria', 'John'][n % 2]} Q{'abcdefghij'[n % 10]}x{'klmnopqrst'[n // 10]}"
    ),
    "contact": lambda n: f"person{n}@example.org",
    "field_9": lambda n: f"(415) 555-{n:04}",
    "home": lambda n: f"{n + 100} Larkspur Avenue",
    "field_11": lambda n: f"GB29 NWBK 6016 1331 92{n:02} 19",
    "mobile": lambda n: 7_700_900_000 + n,
}


def test_a_model_and_a_report_name_nobody(command, sample, tmp_path):
    person = np.arange(len(sample)) % 100
    table = sample.assign(**{name: list(map(spell, person)) for name, spell in PEOPLE.items()})
    table = table.assign(known_as=[f"zq{n % 500}v" for n in range(len(table))])
    table.drop(columns="claim_id").to_csv(path := tmp_path / "claims.csv", index=False)
    model, report = tmp_path / "model.json", tmp_path / "report.html"
    assert command("fit", path, "--label", "fraud", "--model", model, "--report", report)[0] == 0
    written = model.read_text() + report.read_text()
    assert [name for name in PEOPLE if any(str(v) in written for v in set(table[name]))] == []
    assert "zq" not in written
    features = json.loads(model.read_text())["content"]["schema"]["features"]
    assert {"known_as", "repair_shop", "city"} <= features.keys()


def test_flags_by_hand_follow_their_clusters(sample):
    analysis = analyse(sample).with_clustering(beta=0.8)
    flagged = analysis.flags.clusters.query("flagged").index.tolist()
    last = analysis.flags.clusters.index[-1]
    chosen = analysis.with_flagged([*flagged[1:], last]).with_mapped_clusters([last])
    by_hand = {flagged[0]: False, last: True}
    same = chosen.recast(chosen.claims, replace(chosen.roles, amount="parts_amount"))
    assert (same.flags_by_hand, same.mapped_clusters) == (by_hand, [last])
    other = same.recast(same.claims, replace(same.roles, date=None))
    assert (other.flags_by_hand, other.mapped_clusters) == ({}, [])
    assert other.recast(other.claims, same.roles).flags_by_hand == by_hand


@pytest.mark.parametrize("n_values", [16, 150])
def test_an_id_that_repeats_changes_no_base_rate(sample, n_values):
    analysis = analyse(sample.assign(rep=np.arange(len(sample)) % n_values))
    analysis = analysis.recast(analysis.claims, replace(analysis.roles, claim_id="rep"))
    rate = analysis.outcome.fraud_rate
    assert analysis.flags.base_rate == pytest.approx(rate, abs=0.02)
    assert area_counts(analysis).base_rate == pytest.approx(rate)
    assert analysis.facts.groups.is_id_too_common == (n_values == 16)


def test_the_table_of_areas_adds_up_to_the_map():
    generator = np.random.default_rng(0)
    offsets = generator.uniform(-1, 1, (6000, 2))
    fraud = generator.random(6000) < np.where(np.hypot(*offsets.T) < 0.25, 0.5, 0.06)
    table = pd.DataFrame(offsets + 45, columns=["lat", "lon"]).assign(fraud=fraud)
    found = finish(find_hotspots(analyse(table)))
    cells = found.report.query("kind == 'cell'").set_index("code")
    on_the_map = found.by_area.table.set_index("code")["claims"][cells.index]
    assert cells["more_in_hotspots"].any()
    assert (cells["claims"] + cells["more_in_hotspots"]).tolist() == on_the_map.tolist()


@pytest.mark.parametrize("method", METHODS)
def test_any_method_is_saved_as_the_pages_show_it(sample, method):
    analysis = analyse(sample.head(700)).with_clustering(4)
    analysis = analysis.changed(clustering=replace(analysis.clustering, method=method))
    assigned = analysis.model.as_centres().assign(analysis.dataset.table)
    assert (assigned == analysis.clusters).mean() > 0.995
    listed = set(settings_table(analysis)["setting"])
    assert ("Beta" in listed) == method.startswith("bpw")
    assert ("Clusters" in listed) == (method not in ("dbscan", "optics"))


def test_review_uses_the_adopted_method(sample):
    analysis = analyse(table := sample.head(900))
    analysis = analysis.changed(clustering=replace(analysis.clustering, method="dbscan"))
    model = model_from_json(model_json(finish(fit_model(analysis, [])).model), "model")
    assert (scored(model, table)["cluster"] == analysis.clusters + 1).mean() > 0.995


def test_reasons_keep_to_the_features_that_are_kept(sample):
    analysis = analyse(sample)
    analysis = analysis.changed(preparation=replace(analysis.preparation, top_n=5))
    kept = tuple(analysis.space.encoders)
    assert all(phrase.startswith(kept) for phrase in finish(analysis.score_claims()).phrases)
    assert set(finish(fit_model(analysis, [])).model.schema.features) == set(kept)
