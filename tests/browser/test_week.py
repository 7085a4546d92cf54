from urllib.parse import urlsplit

import pandas as pd

from benchmarks.browser import serve
from engine.claims.sample import sample_claims
from tests.support import all_decisions


def decide(analyst, button, note):
    analyst.page.get_by_placeholder("Note").fill(note)
    analyst.page.get_by_role("button", name=button, exact=True).click()
    analyst.settle()


def test_a_whole_week_with_a_restart(visit, sample, home, tmp_path):
    sample.to_csv(past := tmp_path / "past.csv", index=False)
    sample_claims(300, seed=8).drop(columns="fraud").to_csv(
        new := tmp_path / "new.csv", index=False
    )
    with serve(home=home) as (address, _):
        analyst = visit(address=address)
        analyst.upload(past)
        analyst.go_to("Review")
        assert "frauds per 100 investigations" in analyst.text
        assert "Forward in time" in analyst.text
        analyst.score(new)
        assert "of the 300 claims waiting in new.csv" in analyst.text
        assert not home.exists()

        decide(analyst, "In progress", "![x](http://claims.invalid/a.png) Called the shop")
        analyst.click("button", "Save analysis")
        bookmark = analyst.page.url
        second_tab = visit(address=bookmark)
        decide(second_tab, "Fraud", "Staged")
        table = analyst.page.get_by_test_id("stDataFrame").first.bounding_box()
        analyst.page.mouse.click(table["x"] + 15, table["y"] + 88)
        analyst.settle()
        decide(analyst, "Cleared", "Receipts are real")
        before = pd.read_csv(analyst.download("Download the queue", tmp_path))
        for tab in (analyst, second_tab):
            tab.page.context.close()

    assert [made.status for made in all_decisions()] == ["in progress", "fraud", "cleared"]
    with serve(home=home, port=urlsplit(address).port):
        later = visit(address=bookmark)
        after = pd.read_csv(later.download("Download the queue", tmp_path))
        assert after.equals(before)
        assert after["decision"].fillna("").tolist() == ["fraud", "cleared", *[""] * 13]
        assert "Called the shop" in later.text

        later.click("button", "Refit with decisions")
        assert "of the 298 claims waiting" in later.text
        assert "Decisions labelled 2 of the claims" in later.text
        later.click("tab", "History")
        assert later.page.get_by_label("Capacity, % of claims").input_value() == "5"
        table = later.page.get_by_test_id("stDataFrame").first.bounding_box()
        later.page.mouse.click(table["x"] + 15, table["y"] + 53)
        later.settle()
        decide(later, "Fraud", "The receipts were forged")
        cleared, revised = all_decisions()[-2:]
        assert (revised.key, revised.status) == (cleared.key, "fraud")
        assert "Refit with decisions" in later.text
        later.click("tab", "Report and model")
        report = later.download("Download the report", tmp_path)
        later.go_to("Claims")
        later.page.get_by_text("Saved analyses").click()
        later.click("button", "Delete")
        later.click("button", "Delete it for good")
        assert not list(home.rglob("*.parquet"))
        later.page.goto(report.as_uri())
    assert all(part in later.text for part in ("Backtest", "Flagged clusters", "Hotspots", "SYN8-"))
