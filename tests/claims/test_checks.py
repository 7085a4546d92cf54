import numpy as np
import pandas as pd
import pytest

from tests.support import analyse


@pytest.fixture
def labelled(sample):
    return sample[sample["fraud"] != ""].reset_index(drop=True)


@pytest.mark.parametrize(
    ("make", "leaks"),
    [
        (lambda fraud, noise: np.where(fraud, 100 + noise, 0), True),
        (lambda fraud, noise: np.where(fraud, np.nan, noise), True),
        (lambda fraud, noise: np.where(fraud & (noise > 0), "recovered", ""), True),
        (lambda fraud, noise: np.where(fraud, "denied", np.where(noise > 0, "paid", "shut")), True),
        (lambda fraud, _: np.where(fraud, "2024-05-06", ""), True),
        (lambda fraud, noise: fraud ^ (noise > 2), True),
        (lambda fraud, noise: np.where(fraud & (noise > -1), "staged", "None"), True),
        (lambda fraud, noise: np.where(fraud & (noise > -1.2), 1, 0), True),
        (lambda fraud, noise: 20 * fraud + noise, True),
        (lambda fraud, noise: 2.5 * fraud + noise, False),
        (lambda fraud, noise: np.where(2.5 * fraud + noise > 1.2, 1, 0), False),
        (lambda fraud, noise: np.where(fraud + noise > 0.8, 50 + noise, 0), False),
    ],
)
def test_a_column_that_gives_the_outcome_away_differs_from_a_strong_one(labelled, make, leaks):
    noise = np.random.default_rng(0).normal(size=len(labelled))
    analysis = analyse(labelled.assign(extra=make(labelled["fraud"] == "Yes", noise)))
    assert any("extra" in name for name in analysis.features) != leaks
    assert any("give the outcome away" in found.title for found in analysis.facts.findings) == leaks


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *(
            (name, ["a", "b"])
            for name in ("Gender", "MARITALSTATUS", "insured_race", "Religión", "Nationalität")
        ),
        ("relationship", ["husband", "wife"]),
        ("x7", ["M", "F"]),
    ],
)
def test_protected_attributes_are_left_out(sample, name, values):
    assert (
        analyse(sample.assign(**{name: values * 1500})).facts.exclusions[name].cause == "protected"
    )


def test_innocent_names_are_kept(sample):
    names = [
        "sussex_branch",
        "trace",
        "paid",
        "valid",
        "grid",
        "prior_fraud_count",
        "middle",
        "anti_fraud_device",
    ]
    assert set(names) <= set(
        analyse(sample.assign(**dict.fromkeys(names, sample["witnesses"]))).features
    )


def test_each_check_names_its_lines_or_column(sample):
    table = (
        sample.head(300).astype({"parts_amount": str, "rental_amount": str}).assign(office="North")
    )
    table.iloc[20] = table.iloc[10]
    table.loc[20, "claim_id"] = "SYN-X"
    table.loc[30, "claim_id"] = table.loc[5, "claim_id"]
    table.loc[40:45, "driver_age"] = 0
    table.loc[50, ["parts_amount", "fraud"]] = "see note", "???"
    table.loc[60:61, "rental_amount"] = ["$5", "€5"]
    found = {finding.title: finding.detail for finding in analyse(table).facts.findings}
    assert "line 22" in found["1 duplicate claim"]
    assert "line 32" in found["1 repeated id"]
    assert '"see note" on line 52' in found['1 unreadable cell in "parts_amount"']
    assert '"???"' in found["1 stray label"]
    assert '"office"' in found["Constant columns"]
    assert '"claim_id"' in found["Identifiers"]
    assert {'"driver_age" is 0 on 6 claims', 'Several currencies in "rental_amount"'} < found.keys()


def test_equal_rows_in_a_coarse_file_are_not_duplicates(sample):
    assert not len(analyse(sample[["police_report", "towed", "fraud"]]).facts.groups.duplicates)


def test_a_date_that_leaks_through_its_distance_is_left_out(labelled):
    days = np.where(labelled["fraud"] == "Yes", 200, 1) + np.arange(len(labelled)) % 30
    analysis = analyse(
        labelled.assign(closed=labelled["incident_date"] + pd.to_timedelta(days, "D"))
    )
    assert "gives the outcome away" in analysis.left_out["days from incident_date to closed"]


@pytest.mark.parametrize(
    ("repeats", "name"), [(3, "claim_id"), (12, "claim_id"), (3, "policy_number")]
)
def test_rows_of_one_claim_or_policy_are_twins_whatever_else_numbers_them(sample, repeats, name):
    keys = [f"{'K' if row % 2 else 'k'}{row // repeats}" for row in range(len(sample))]
    table = sample.rename(columns={"claim_id": "claim_line_id"}).assign(**{name: keys})
    assert set(np.bincount(analyse(table).facts.groups.groups)) == {repeats}
