def test_a_control_on_two_pages_shows_its_value_on_both(visit, sample, tmp_path):
    sample.to_csv(path := tmp_path / "week.csv", index=False)
    analyst = visit()
    analyst.upload(path)
    for page in ("Narratives", "Claims"):
        analyst.go_to(page)
        assert analyst.page.locator(".st-key-role_text input").input_value() == "description"
