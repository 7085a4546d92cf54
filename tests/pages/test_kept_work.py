"""Nothing that an analyst chose is dropped without their say."""

import pytest

from engine.storage.saved_analyses import delete_analysis, saved_analyses
from tests.app_support import click, go, opened, settle, upload, words
from tests.storage.support import mark_fraud
from tests.support import analyse, as_csv

pytestmark = pytest.mark.usefixtures("through_app_py")

EMAIL = b"From: a@example.org\nTo: b@example.org\nSubject: Claims\n\n" + b"Please, see these.\n" * 9


def tuned(table):
    app = go(opened(table), "tune")
    settle(app.slider(key="beta").set_value(0.35).run())
    return go(app, "claims")


def beta(app):
    return app.session_state["analysis"].clustering.weighting.beta


@pytest.mark.parametrize(
    "content", [EMAIL, b"id,amount,fraud\n1,20,no\n", b"Dear all\n" + b"We met today\n" * 9]
)
def test_what_is_not_claims_leaves_the_open_work_alone(sample, content):
    app = upload(tuned(sample), content, "other.csv")
    assert (app.session_state["analysis"].claims.name, beta(app)) == ("claims.csv", 0.35)
    assert "other" in [*app.error, *app.warning][0].value
    app = go(go(app, "features"), "claims")
    assert not any("other" in message.value for message in [*app.error, *app.warning])


def test_the_same_file_again_keeps_its_corrections(sample):
    app = click(opened(sample.assign(witnesses=sample["witnesses"].replace(3, -99))), "Treat as")
    analysis = app.session_state["analysis"]
    upload(app, app.session_state["source"].content)
    assert app.session_state["analysis"] is analysis
    assert analysis.claims.options.missing == (("witnesses", -99),)


def test_undo_brings_back_a_label_an_adopted_method_and_a_replaced_file(sample):
    app = tuned(sample.head(900))
    settle(app.selectbox(key="role_label").set_value("").run())
    assert app.session_state["analysis"].outcome is None
    assert beta(click(app, "Undo")) == 0.35

    app = go(app, "compare")
    app.selectbox(key="adopted").set_value("BPW K-means").run()
    assert beta(click(app, "Use this method")) != 0.35
    assert beta(click(app, "Undo")) == 0.35

    app = go(app, "claims")
    for name, rows in (("second.csv", 500), ("third.csv", 600)):
        upload(app, as_csv(sample.head(rows)), name)
    assert beta(click(app, "Undo")) == 0.35
    assert app.session_state["source"].name == "claims.csv"


def test_every_page_asks_which_value_is_fraud_before_it_shows_a_figure(sample):
    app = opened(sample.assign(fraud=sample["fraud"].map({"Yes": "Repudiated", "No": "Paid"})))
    assert "Fraud" not in [metric.label for metric in app.metric]
    for page in ("tune", "clusters", "compare", "review"):
        assert "means fraud?" in go(app, page).warning[0].value
        assert "held-out" not in words(app)
    assert "Fraud is “Repudiated”" in words(click(go(app, "tune"), "Repudiated"))


def test_a_control_is_drawn_at_its_value_even_if_the_browser_misses_the_message(sample):
    app = go(tuned(sample), "tune").run()
    assert (app.slider(key="beta").proto.set_value, app.slider(key="beta").proto.default) == (
        False,
        [0.35],
    )
    capacity = go(app, "review").run().number_input(key="capacity").proto
    assert (capacity.set_value, capacity.default) == (False, 5)


def test_clearing_every_flag_is_not_blamed_on_the_clusters(sample):
    app = go(opened(sample), "clusters")
    settle(app.pills(key="flagged").set_value([]).run())
    assert "You have cleared every cluster" in words(app)


def test_the_sidebar_does_not_say_saved_once_another_tab_has_deleted_the_save(sample):
    app = click(opened(sample), "Save analysis")
    settle(app.text_input(key="save_name").set_value("Motor, 2026").run())
    [entry] = saved_analyses()
    assert (entry.name, "Saved." in words(app)) == ("Motor, 2026", True)
    delete_analysis(entry.id)
    assert "Saved." not in words(settle(app))
    assert "another tab has deleted the save" in words(app)
    assert "Saved." in words(click(app, "Save analysis"))


def test_a_decision_stays_in_its_book_when_another_is_chosen(sample):
    mark_fraud(analyse(sample.head(50)).changed(book="Home"))
    app = click(go(opened(sample[50:]), "review"), "Fraud")
    assert 'The book is "claims", with 1 decision' in words(app)
    settle(app.selectbox(key="book").set_value("Home").run())
    assert 'The book is "Home", with 1 decision: you chose it' in words(app)
    assert 'The book is "Home", with 2 decisions' in words(click(app, "Cleared"))
    settle(app.selectbox(key="book").set_value("claims").run())
    assert 'The book is "claims", with 1 decision' in words(app)
