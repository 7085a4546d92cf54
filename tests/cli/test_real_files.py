"""The public files. See CLAIMSCOPE_DATA in docs/development.md."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from engine import read_claims
from engine.analysis.analysis import Analysis
from engine.core.progress import finish
from tests.support import analyse

LABELLED = [
    ("insurance_claims.csv", "fraud_reported", "Y", 0.85),
    ("carclaims.csv", "FraudFound", "Yes", 0.80),
]


@pytest.mark.parametrize(("name", "label", "fraud", "least_auc"), LABELLED)
def test_the_default_risk_score(command, data, tmp_path, name, label, fraud, least_auc):
    command("flag", data / name, "--label", label, "--all", "--out", tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert least_auc <= roc_auc_score(table[label] == fraud, table["risk_score"]) < 0.9
    assert not table["reasons"].str.contains("policy_?number", case=False).any()


@pytest.mark.parametrize(("name", "label"), [case[:2] for case in LABELLED])
def test_shuffled_labels_fall_to_chance(data, name, label):
    table = read_claims(data / name).written
    aucs, flagging_runs = [], 0
    for seed in range(20):
        labels = np.random.default_rng(seed).permutation(table[label].to_numpy())
        analysis = analyse(table.assign(**{label: labels}), label)
        flagging_runs += analysis.flags.claims.any()
        if seed < 8:
            aucs.append(
                roc_auc_score(analysis.facts.is_fraud, finish(analysis.score_claims()).values)
            )
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.025)
    assert flagging_runs <= 2


@pytest.mark.parametrize(
    ("name", "shape", "label", "leaks", "identifiers"),
    [
        (
            "insurance_claims.csv",
            (1000, 39),
            "fraud_reported",
            [],
            ["policy_number", "insured_zip"],
        ),
        ("carclaims.csv", (15420, 33), "FraudFound", [], ["PolicyNumber"]),
        ("car_insurance_claim.csv", (10302, 27), "CLAIM_FLAG", ["CLM_AMT"], ["ID"]),
        ("premium_default.csv", (79853, 12), "target", [], ["id"]),
        ("porto_seguro_sample.csv", (19393, 59), "target", [], ["id"]),
        ("bao_jar2020_first593.csv", (593, 46), "misstate", ["p_aaer"], ["gvkey"]),
        ("medicare_inpatient_claims.csv", (9551, 30), None, [], ["BeneID", "ClaimID"]),
        ("fortaleza_sinistros.csv", (11290, 33), None, [], ["COD_ACIDENTE"]),
        ("lgpif_peril_training.csv", (4991, 11), None, [], []),
        ("banking77_test.csv", (3080, 2), None, [], []),
        ("iris.csv", (150, 5), "column_5", [], []),
        ("wine.csv", (178, 14), "column_14", [], []),
        ("wheat-seeds.csv", (210, 8), "column_8", [], []),
        ("glass.data", (214, 11), "column_11", [], ["column_1"]),
        ("ecoli.data", (336, 9), "column_9", [], ["column_1"]),
        ("breast-cancer-wisconsin.data", (699, 11), "column_11", [], ["column_1"]),
        ("cmc.data", (1473, 10), None, [], []),
        ("wholesale_customers.csv", (440, 8), None, [], []),
        ("SIRTUIN6.csv", (100, 7), "Class", [], []),
    ],
)
def test_every_file_is_read_and_flagged_or_refused(
    command, data, tmp_path, name, shape, label, leaks, identifiers
):
    analysis = Analysis.start(claims := read_claims(data / name))
    assert (claims.table.shape, analysis.roles.label) == (shape, label)
    assert not any(len(column.unreadable) for column in claims.columns.values())
    for cause, expected in (("leak", leaks), ("identifier", identifiers)):
        assert [n for n, why in analysis.facts.exclusions.items() if why.cause == cause] == expected
    options = ["--label", label, "--positive", analysis.outcome.classes[-1]] if label else []
    status, _, said = command(
        "flag", data / name, *options, "--all", "--out", tmp_path / "out.parquet"
    )
    if label == "misstate":
        assert (status, "only 2 claims" in said) == (2, True)
    else:
        assert pd.read_parquet(tmp_path / "out.parquet")[list(claims.columns)].equals(
            claims.written
        )


def test_awkward_values_in_real_files(data):
    cars = read_claims(data / "car_insurance_claim.csv").table
    assert (cars["INCOME"][1], str(cars["BIRTH"][1].date())) == (91_449, "1956-01-21")
    assert cars["BIRTH"].max().year < 2000
    accidents = read_claims(data / "fortaleza_sinistros.csv")["LATITUDE"]
    assert (accidents.values[0], accidents.missing) == (-3.70796463, 2050)
    claims = read_claims(data / "insurance_claims.csv")
    assert (claims["authorities_contacted"].missing, claims["collision_type"].missing) == (0, 178)
    findings = Analysis.start(read_claims(data / "carclaims.csv")).facts.findings
    assert [finding.sentinel for finding in findings if finding.sentinel] == [("Age", 0)]


@pytest.mark.parametrize(
    ("name", "label", "measure", "least"),
    [
        ("car_insurance_claim.csv", ["CLAIM_FLAG"], "balanced_accuracy", 0.71),
        ("premium_default.csv", ["target", "--positive", "0"], "balanced_accuracy", 0.74),
        ("carclaims.csv", ["FraudFound"], "roc_auc", 0.79),
    ],
)
def test_the_chosen_pipeline_reaches_its_mark(command, data, tmp_path, name, label, measure, least):
    command("experiment", data / name, "--label", *label, "--out", out := tmp_path / "out.csv")
    assert pd.read_csv(out).query("chosen")[measure].item() >= least
