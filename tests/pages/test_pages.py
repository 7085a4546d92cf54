import gc
import json
import threading
import weakref
from dataclasses import replace
from pathlib import Path

import pytest
from sklearn.datasets import load_iris

from engine.claims.sample import sample_claims
from engine.clustering.methods import METHODS
from engine.core.progress import Step
from engine.features.encodings import ENCODINGS
from engine.features.rankings import RANKINGS
from engine.studies.tuning.grid import QUICK, refined
from pages.shared.jobs import Job
from pages.shared.memory import MAX_KEPT_CELLS, to_close
from tests.app_support import click, figures, go, opened, settle, upload, wait_until, words
from tests.support import analyse, as_csv

ROOT = Path(__file__).parents[2]
PAGES = [
    "claims",
    "features",
    "tune",
    "clusters",
    "hotspots",
    "narratives",
    "compare",
    "classifiers",
    "review",
]
TUNE_TABS = ["Heatmap", "Confusion matrix", "Against k", "Learned weights", "Auto-tune"]


pytestmark = pytest.mark.usefixtures("through_app_py")


@pytest.mark.parametrize("page", PAGES[1:])
def test_with_no_file_a_page_says_what_to_do(page):
    assert go(opened(), page).info[0].value == "Open some claims first."


def test_the_sample_opens_with_one_click_and_says_what_it_is():
    app = click(opened(), "Open the sample")
    assert app.metric[0].value == "20,000"
    assert "synthetic" in words(app)
    roles = [
        app.selectbox(key=f"role_{role}").value
        for role in ("label", "positive", "date", "amount", "zip", "text")
    ]
    assert roles == ["fraud", "Yes", "incident_date", "total_claim_amount", "zip", "description"]


@pytest.mark.parametrize("shape", ["labelled", "unlabelled", "one feature", "several classes"])
def test_every_page_and_tab_draws(sample, shape):
    table = {
        "labelled": sample,
        "unlabelled": sample.drop(columns="fraud").head(500),
        "one feature": sample[["police_report", "fraud"]],
        "several classes": load_iris(as_frame=True).frame,
    }[shape]
    app = opened(table)
    views = [("features", {}), *(("tune", {"tune_tab": tab}) for tab in TUNE_TABS)]
    for page, tabs in [*views, ("clusters", {}), ("clusters", {"clusters_tab": "Claims"})]:
        assert not go(app, page, **tabs).error, (page, tabs)
    if shape == "several classes":
        assert "Which one should be flagged?" in app.info[0].value
        settle(app.selectbox(key="role_positive").set_value("2").run())
    assert ("Unusual claims: " if shape == "unlabelled" else "at random") in words(app)
    assert len(app.download_button) == 3


def test_every_ranking_and_encoding_can_be_chosen(sample):
    app = go(opened(sample.head(800)), "features")
    for key, names in (("ranking", RANKINGS), ("encoding", ENCODINGS)):
        for name in names:
            settle(app.selectbox(key=key).set_value(name).run())
            assert getattr(app.session_state["analysis"].preparation, key) == name
    app.multiselect(key="own_order").set_value(["witnesses", "city"]).run()
    app.slider(key="top_n").set_value(2).run()
    analysis = app.session_state["analysis"]
    assert list(analysis.space.encoders) == ["witnesses", "city"]
    assert analysis.clustering.weighting.partition == 2


def test_an_exclusion_shows_its_reason_and_can_be_overruled(sample):
    app = go(opened(sample), "features")
    assert "driver_sex**: It records sex" in words(app)
    settle(app.multiselect(key="features").select("driver_sex").run())
    assert "driver_sex" in app.session_state["analysis"].space.encoders
    settle(go(app, "claims").selectbox(key="role_amount").set_value("parts_amount").run())
    assert "driver_sex" in app.session_state["analysis"].features


def test_beta_moves_the_marker_and_k_restarts_the_grid(sample):
    def marker():
        square = figures(app)[0].layout.shapes[0]
        return [square.x0 + 0.5, square.y0 + 0.5]

    app = go(opened(sample), "tune")
    grid = app.session_state["jobs"]["grid"]
    assert marker() == [3, 9]
    settle(app.slider(key="beta").set_value(0.3).run())
    assert (marker(), app.session_state["jobs"]["grid"]) == ([3, 3], grid)
    settle(app.slider(key="clusters").set_value(3).run())
    assert app.session_state["jobs"]["grid"] is not grid
    assert app.session_state["jobs"]["grid"].latest.result.grid_size == QUICK
    assert click(app, "Refine").session_state["jobs"]["grid"].latest.result.grid_size == refined(
        1_800
    )


def test_a_setting_with_no_weight_is_refused_and_the_last_one_kept(sample):
    app = go(opened(sample[["police_report", "witnesses", "fraud"]]), "tune")
    app.slider(key="partition").set_value(2).run()
    app.slider(key="beta").set_value(0.0).run()
    assert "no weight on any feature" in app.error[0].value
    assert app.slider(key="beta").value == 0.9


def test_auto_tune_reports_a_nested_estimate_and_applies_its_choice(sample):
    app = go(opened(sample.head(900)), "tune", tune_tab="Auto-tune")
    app.slider(key="clusters").set_value(31).run()
    assert "Nested estimate" in words(click(app, "Auto-tune"))
    tuned = app.session_state["jobs"]["auto-tune"].latest.result
    assert click(app, "Use these").session_state["analysis"].clustering == tuned.settings


def test_a_bad_upload_keeps_the_open_work(sample):
    app = opened(sample)
    analysis = app.session_state["analysis"]
    assert "empty" in upload(app, b"", "nothing.csv").error[0].value
    assert app.session_state["analysis"] is analysis


def test_a_label_with_one_class_is_refused_and_the_roles_kept(sample):
    app = opened(sample.assign(open_case="No"))
    app.selectbox(key="role_label").set_value("open_case").run()
    assert "only the value" in app.error[0].value
    assert app.selectbox(key="role_label").value == "fraud"


def test_too_few_frauds_get_a_message_and_a_way_on(sample):
    app = go(opened(sample.head(50)), "tune")
    assert "too few to learn from" in app.error[0].value
    go(app, "claims").selectbox(key="role_label").set_value("").run()
    assert not go(app, "tune").error


def test_an_ambiguous_file_is_settled_with_a_click():
    app = upload(opened(), b"day,amount\n01/02/2024,5\n03/04/2024,6\n")
    assert "two orders" in app.warning[0].value
    assert (
        click(app, "Month-first").session_state["analysis"].claims["day"].bounds[0] == "2024-01-02"
    )


def test_a_sentinel_can_be_treated_as_missing(sample):
    sample.loc[:29, "driver_age"] = 0
    app = click(opened(sample), "Treat as missing")
    assert app.session_state["analysis"].claims["driver_age"].missing == 30


def test_a_cancelled_job_stops_at_its_next_step(sample):
    gate, reached = threading.Event(), []

    def steps():
        for step in range(100):
            reached.append(step)
            gate.wait(30)
            yield Step(step / 100)

    job = Job(steps(), analyse(sample), ("seed",), None)
    job.cancel()
    gate.set()
    job.wait(30)
    assert (job.running, reached) == (False, [0])


def layers(app):
    spec = json.loads(app.get("deck_gl_json_chart")[0].proto.json)
    return spec, {layer["id"]: layer["data"] for layer in spec["layers"]}


@pytest.mark.parametrize("labelled", [True, False])
def test_every_view_of_the_map_draws_aggregates_offline(sample, labelled):
    app = go(opened(sample if labelled else sample.drop(columns="fraud")), "hotspots")
    for level in ("cells", "states"):
        settle(app.segmented_control(key="map_level").set_value(level).run())
        [picker] = [widget for widget in app.segmented_control if widget.label == "View"]
        assert len(picker.options) == (4 if labelled else 3)
        for view in picker.options:
            spec, data = layers(settle(app.segmented_control(key=picker.key).set_value(view).run()))
            drawn = data.get("cells") or data.get("dots") or data["fraud"]
            assert 0 < len(drawn) < 100
            assert "http" not in json.dumps(spec)
            assert "NaN" not in json.dumps(spec)
    assert app.toggle(key="streets").disabled
    assert "sees your IP address" in words(app)


def test_without_locations_the_map_says_so_and_groups_still_work(sample):
    app = go(
        opened(sample.drop(columns=["latitude", "longitude", "zip", "city", "state"])), "hotspots"
    )
    assert "No claim can be placed" in app.info[0].value
    assert "held-out claims" in words(go(app, "hotspots", hotspots_tab="Groups"))


def test_the_groups_tab_leaves_the_shared_analysis_alone(sample):
    app = go(opened(sample), "hotspots", hotspots_tab="Groups")
    shared = app.session_state["analysis"]
    settle(app.selectbox(key="group_by").set_value("repair_shop").run())
    settle(app.slider(key="groups_beta").set_value(0.2).run())
    assert "40 groups" in words(app)
    assert app.session_state["groups"].clustering.weighting.beta == 0.2
    assert "with the labels shuffled it is" in words(
        settle(app.toggle(key="protocol").set_value(True).run())
    )
    assert app.session_state["analysis"] is shared


@pytest.mark.parametrize("labelled", [True, False])
def test_the_compare_page_draws_every_tab_and_takes_a_setting(sample, labelled):
    app = go(
        opened(sample.head(900) if labelled else sample.head(400).drop(columns="fraud")), "compare"
    )
    settle(app.multiselect(key="methods").select("dbscan").run())
    settle(next(box for box in app.number_input if "SSA-FCM" in box.label).set_value(1.33).run())
    notes = app.dataframe[0].value.set_index("method")["notes"]
    assert "fuzzifier m 1.33" in notes["SSA-FCM, your setting"]
    assert "counts as one cluster" in notes["DBSCAN"]
    for tab in ("All measures", "Fold by fold", "Fuzzy methods", "Agreement"):
        assert not go(app, "compare", compare_tab=tab).error
        assert len(figures(app)) + len(app.dataframe) > 1


def test_a_cancelled_comparison_keeps_what_finished(sample, monkeypatch):
    gate, build = threading.Event(), METHODS["ssa-fcm"].build
    slow = replace(METHODS["ssa-fcm"], build=lambda request: gate.wait(60) and build(request))
    monkeypatch.setitem(METHODS, "ssa-fcm", slow)
    app = opened(sample.head(900)).switch_page("pages/compare.py").run()
    job = app.session_state["jobs"]["compare"]
    wait_until(lambda: len(job.latest.result or []) >= 2, job)
    next(button for button in app.button if button.label == "Cancel").click().run()
    gate.set()
    assert "After 2 of 4 methods" in words(settle(app))
    assert len(click(app, "Run the rest").dataframe[0].value) == 4


def test_the_classifiers_page_draws_every_tab_and_a_custom_study(sample):
    app = go(opened(sample), "classifiers")
    assert "did best on the validation claims" in words(app)
    for tab in ("All measures", "Curves", "Steps", "Mean ranks", "Triage"):
        assert not go(app, "classifiers", classifiers_tab=tab).error
    assert "The genuine band is empty" in words(app)
    app = go(app, "classifiers", study="custom", classifiers_tab="All measures")
    # Four pipelines and two baselines.
    assert len(app.dataframe[0].value) == 6


def test_a_cancelled_study_keeps_what_it_has(sample):
    app = go(opened(sample), "classifiers")
    app.session_state["study"], app.session_state["grid_search"] = "integrated", True
    app.run()
    job = app.session_state["jobs"]["study"]
    wait_until(lambda: job.latest.result is not None, job)
    assert "of 60 pipelines" in words(click(app, "Cancel"))
    finished = job.latest.result.runs
    assert 0 < len(finished) < 60
    next(button for button in app.button if button.label == "Run the rest").click().run()
    job = app.session_state["jobs"]["study"]
    wait_until(lambda: job.latest.result and len(job.latest.result.runs) > len(finished), job)
    job.stop()
    assert job.latest.result.runs[: len(finished)] == finished


def test_the_classifiers_page_asks_for_a_label(sample):
    assert "past outcomes" in go(opened(sample.drop(columns="fraud")), "classifiers").info[0].value


def test_the_narratives_page_draws_every_tab_and_its_topic_becomes_a_feature(sample):
    app = go(opened(sample), "narratives")
    assert "3,000 descriptions fall into" in words(app)
    assert "white van" in words(go(app, "narratives", narratives_tab="Copied stories"))
    assert "index is lowest at" in words(go(app, "narratives", narratives_tab="Number of topics"))
    app = go(app, "narratives", narratives_tab="Against K-means", class_column="incident_type")
    assert app.dataframe[0].value.shape == (4, 12)
    app.selectbox(key="n_topics").set_value(4)
    app.toggle(key="topic_feature").set_value(True)
    assert "into 4 topics" in words(settle(app))
    assert "topic of description" in go(app, "features").multiselect(key="features").value
    assert app.session_state["analysis"].dataset.table["topic of description"].nunique() == 4


def test_the_narratives_page_asks_for_a_text_column(sample):
    app = go(opened(sample.drop(columns="description")), "narratives")
    assert "in words" in app.info[0].value


def test_the_review_page_draws_every_tab_and_obeys_its_settings(sample):
    app = settle(go(opened(sample), "review"))
    for tab in ("Backtest", "Drift and fairness", "History", "Report and model", "Queue"):
        assert not go(app, "review", review_tab=tab).error
    app.number_input(key="investigations").set_value(7)
    app.selectbox(key="ranker").set_value("trees")
    app.selectbox(key="by_loss").set_value(True)
    queue = settle(app).dataframe[0].value
    assert (len(queue), queue["expected_loss"].is_monotonic_decreasing) == (7, True)
    assert "ranked by boosted trees, as you asked" in words(app)


def test_new_claims_that_do_not_fit_get_a_message_or_a_question(sample):
    app = settle(go(opened(sample), "review"))
    app.file_uploader(key="new_upload").upload("new.csv", as_csv(sample.drop(columns="towed")))
    assert 'lacks the column \\"towed' in settle(app).error[0].value
    doubtful = sample_claims(40, seed=1).assign(report_date="03/04/2024")
    app.file_uploader(key="new_upload").clear().upload("new.csv", as_csv(doubtful))
    assert "needs one answer" in settle(app).warning[0].value
    assert "of the 40 claims waiting" in words(click(app, "Day-first"))


def test_a_saved_analysis_opens_in_another_tab_and_can_be_read_anew(sample):
    click(opened(sample), "Save analysis")
    app = opened()
    next(button for button in app.button if button.label == "Open").click()
    assert settle(app).metric[0].value == "3,000"
    app.selectbox(key="read_decimal").set_value("point")
    assert "Changed since it was saved" in words(settle(app))


def test_a_damaged_workspace_is_reported_and_the_pages_go_on(sample, home):
    home.mkdir()
    (home / "workspace.sqlite").write_bytes(b"not a database" * 100)
    app = opened(sample)
    assert ("damaged" in app.error[0].value, app.metric[0].value) == (True, "3,000")


def test_a_file_leaves_memory_when_another_is_opened(sample):
    app = go(go(go(opened(sample), "tune"), "clusters"), "claims")
    first = weakref.ref(app.session_state["analysis"].claims)
    app.file_uploader(key="upload").clear()
    go(upload(app, as_csv(sample.head(500))), "features")
    gc.collect()
    assert first() is None


def test_closed_tabs_are_kept_only_while_they_are_recent_and_small():
    large, small = 3 * MAX_KEPT_CELLS, MAX_KEPT_CELLS // 2
    gone = {
        "latest": (large, 9),
        "large": (large, 8),
        "a": (small, 7),
        "b": (small, 6),
        "c": (1, 5),
    }
    assert to_close(gone, seen_since=0) == ["large", "c"]
    assert to_close({"old": (1, 5)}, seen_since=6) == ["old"]


def test_a_heatmap_from_a_sample_says_so_and_refines_on_every_row(sample, monkeypatch):
    monkeypatch.setattr("pages.shared.heatmap_panel.QUICK", replace(QUICK, max_rows=900))
    app = go(opened(sample), "tune")
    assert "From a stratified sample of 900" in words(app)
    assert "stratified sample" not in words(click(app, "Refine"))
    assert refined(1_000_000).max_rows == 1_000_000


def test_with_no_claim_waiting_review_opens_on_the_backtest_until_some_come(sample):
    app = settle(go(opened(sample[sample["fraud"] != ""]), "review"))
    assert "Calibration" in words(app)
    app.file_uploader(key="new_upload").upload("new.csv", as_csv(sample[sample["fraud"] == ""]))
    assert "claims waiting in **new.csv" in words(settle(app))
