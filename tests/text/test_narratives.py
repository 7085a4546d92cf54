from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix, pair_confusion_matrix

from benchmarks.replications.narratives import public_texts
from engine.analysis.narratives import find_narratives
from engine.core.errors import InputError
from engine.core.progress import finish
from engine.export.narrative_tables import export_copies, export_topics
from engine.text.seedings import external_measures
from engine.text.words import WordCounts
from tests.support import analyse


def narratives(texts, n_topics=None, ids=None):
    table = pd.DataFrame({"claim_id": ids or [f"C{n}" for n in range(len(texts))], "story": texts})
    analysis = analyse(table, None)
    roles = replace(analysis.roles, text="story", claim_id="claim_id")
    return finish(find_narratives(replace(analysis, roles=roles, n_topics=n_topics)))


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("The FIRE, at 3 o'clock!", ["clock", "fire"]),
        ("Daño en el vehículo; dano", ["dano", "vehiculo"]),
        ("车辆追尾 bmw", ["bmw", "车辆", "辆追", "追尾"]),
        ("Пожар на складе", ["на", "пожар", "складе"]),
        ("गाड़ी चोरी", ["गाड़ी", "चोरी"]),
        ("N/A", []),
    ],
)
def test_words_in_any_script(text, terms):
    assert WordCounts.of(pa.array([text])).terms == terms


def test_chinese_descriptions_fall_into_their_themes():
    themes = ["车辆在高速公路追尾碰撞", "厨房水管破裂地板浸泡", "仓库发生火灾货物烧毁"]
    texts = [theme[start : start + 7] for theme in themes for start in range(4) for _ in range(3)]
    found = narratives(texts, 3)
    assert normalized_mutual_info_score(np.arange(36) // 12, found.of_claims) == pytest.approx(1)


def test_a_claim_with_no_usable_text_has_an_empty_topic():
    found = narratives(["hail", "", "hail", "the and of", "theft", "123", "hail", "n/a"], 2)
    assert export_topics(found).table["topic"].fillna(0).tolist() == [1, 0, 1, 0, 2, 0, 1, 0]
    assert "no usable text: 4" in found.sentence


@pytest.mark.parametrize("n_topics", [None, 5])
def test_identical_texts_are_one_topic(n_topics):
    found = narratives(["Vandalism damage"] * 9 + ["vandalism  DAMAGE."], n_topics)
    assert found.of_claims.tolist() == [0] * 10
    assert "too alike" in found.sentence


def test_no_usable_text_gets_a_message():
    with pytest.raises(InputError, match='"story" has no usable text'):
        narratives(["the", "of", "12", "?"])


def test_a_text_of_words_used_once_keeps_a_topic(sample):
    found = narratives([*sample["description"][:1200], "Zebra escaped"])
    assert (found.of_claims >= 0).all()


def test_a_copied_story_comes_before_boilerplate():
    story = "A white van braked for no reason near the {} and drove off, all of us have neck pain"
    texts = ["vandalism damage"] * 300 + ["lightning damage"] * 200 + ["tree fell on roof"]
    texts += [story.format(place) for place in ("bridge", "school", "bridge")]
    stories = narratives(texts).stories
    assert stories["claims"].tolist() == [3, 200, 300]
    assert stories["text"][0] == story.format("bridge")


def test_one_claim_entered_twice_is_no_copy():
    texts = ["deer jumped onto the bonnet"] * 2 + ["pipe burst in the cellar"] * 2
    found = narratives(texts, ids=["A1", "A1", "B2", "B3"])
    assert export_copies(found).table["claim_id"].tolist() == ["B2", "B3"]


def test_copies_are_found_among_many_unrelated_texts():
    generator = np.random.default_rng(0)
    words = ["".join(word) for word in generator.choice(list("bcdfgklmp"), (3000, 6))]
    texts = [generator.choice(words, 12, replace=False) for _ in range(2000)]
    copies = [[*text[:10], "extra", "words"] for text in texts[:100]]
    stories = narratives([" ".join(text) for text in [*texts, *copies]], 2).stories
    assert (len(stories), set(stories["claims"])) == (100, {2})


def test_the_samples_planted_story_comes_first_with_its_fraud_rate(sample):
    found = finish(find_narratives(analyse(sample)))
    first = found.stories.iloc[0]
    assert ("white van" in first["text"], first["fraud_rate"]) == (True, 1)
    assert found.table["frauds"].sum() == (sample["fraud"] == "Yes").sum()
    assert found.table["claims"].is_monotonic_decreasing


def test_the_external_measures_agree_with_scikit_learn():
    classes, clusters = np.random.default_rng(0).integers(0, 4, (2, 200))
    (apart, only_cluster), (only_class, both) = pair_confusion_matrix(classes, clusters)
    measures = external_measures(contingency_matrix(clusters, classes))
    assert [measures[name] for name in ("precision", "recall", "jaccard", "rand")] == pytest.approx(
        [
            both / (both + only_cluster),
            both / (both + only_class),
            both / (both + only_class + only_cluster),
            (both + apart) / (200 * 199),
        ]
    )
    worked = external_measures(np.array([[2, 2], [4, 0]]))
    assert (worked["purity"], worked["entropy"], worked["f_measure"]) == pytest.approx(
        (0.75, 0.5, 4 / 7)
    )


@pytest.mark.usefixtures("data")
def test_topics_recover_the_classes_of_public_texts():
    for (corpus, classes), least in zip(public_texts().values(), (0.45, 0.58), strict=True):
        topics = corpus.topics(classes.max() + 1, 0).assign(corpus.words)[corpus.rows]
        assert normalized_mutual_info_score(classes, topics) >= least


def test_boilerplate_does_not_swallow_a_rare_pair_that_extends_it():
    texts = ["red sedan struck garage door"] * 3
    texts += [
        f"{colour} sedan struck garage door midnight raccoon Elm" for colour in ("red", "blue")
    ]
    assert narratives(texts).stories["claims"].tolist() == [2, 3]


def test_two_claims_on_one_policy_can_share_a_story():
    table = pd.DataFrame({"policy_number": [f"P{n // 2}" for n in range(60)], "amount": range(60)})
    table["description"] = [f"watch vanished from the {'xyz' * (n // 2 + 1)}" for n in range(60)]
    assert len(finish(find_narratives(analyse(table, None))).stories) == 30
