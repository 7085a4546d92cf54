import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import read_claims
from engine.analysis.analysis import Analysis
from engine.cases.fitting import fit_model
from engine.core.errors import AmbiguousFileError, InputError
from engine.core.progress import finish
from engine.reading.conform import ColumnFormat, conform
from engine.reading.options import Kind
from engine.scoring.drift import Drift
from tests.support import analyse, as_csv, cells, scored


def test_order_case_and_extra_columns_change_nothing(fit, new):
    other = new.iloc[:, ::-1].rename(columns=str.upper)
    other["POLICE_REPORT"] = " " + other["POLICE_REPORT"].str.lower()
    other["ZIP"] = other["ZIP"].astype(int)
    other["TOWED"] = other["TOWED"] == "Yes"
    other["seen"], other["paid"] = "03/04/2024", "1.234"
    assert scored(fit.model, other).equals(scored(fit.model, new))


@pytest.mark.parametrize("kind", ["parquet", "xlsx", "european"])
def test_another_format_gives_the_same_scores(fit, new, kind):
    stream = io.BytesIO()
    if kind == "european":
        new.to_csv(stream, index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
    else:
        (new.to_parquet if kind == "parquet" else new.to_excel)(stream, index=False)
    assert scored(fit.model, stream.getvalue()).equals(scored(fit.model, new))


def test_a_score_does_not_depend_on_the_batch(fit, new):
    new.loc[0, ["repair_shop", "parts_amount", "witnesses"]] = ["Shop 99", 1e300, np.nan]
    together = scored(fit.model, new)
    for rows in ([0], [1], [5, 3], range(399, 200, -1)):
        alone = scored(fit.model, new.iloc[list(rows)])
        assert alone.equals(together.iloc[list(rows)].reset_index(drop=True))


def test_an_unseen_category_is_neither_missing_nor_another(fit, new):
    def risks(shop):
        return scored(fit.model, new.assign(repair_shop=shop))["risk_score"]

    assert risks("Shop 98").equals(risks("A new shop"))
    assert risks("Shop 98").mean() < 0.6 * risks("Shop 19").mean()
    assert not risks("Shop 98").equals(risks("Shop 01"))


def test_missing_and_mistaken_columns_are_named(fit, new):
    with pytest.raises(InputError, match='lacks the columns "city", "towed"'):
        scored(fit.model, new.drop(columns=["towed", "city"]))
    with pytest.raises(InputError, match='"witnesses" has values such as "several"'):
        scored(fit.model, new.assign(witnesses="several"))
    assert (
        len(scored(fit.model, new.drop(columns=["claim_id", "driver_sex", "description"]))) == 400
    )


def read_like(earlier, texts, **options):
    claims = read_claims(
        as_csv(pd.DataFrame({"who": "x", "value": earlier})), missing={"value": -1}
    )
    new = cells(pd.DataFrame({"who": "x", "value": texts}), header_line=1, **options)
    return conform(new, [ColumnFormat.of(claims, "value")])["value"].values.astype(str).tolist()


def test_values_are_read_as_the_training_files_were():
    assert read_like(["13/04/2024", "01/02/2024"], ["03/04/2025"]) == ["2025-04-03"]
    assert read_like(["04/13/2024", "01/02/2024"], ["03/04/2025"]) == ["2025-03-04"]
    assert read_like(["1.234,50", "7,25"], ["1.234", "2,500"]) == ["1234.0", "2.5"]
    assert read_like(["1,234.50", "7.25"], ["1.234", "2,500"]) == ["1.234", "2500.0"]
    assert pd.isna(read_like(["1.5", "-1", "3.25"], ["-1"])[0])


def test_a_file_that_contradicts_the_training_file_is_asked_about():
    earlier, texts = ["04/13/2024", "01/02/2024"], ["03/04/2025", "25/04/2025"]
    with pytest.raises(AmbiguousFileError, match="not be written month-first"):
        read_like(earlier, texts)
    assert read_like(earlier, texts, date_order="day-first") == ["2025-04-03", "2025-04-25"]
    with pytest.raises(AmbiguousFileError, match="--date-order"):
        read_like(["2024-04-13", "2024-01-02"], texts[:1])


def test_a_file_that_proves_another_notation_is_read_in_it_throughout():
    content = "cost;paid\n" + "12,5;1.234\n" * 10
    forms = [ColumnFormat(name, Kind.NUMBER, "point") for name in ("cost", "paid")]
    assert conform(cells(content.encode()), forms).table.iloc[0].tolist() == [12.5, 1234]
    with pytest.raises(AmbiguousFileError, match='"paid"'):
        conform(cells(b"cost;paid\n12,5;1.234\n"), forms)


@pytest.mark.parametrize("kind", ["parquet", "xlsx"])
def test_stored_numbers_say_nothing_of_how_a_later_file_writes_them(kind):
    table, stream = pd.DataFrame({"cost": [10.5, 20.25], "paid": [3379, 250]}), io.BytesIO()
    (table.to_parquet if kind == "parquet" else table.to_excel)(stream, index=False)
    earlier = read_claims(stream.getvalue())
    forms = [ColumnFormat.of(earlier, name) for name in table]
    new = conform(cells("cost;paid\n6.625,45 €;3.379\n".encode()), forms)
    assert new.table.iloc[0].tolist() == [6625.45, 3379]


def test_other_columns_can_prove_or_question_an_order_of_dates():
    loss, start = (ColumnFormat(name, Kind.DATE, "month-first") for name in ("loss", "start"))
    new = cells(b"loss,start\n" + b"03/04/2025,27/07/2023\n" * 10)
    assert conform(new, [loss], [start])["loss"].values[0].month == 4
    # The earlier file, too, wrote that column in the other order.
    assert conform(new, [loss], [replace(start, notation="day-first")])["loss"].values[0].month == 3
    for doubtful in (new, cells(b"loss,who\n03.04.2025,x\n")):
        with pytest.raises(AmbiguousFileError, match='"loss"'):
            conform(doubtful, [loss])


def test_answers_and_codes_match_in_other_spellings(fit, new):
    assert read_like([1, 0, 1], ["Yes", "FALSE", "1"]) == ["1.0", "0.0", "1.0"]
    assert pd.isna(read_like([2, 0, 1], ["Yes", "3"])[0])
    other = new.rename(columns=lambda name: name.replace("_", " ").title())
    other["Towed"] = other["Towed"].map({"Yes": "WAHR", "No": "FALSCH"})
    other["Zip"] = other["Zip"].str.lstrip("0") + ",0"
    assert scored(fit.model, other).equals(scored(fit.model, new))
    streets = read_claims("street,n\nStraße,1\nSTRASSE,2\n".encode())["street"]
    assert streets.distinct == 1


def test_one_column_cannot_stand_for_two():
    forms = [ColumnFormat(name, Kind.NUMBER) for name in ("a_b", "ab")]
    with pytest.raises(InputError, match='lacks the column "a_b"'):
        conform(cells(b"ab,c\n1,2\n"), forms)


def test_codes_stay_categories_in_a_small_batch():
    column = conform(cells(b"id,zip\nA,2134\n"), [ColumnFormat("ZIP", Kind.CATEGORY)])["zip"]
    assert list(column.values.cat.categories) == ["2134"]


def test_claims_keep_the_cluster_and_flag_of_the_clusters_page(past, fit):
    again = scored(fit.model, past.claims.written)
    assert (again["cluster"] == past.clusters + 1).all()
    assert (again["flagged_for"].str.startswith("Cluster") == past.flags.claims).all()
    least = fit.model.high_risks[fit.model.ranker]
    assert (again["flagged"] == past.flags.claims | (again["risk_score"] >= least)).all()


@pytest.mark.parametrize("ranker", ["clusters", "trees", "blend"])
def test_each_ranker_gives_the_planted_reason(fit, new, ranker):
    reasons = scored(replace(fit.model, ranker=ranker), new)["reasons"]
    cited = reasons.str.contains("police_report is No: ")
    assert cited[new["police_report"] == "No"].mean() > 0.9
    assert not cited[new["police_report"] != "No"].any()


def drifted(model, table):
    drift = Drift.of(model, model.schema.transform(model.schema.read(cells(table))))
    return set(drift.table.query("drifted")["feature"])


def test_drift_is_found_where_it_is_and_not_in_small_batches(fit, new):
    assert drifted(fit.model, new) == drifted(fit.model, new.sample(15, random_state=0)) == set()
    changed = new.assign(annual_premium=new["annual_premium"] * 1.3, vehicle_type="Tractor")
    assert drifted(fit.model, changed) == {"annual_premium", "vehicle_type"}


def test_a_feature_that_tells_nothing_is_named_in_a_batch_of_any_size(fit, new):
    table = cells(new.head(3).assign(parts_amount="", repair_shop="Shop 99"))
    drift = Drift.of(fit.model, fit.model.schema.transform(fit.model.schema.read(table)))
    assert drift.sentence.startswith(
        "Blank on every new claim: parts_amount. Only values never seen before: repair_shop."
    )


def test_a_saved_model_gives_new_claims_their_topic():
    def claims(n_rows, seed):
        generator = np.random.default_rng(seed)
        stories = np.array(["whiplash after a sudden stop", "hail on the roof", "stolen at night"])
        story = generator.integers(0, 3, n_rows)
        notes = stories[story] + generator.choice([" today", " downtown", " uptown"] * 2, n_rows)
        is_fraud = generator.random(n_rows) < np.where(story == 0, 0.6, 0.05)
        return pd.DataFrame({"size": generator.random(n_rows), "notes": notes, "fraud": is_fraud})

    plain = analyse(claims(1500, 0))
    roles = replace(plain.roles, text="notes")
    analysis = Analysis.start(plain.claims, roles).with_features(["size"]).changed(n_topics=3)
    model = finish(fit_model(analysis.with_topic_feature(True), [])).model
    texts = ["Sudden whiplash, quoth the driver", "HAIL!", "", "zzz"]
    result = scored(model, pd.DataFrame({"size": 0.5, "notes": texts}))
    assert result["risk_score"][0] > 0.45 > 0.12 > result["risk_score"][1]
    assert "topic of notes is" in result["reasons"][0]
    assert result["risk_score"][2] == result["risk_score"][3]
