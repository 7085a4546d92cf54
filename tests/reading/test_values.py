import numpy as np
import pandas as pd
import pytest

from engine import read_claims
from engine.claims.labels import read_outcome
from engine.core.errors import AmbiguousFileError, InputError


def column(cells, name="value", delimiter=",", beside=None, **options):
    table = pd.DataFrame({name: cells, "other": beside or "x"})
    content = table.to_csv(index=False, sep=delimiter).encode()
    return read_claims(content, header_line=1, **options)[name]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.50", "7", "12,345,678"], [1234.5, 7, 12345678]),
        (["1.234,50", "7,5", "1.234"], [1234.5, 7.5, 1234]),
        (["1 234,50", "1\xa0234\u202f567"], [1234.5, 1234567]),
        (["$91,449 ", "$0 ", "-$5", "$-6"], [91449, 0, -5, -6]),
        (["(500)", "($1,200.25)", "500-", "\u22123"], [-500, -1200.25, -500, -3]),
        ([" $5,070.00 ", " $-   ", "- €"], [5070, 0, 0]),
        (["12%", "7.5 %"], [0.12, 0.075]),
        (["1.234,56 €", "R$ 10,00", "EUR 5"], [1234.56, 10, 5]),
        (["1'234.50", "1,23,456.00"], [1234.5, 123456]),
        (["1e3", " 2.5E-2", ".5", "+4", "１２"], [1000, 0.025, 0.5, 4, 12]),
        (["?", "NA", "-", "", "n/a", "NULL", "4"], [np.nan] * 6 + [4]),
    ],
)
@pytest.mark.parametrize("delimiter", ",;")
def test_numbers(cells, expected, delimiter):
    found = column(cells, delimiter=delimiter)
    np.testing.assert_allclose(found.values, expected)
    assert (found.written.to_pylist(), len(found.unreadable)) == (cells, 0)


def test_a_few_bad_cells_are_counted_and_do_not_make_a_category():
    found = column([*map(str, np.arange(60) % 20), "about 5", "#DIV/0!", "inf"])
    assert (found.kind, found.unreadable.tolist(), found.missing) == ("number", [60, 62], 3)


def test_a_common_word_among_a_few_numbers_is_a_category():
    assert column(["1", "2", "3", "more than 3"] * 10).kind == "category"


@pytest.mark.parametrize(
    ("cells", "delimiter"),
    [
        (["1.234", "5"], ";"),
        (["1,234", "5"], "\t"),
        (["71.610", "780"], ","),
        (["71.610 €", "5.070 €"], ","),
    ],
)
def test_a_number_that_nothing_settles_is_asked_about(cells, delimiter):
    with pytest.raises(AmbiguousFileError, match=f'"{cells[0]}".*--decimal point or comma'):
        column(cells, delimiter=delimiter)
    firsts = {
        column(cells, delimiter=delimiter, decimal=mark).values[0] for mark in ("point", "comma")
    }
    assert max(firsts) == pytest.approx(1000 * min(firsts))


def test_other_columns_or_custom_settle_a_number():
    assert column(["1.234", "5"], delimiter=";", beside=["2,5", "3"]).values[0] == 1234
    assert column(["1.234", "5"], delimiter=";", beside=["2.5", "3"]).values[0] == 1.234
    assert column(["1.234", "5.600"]).values[0] == 1.234
    assert column(["1,234", "5"]).values[0] == 1234


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (
            ["2024-01-02", "2024/1/3", "?", "NA", "-"],
            ["2024-01-02", "2024-01-03", None, None, None],
        ),
        (["01/02/2024", "31/01/2024"], ["2024-02-01", "2024-01-31"]),
        (["01/02/2024", "1/31/2024"], ["2024-01-02", "2024-01-31"]),
        (["31.01.24", "01.02.99"], ["2024-01-31", "1999-02-01"]),
        (
            ["21-Jan-56", "3 März 2020", "5 de agosto de 2021"],
            ["1956-01-21", "2020-03-03", "2021-08-05"],
        ),
        (["Jan 5, 2024", "Monday, February 5th, 2024"], ["2024-01-05", "2024-02-05"]),
        (
            ["2024-01-02T23:30:05+09:00", "2024-01-02 01:00:00.5Z"],
            ["2024-01-02 23:30:05", "2024-01-02 01:00"],
        ),
        (["1/13/2024 12:05 AM", "1/2/2024 1:30 pm"], ["2024-01-13 00:05", "2024-01-02 13:30"]),
        (["01JAN2024", "9999-12-31"], ["2024-01-01", None]),
        (
            ["01-JAN-24 10.30.00.000000 PM", "13/03/2024 3:04:05 p. m."],
            ["2024-01-01 22:30", "2024-03-13 15:04:05"],
        ),
        (["45322", "45323.5"], ["2024-01-31", "2024-02-01 12:00"]),
        (["20240131", "20231201"], ["2024-01-31", "2023-12-01"]),
        (["2024-02-29", "2024-03-01", "2023-02-29"], ["2024-02-29", "2024-03-01", None]),
    ],
)
def test_dates(cells, expected):
    assert (
        column(cells, "loss_date").values.tolist()
        == pd.to_datetime(expected, format="ISO8601").tolist()
    )


def test_a_run_of_birth_years_stays_in_one_century():
    years = column([f"15-Mar-{year}" for year in range(20, 88)]).values.dt.year
    assert years.tolist() == list(range(1920, 1988))


def test_date_order_is_asked_about_unless_the_file_settles_it():
    cells = ["01/02/2024", "03/04/2024"]
    with pytest.raises(AmbiguousFileError, match="01/02/2024"):
        column(cells)
    assert column(cells, date_order="day-first").values[0].month == 2
    assert column(cells, beside=["1/30/2024", "2/2/2024"]).values[0].month == 1


@pytest.mark.parametrize(
    "cells",
    [["13/01/2024", "01/14/2024", "02/03/2024"] * 5, [f"24/03/{day}" for day in range(10, 30)]],
)
def test_mixed_or_year_first_dates_are_asked_about(cells):
    with pytest.raises(AmbiguousFileError):
        column(cells)


def test_spellings_of_a_category_are_one():
    cells = ["Police", "police ", "POLICE", "Police", "None", "NA", "?", "", "Ruë", "Rue\u0308"]
    counts = column(cells).values.value_counts(dropna=False)
    assert counts.to_dict() == {"Police": 4, "None": 1, "NA": 1, "Ruë": 2, np.nan: 2}


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("field", [f"{n:09d}" for n in range(388900, 388950)], "identifier"),
        ("field", ["02116", "10025", "02116"], "category"),
        ("field", [str(1234567890123456700 + n) for n in range(50)], "identifier"),
        ("field", [str(n) for n in range(1, 200)], "identifier"),
        ("claim_amount", [str(n * 37) for n in range(1, 200)], "number"),
        ("agent_id", [str(1000 + n % 30) for n in range(300)], "category"),
        ("ProviderID", [f"P{n // 3}" for n in range(90)], "identifier"),
        ("claim_id", [f"C{n % 30}" for n in range(300)], "identifier"),
        ("PolicyNumber", [str(1000 + n // 3) for n in range(90)], "identifier"),
        *(
            (name, ["23456", "41000", "38000"], "number")
            for name in ("value_at_inception", "balance_at_loss_date", "paid_to_date", "data_usage")
        ),
        ("deductible", ["500", "1000"] * 40 + ["TBC"] * 4, "number"),
        ("number_of_cars", ["1", "2", "3"] * 20, "number"),
        ("DiagnosisCode", ["4019", "2724", "4280"] * 20, "category"),
        ("field", [f"the car in front braked and claim {n} followed" for n in range(40)], "text"),
    ],
)
def test_kinds(name, cells, kind):
    found = column(cells, name)
    assert found.kind == kind
    assert kind == "number" or found.values.tolist() == cells


def test_a_kind_can_be_overruled():
    assert column(["007", "010"], kinds={"VALUE": "number"}).values.tolist() == [7, 10]
    assert column(["45322", "45323"], kinds={"value": "date"}).bounds[0] == "2024-01-31"
    assert column(["1", "2"], kinds={"value": "category"}).kind == "category"


@pytest.mark.parametrize(
    "words",
    "Y/N yes/no TRUE/FALSE 1/0 1.0/0.0 fraud/genuine Fraudulent/Non-Fraudulent Sí/No Oui/Non "
    "Ja/Nein "
    "Sim/Não S/N VRAI/FAUX Fraude/Legítimo staged/genuine F/N F/G T/F".split(),
)
def test_the_recognised_word_is_fraud_even_when_it_is_common(words):
    fraud, genuine = words.split("/")
    cells = [fraud, f" {fraud.lower()} ", fraud.upper(), genuine, genuine.swapcase(), ""]
    assert read_outcome(column(cells)).codes.tolist() == [1, 1, 1, 0, 0, -1]


@pytest.mark.parametrize(
    ("fraud", "genuine"),
    [
        ("Confirmed Fraud", "No Fraud Found"),
        ("Repudiated", "Not fraudulent"),
        ("Fraud proven", "Paid"),
        ("Not genuine", "Settled"),
        ("Staged", "No evidence of fraud"),
    ],
)
def test_a_phrase_says_what_fraud_is_however_common(fraud, genuine):
    assert read_outcome(column([fraud, fraud, genuine])).fraud_value == fraud
    assert read_outcome(column([fraud, genuine, genuine])).fraud_value == fraud


@pytest.mark.parametrize(
    "words", ["Repudiated/Paid", "Confirmed/Cleared", "1/2", "S/R", "Fraud ruled out/Upheld", "F/M"]
)
def test_words_that_do_not_say_are_never_settled_by_rarity(words):
    common, rare = words.split("/")
    labels = column([common, common, rare])
    with pytest.raises(InputError, match="--positive"):
        read_outcome(labels).against_the_rest()
    assert read_outcome(labels, common.upper()).codes.tolist() == [1, 1, 0]
    assert read_outcome(labels, rare).codes.tolist() == [0, 0, 1]


def test_stray_labels_count_as_uninvestigated():
    outcome = read_outcome(column(["1"] * 10 + ["0"] * 90 + ["-1"] * 30 + ["xx", "Pending"]))
    assert (outcome.counts.tolist(), outcome.strays) == (
        [90, 10],
        {"-1": 30, "xx": 1, "Pending": 1},
    )


def test_three_real_classes_stay_three():
    assert read_outcome(column(["0", "1", "2"] * 20)).classes == ("0", "1", "2")


def test_a_common_word_beside_yes_and_no_is_not_a_class():
    outcome = read_outcome(column(["Y"] * 20 + ["N"] * 70 + ["Under review"] * 10))
    assert (outcome.classes, outcome.strays) == (("N", "Y"), {"Under review": 10})


def test_a_birth_date_is_never_in_the_future():
    assert column(
        ["1-Jan-34", "1-Jan-70", "1-Jan-04"], "date_of_birth"
    ).values.dt.year.tolist() == [1934, 1970, 2004]
