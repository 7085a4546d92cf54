import pytest

from benchmarks.browser import CHART

HOSTILE = [
    "![x](http://claims.invalid/a.png)",
    "<img src=http://claims.invalid/b onerror=alert(1)>",
    "[link](http://claims.invalid) www.claims.invalid a@claims.invalid",
    "`:material/bolt: :red[$x$] {@[0]} {a|b}",
    '=HYPERLINK("http://claims.invalid")',
]


def hover_over_charts(visitor):
    for chart in visitor.page.locator(CHART).all():
        if box := chart.bounding_box():
            for x, y in ((0.5, 0.12), (0.6, 0.2), (0.3, 0.5), (0.7, 0.7)):
                visitor.page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
                visitor.page.wait_for_timeout(60)


def assert_inert(visitor):
    hover_over_charts(visitor)
    page = visitor.page
    assert page.locator("[href*='claims.invalid'], [src*='claims.invalid'], .katex").count() == 0
    assert page.get_by_test_id("stException").count() == 0


@pytest.mark.parametrize("labelled", [True, False])
def test_hostile_names_and_values_stay_text(visit, sample, tmp_path, labelled):
    table = sample.head(1200).drop(columns=[] if labelled else "fraud")
    for name in (
        "police_report",
        "repair_shop",
        "severity",
        "driver_sex",
        "claim_id",
        "description",
        "state",
        "city",
    ):
        table[name] = HOSTILE[0] + table[name] + HOSTILE[1] + HOSTILE[2]
    table["parts_amount"] = [HOSTILE[0], HOSTILE[2], *table["parts_amount"][2:]]
    if labelled:
        table["fraud"] = table["fraud"].map({"Yes": HOSTILE[0], "No": HOSTILE[1], "": ""})
    table.columns = [f"{HOSTILE[n % 5]} {name}" for n, name in enumerate(table.columns)]
    table.to_csv(path := tmp_path / "![x](y) www.claims.invalid.csv", index=False)
    analyst = visit()
    analyst.page.locator("input[type=file]").set_input_files(path)
    analyst.page.get_by_text("Claims read").wait_for()
    analyst.settle()
    if labelled:
        assert_inert(analyst)
        analyst.page.locator(".st-key-fraud_value_1 button").click()
        analyst.settle()
    tabs = {
        "Claims": ["Checks", "Rows"],
        "Features": [],
        "Tune": ["Confusion matrix", "Learned weights"],
        "Hotspots": ["Groups"],
        "Narratives": ["Copied stories"],
        "Classifiers": ["Steps"] if labelled else [],
        "Review": ["Drift and fairness", "Queue"] if labelled else [],
        "Clusters": ["Claims"],
    }
    for page, names in tabs.items():
        analyst.go_to(page)
        assert_inert(analyst)
        for name in names:
            analyst.click("tab", name)
            assert_inert(analyst)
    shown = analyst.text.replace("\N{WORD JOINER}", "")
    assert any(text in shown for text in HOSTILE)
    assert ("such claims were fraud" in shown) == labelled
