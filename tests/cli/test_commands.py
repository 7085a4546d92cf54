import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

ADDED = ["cluster", "risk_score", "flagged", "reasons", "flagged_for"]


def read_text(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


@pytest.fixture
def claims_file(sample, tmp_path):
    sample.to_csv(path := tmp_path / "claims.csv", index=False)
    return path


def test_the_sample_is_seeded(command, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        assert (
            command("sample", "--rows", 50, "--seed", seed, "--out", tmp_path / f"{name}.csv")[0]
            == 0
        )
    a, b, c = (read_text(tmp_path / f"{name}.csv") for name in "abc")
    assert len(a) == 50
    assert a.equals(b)
    assert not a.equals(c)


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
def test_inspect_reads_back_the_sample_in_every_format(command, tmp_path, extension):
    command("sample", "--rows", 400, "--out", path := tmp_path / f"claims.{extension}")
    profile = json.loads(command("inspect", path, "--json")[1])
    columns = {column["name"]: column for column in profile["columns"]}
    names = ("claim_id", "incident_date", "zip", "latitude", "description")
    assert profile["rows"] == 400
    assert [columns[name]["kind"] for name in names] == [
        "identifier",
        "date",
        "category",
        "number",
        "text",
    ]
    assert (
        "2023-01-01" <= columns["incident_date"]["min"] < columns["incident_date"]["max"] < "2026"
    )
    assert {name for name in columns if columns[name]["excluded"]} == {
        "claim_id",
        "driver_sex",
        "description",
        "fraud",
    }


def test_flag_writes_the_file_as_written_plus_its_own_columns(command, claims_file, tmp_path):
    command("flag", claims_file, "--label", "FRAUD", "--all", "--out", tmp_path / "all.csv")
    command("flag", claims_file, "--label", "fraud", "--out", tmp_path / "flagged.csv")
    original, every, flagged = map(
        read_text, (claims_file, tmp_path / "all.csv", tmp_path / "flagged.csv")
    )
    assert list(every.columns) == [*original.columns, *ADDED]
    assert every[original.columns].equals(original)
    assert set(every["flagged"]) == {"true", "false"}
    assert set(flagged["claim_id"]) == set(every.loc[every["flagged"] == "true", "claim_id"])
    assert flagged["risk_score"].astype(float).is_monotonic_decreasing


def test_options_reach_the_workbooks_settings(command, claims_file, tmp_path):
    options = [
        "--clusters",
        5,
        "--beta",
        0.7,
        "--include",
        "driver_sex",
        "--exclude",
        "policy_start",
    ]
    command("flag", claims_file, "--label", "fraud", *options, "--out", tmp_path / "out.xlsx")
    sheets = pd.read_excel(tmp_path / "out.xlsx", sheet_name=None, engine="openpyxl", dtype=str)
    settings = dict(sheets["Settings"].to_numpy())
    assert list(sheets) == ["Claims", "Clusters", "Settings"]
    assert (len(sheets["Clusters"]), settings["Beta"]) == (5, "0.7")
    assert "driver_sex" in settings.values()
    assert not any("policy_start" in value for value in settings.values())


def test_without_the_label_option_the_label_is_not_a_feature(command, claims_file, tmp_path):
    _, _, said = command("flag", claims_file, "--all", "--out", tmp_path / "out.csv")
    assert "looks like a label" in said
    assert not read_text(tmp_path / "out.csv")["reasons"].str.contains("fraud").any()


def test_several_classes_need_the_one_that_matters(command, tmp_path):
    iris = load_iris(as_frame=True)
    iris.data.assign(species=iris.target_names[iris.target]).to_csv(
        tmp_path / "iris.csv", index=False
    )
    arguments = ("flag", tmp_path / "iris.csv", "--label", "species", "--out", tmp_path / "out.csv")
    status, _, said = command(*arguments)
    assert (status, "say which one matters" in said) == (2, True)
    assert command(*arguments, "--positive", "setosa")[0] == 0
    assert read_text(tmp_path / "out.csv")["species"].tolist() == ["setosa"] * 50


@pytest.mark.parametrize(
    "columns", [["police_report"], ["police_report", "witnesses"], ["parts_amount"]]
)
@pytest.mark.parametrize("label", [["--label", "fraud"], []])
def test_one_or_two_features_and_more_clusters_than_values(
    command, sample, tmp_path, columns, label
):
    sample[[*columns, "fraud"]].assign(fixed=1).to_csv(tmp_path / "few.csv", index=False)
    assert (
        command("flag", tmp_path / "few.csv", *label, "--all", "--out", tmp_path / "out.csv")[0]
        == 0
    )
    table = pd.read_csv(tmp_path / "out.csv")
    assert np.isfinite(table["risk_score"]).all()
    assert (table.groupby(columns)["cluster"].nunique() == 1).all()
    if label and columns == ["police_report"]:
        assert table["flagged"].equals(table["police_report"] == "No")


@pytest.mark.parametrize(
    ("edit", "options", "message"),
    [
        (lambda t: t.head(0), [], "header but no claims"),
        (lambda t: t.iloc[:0, :0], [], "empty"),
        (lambda t: t.assign(fraud="No"), [], 'only the value "No"'),
        (lambda t: t.replace({"fraud": {"No": ""}}), [], 'a blank means "not investigated"'),
        (lambda t: t.head(40), [], "too few to learn from"),
        (lambda t: t[["claim_id", "fraud"]].assign(fixed=3), [], "no feature to cluster on"),
        (lambda t: t.rename(columns={"fraud": "frauds"}), [], 'nearest names are "frauds"'),
        (lambda t: t.assign(fraud=t["parts_amount"]), [], "too many for a label"),
        (lambda t: t, ["--positive", "maybe"], 'no value "maybe"'),
        (lambda t: t, ["--partition", 99], "partition is 99"),
        (lambda t: t, ["--clusters", "many"], "--clusters"),
        (lambda t: t, ["--kind", "city=colour"], "not a kind"),
        (lambda t: t, ["--missing", "age"], "COLUMN="),
        (lambda t: t, ["--delimiter", "dash"], "not a delimiter"),
    ],
)
def test_a_mistake_gets_one_line_and_no_file(command, sample, tmp_path, edit, options, message):
    edit(sample).to_csv(tmp_path / "in.csv", index=False)
    status, output, said = command(
        "flag", tmp_path / "in.csv", "--label", "fraud", *options, "--out", tmp_path / "out.csv"
    )
    assert (status, output, said.count("\n")) == (2, "", 1)
    assert message in said
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("claims.csv", "is the input"),
        ("link.csv", "is the input"),
        ("out.txt", ".xlsx"),
        ("no/out.csv", "folder"),
    ],
)
def test_a_bad_destination_is_refused(command, claims_file, out, message):
    (claims_file.parent / "link.csv").symlink_to(claims_file)
    before = claims_file.read_bytes()
    status, _, said = command("flag", claims_file, "--out", claims_file.parent / out)
    assert (status, message in said, claims_file.read_bytes()) == (2, True, before)


def test_an_ambiguous_file_names_the_option_that_settles_it(command, tmp_path):
    (path := tmp_path / "dates.csv").write_text("day,amount\n01/02/2024,5\n03/04/2024,6\n")
    status, _, said = command("inspect", path, "--json")
    assert (status, "--date-order day-first or month-first" in said) == (2, True)
    profile = json.loads(command("inspect", path, "--json", "--date-order", "day-first")[1])
    assert profile["columns"][0]["min"] == "2024-02-01"


def test_experiment_writes_a_row_per_pipeline_and_the_bands(command, sample, tmp_path):
    sample.to_csv(path := tmp_path / "claims.csv", index=False)
    out, bands = tmp_path / "pipelines.xlsx", tmp_path / "bands.xlsx"
    given = ("experiment", path, "--label", "fraud", "--out", out)
    status, _, said = command(*given, "--bands", bands)
    assert (
        status,
        len(pd.read_excel(out, engine="openpyxl")),
        len(pd.read_excel(bands, engine="openpyxl")),
    ) == (0, 9, len(sample))
    assert "the default BPW risk model" in said
    command(*given, "--resample", "fcm", "--resample", "none", "--classifier", "cart")
    assert pd.read_excel(out, engine="openpyxl")["roc_auc"].between(0.6, 1).tolist() == [True, True]
    for mistake in (["--preset", "all"], ["--select", "best"], ["--bands", out]):
        assert command(*given, *mistake)[0] == 2
    assert "--label" in command("experiment", path, "--out", out)[2]


def test_fit_then_score_with_their_mistakes(command, sample, tmp_path, home):
    sample.head(2000).to_csv(past := tmp_path / "past.csv", index=False)
    sample.tail(1000).to_csv(new := tmp_path / "new.csv", index=False)
    model, out, report = tmp_path / "model", tmp_path / "out.xlsx", tmp_path / "report.html"
    fit = ("fit", past, "--label", "fraud", "--model", model)
    status, _, said = command(*fit, "--report", report, "--include", "description")
    assert (status, "per 100 investigations" in said, home.exists()) == (0, True, False)
    assert "topic of description" in report.read_text()
    assert command("score", new, "--model", model, "--out", out)[0] == 0
    table = pd.read_excel(out, engine="openpyxl")
    assert list(table) == [*sample, *ADDED]
    assert table["claim_id"].tolist() == sample["claim_id"].tail(1000).tolist()
    assert table.groupby("fraud")["risk_score"].mean().diff()["Yes"] > 0.15
    for mistake in (
        (*fit, "--ranker", "best"),
        ("fit", past, "--label", "fraud", "--model", past),
        ("score", new, "--model", past, "--out", out),
        ("score", new, "--model", tmp_path / "none", "--out", out),
    ):
        status, _, said = command(*mistake)
        assert (status, said.count("\n")) == (2, 1)


def test_narratives_adds_a_topic_to_every_claim(command, sample, tmp_path):
    sample.loc[3, "description"] = ""
    sample.to_csv(path := tmp_path / "claims.csv", index=False)
    out, copies = tmp_path / "topics.xlsx", tmp_path / "copies.csv"
    given = ("narratives", path, "--out", out, "--text")
    assert command(*given, "Description", "--clusters", 6, "--copies", copies)[0] == 0
    table = pd.read_excel(out, engine="openpyxl")
    assert list(table) == [*sample, "topic"]
    assert (table["topic"].nunique(), table.index[table["topic"].isna()].tolist()) == (6, [3])
    assert "white van" in pd.read_csv(copies)["description"][0]
    assert "no usable text" in command(*given, "witnesses")[2]
