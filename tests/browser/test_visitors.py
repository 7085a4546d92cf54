from benchmarks.visitors import tune_at_once
from engine.claims.sample import sample_claims


def test_five_visitors_tuning_at_once_each_get_their_own_answer(visit, tmp_path):
    visitors = [visit() for _ in range(5)]
    for place, visitor in enumerate(visitors):
        sample_claims(2_000 + place, place).to_csv(path := tmp_path / f"{place}.csv", index=False)
        visitor.upload(path)
        visitor.go_to("Tune")
    before = [(visitor.text, int(visitor.slider("clusters").input_value())) for visitor in visitors]
    tune_at_once(visitors)
    for place, (visitor, (text, k)) in enumerate(zip(visitors, before, strict=True)):
        assert int(visitor.slider("clusters").input_value()) == k - 1
        assert visitor.text != text
        assert f"of 2,00{place} claims" in visitor.text
        assert "plain K-means (β 0.5) scores" in visitor.text
