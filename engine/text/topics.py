"""The topics of a text column: TF-IDF, clustered by SDK-means++."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from engine.clustering.cosine import nearest_centres, unit_rows
from engine.clustering.sdk_means import SDKMeans
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.reading.cells import Texts
from engine.reading.column import Column
from engine.stats.folds import sample_rows
from engine.text.words import WordCounts

# Above this, k is chosen on a sample.
MAX_SEARCHED_TEXTS = 20_000
_TITLE_TERMS = 3
# Among fewer texts, a word that occurs once may be all that tells two apart.
_MANY_TEXTS = 1_000


@dataclass(frozen=True, eq=False)
class Topic:
    """Its centre: some of the terms, the heaviest first."""

    terms: Array
    weights: Array


@dataclass(frozen=True, eq=False)
class TopicModel:
    """All that is needed to give a new text its topic. The largest topic comes first."""

    terms: list[str]
    idf: Array
    topics: list[Topic]

    @cached_property
    def centres(self) -> Array:
        centres = np.zeros((len(self.topics), len(self.terms)), np.float32)
        for centre, topic in zip(centres, self.topics, strict=True):
            centre[topic.terms] = topic.weights
        return centres

    def top_terms(self, count: int) -> list[str]:
        return [
            ", ".join(self.terms[term] for term in topic.terms[:count]) for topic in self.topics
        ]

    def vectors(self, words: WordCounts) -> csr_array:
        """A unit row for each different text."""
        return unit_rows(words.counts * self.idf)

    def assign(self, words: WordCounts) -> Array:
        """Each claim's topic, from 0; -1 where it has no known word."""
        return np.asarray(nearest_centres(self.vectors(words), self.centres)[words.of_claims])

    @property
    def titles(self) -> pd.Index:
        numbered = enumerate(self.top_terms(_TITLE_TERMS), 1)
        return pd.Index([f"{number} ({terms})" for number, terms in numbered], dtype="str")

    def categories(self, texts: Texts) -> pd.Categorical:
        return pd.Categorical.from_codes(self.assign(WordCounts.of(texts, self.terms)), self.titles)


@dataclass(frozen=True, eq=False)
class Corpus:
    every_word: WordCounts
    words: WordCounts  # that topics are made of
    idf: Array
    rows: Array  # the claims that have a usable text
    vectors: csr_array  # theirs

    @classmethod
    def of(cls, column: Column) -> Corpus:
        words = every_word = WordCounts.of(column.written)
        rows = np.flatnonzero(np.diff(words.counts.indptr)[words.of_claims])
        if not len(rows):
            raise InputError(
                f'Column "{column.name}" has no usable text, only blanks, numbers or stop words: '
                "choose a column of descriptions."
            )
        if len(rows) >= _MANY_TEXTS:
            words = every_word.without_single_uses()
        weighing = TfidfTransformer()
        vectors = csr_array(weighing.fit_transform(words.counts[words.of_claims[rows]]))
        return cls(every_word, words, weighing.idf_, rows, vectors)

    def search(self, seed: int) -> SDKMeans:
        """With k chosen by the Davies-Bouldin index."""
        some = sample_rows(np.zeros(len(self.rows)), MAX_SEARCHED_TEXTS, seed)
        return SDKMeans(random_state=seed).fit(self.vectors[some])

    def topics(self, n_topics: int, seed: int) -> TopicModel:
        fitted = SDKMeans(min(n_topics, len(self.rows)), random_state=seed).fit(self.vectors)
        sizes = np.bincount(fitted.labels_[fitted.labels_ >= 0], minlength=fitted.n_clusters_)
        topics = []
        for centre in fitted.cluster_centers_[
            np.argsort(-sizes, kind="stable")[: (sizes > 0).sum()]
        ]:
            terms = np.argsort(-centre, kind="stable")[: np.count_nonzero(centre)]
            topics.append(Topic(terms, centre[terms].astype(np.float32)))
        return TopicModel(self.words.terms, self.idf, topics)
