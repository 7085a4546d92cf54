"""Topics and copied stories, as tables."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.claims.facts import ClaimFacts
from engine.core.arrays import Array
from engine.core.progress import Step
from engine.core.wording import counted
from engine.stats.rates import fraud_rates
from engine.text.copies import Copies
from engine.text.seedings import compare_seedings
from engine.text.topics import Corpus, TopicModel

_TOP_TERMS, _TYPICAL_TEXTS = 8, 3


@dataclass(frozen=True, eq=False)
class Narratives:
    facts: ClaimFacts
    corpus: Corpus
    topics: TopicModel
    of_claims: Array  # each claim's topic from 0, or -1
    n_asked: int | None  # topics; None if they were to be chosen
    max_tried: int | None  # in choosing them
    copies: Callable[[], Copies]  # found only when they are looked at

    @property
    def n_topics(self) -> int:
        return len(self.topics.topics)

    @property
    def sentence(self) -> str:
        asked, n_texts = self.n_asked, int((self.of_claims >= 0).sum())
        verb = "falls" if n_texts == 1 else "fall"
        sentence = (
            f"{counted(n_texts, 'description')} {verb} into {counted(self.n_topics, 'topic')}"
        )
        n_different = len(np.unique(self.corpus.words.of_claims[self.of_claims >= 0]))
        if self.n_topics < (asked or 2):
            sentence += ", as they are too few or too alike for more"
        elif self.n_topics == n_different:
            sentence += ", one for each different text"
        elif asked is None and self.n_topics == self.max_tried:
            sentence += ", the most that were tried; more may suit them better"
        elif asked is None:
            sentence += ", the number that the Davies-Bouldin index chose"
        n_without = len(self.of_claims) - n_texts
        if n_without:
            return f"{sentence}. Claims with no usable text: {n_without:,}."
        return f"{sentence}."

    def _texts(self, rows: Array) -> list[str]:
        written = self.facts.claims[str(self.facts.roles.text)].written
        return list(written.take(rows).to_pylist())

    @property
    def _outcomes(self) -> Array | None:
        outcome = self.facts.outcome
        return (
            None
            if outcome is None or outcome.positive is None
            else outcome.against_the_rest().codes
        )

    @property
    def base_rate(self) -> float | None:
        return None if (codes := self._outcomes) is None else float(codes[codes >= 0].mean())

    def _rates(self, groups: Array, count: int) -> dict[str, Array]:
        """No label went into the groups, so every investigated claim counts."""
        columns = {"claims": np.bincount(groups[groups >= 0], minlength=count)}
        if (codes := self._outcomes) is None:
            return columns
        return columns | dict(fraud_rates(groups, count, codes).items())

    @cached_property
    def typical_texts(self) -> list[list[str]]:
        """By topic: the different texts that are nearest to its centre."""
        model, words = self.topics, self.corpus.words
        vectors, (_, first_rows) = (
            model.vectors(words),
            np.unique(words.of_claims, return_index=True),
        )
        typical = []
        for topic, centre in enumerate(model.centres):
            members = np.flatnonzero(self.of_claims[first_rows] == topic)
            nearest = np.argsort(-(vectors[members] @ centre), kind="stable")[:_TYPICAL_TEXTS]
            typical.append(self._texts(first_rows[members[nearest]]))
        return typical

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per topic."""
        return pd.DataFrame(
            {
                "topic": np.arange(self.n_topics) + 1,
                "terms": self.topics.top_terms(_TOP_TERMS),
                **self._rates(self.of_claims, self.n_topics),
                "typical_text": ["".join(texts[:1]) for texts in self.typical_texts],
            }
        )

    @cached_property
    def stories(self) -> pd.DataFrame:
        """A row per description that different claims nearly share, the rarest wording first."""
        copies = self.copies()
        return pd.DataFrame(
            {
                "story": np.arange(len(copies.examples)) + 1,
                "text": pd.Series(self._texts(copies.examples), dtype="str"),
                "rarity": copies.rarities.round(1),
                **self._rates(copies.of_claims, len(copies.examples)),
            }
        )

    def rows_of(self, kind: str, number: int) -> Array:
        """The claims of one "topic" or "story", counted from 1."""
        groups = self.of_claims if kind == "topic" else self.copies().of_claims
        return np.flatnonzero(groups == number - 1)

    def contest(self, class_column: str | None, seed: int) -> Iterator[Step[pd.DataFrame]]:
        corpus, claims = self.corpus, self.facts.claims
        classes = (
            None if class_column is None else claims[class_column].categories.codes[corpus.rows]
        )
        known = None if classes is None else classes.astype(np.int64)
        return compare_seedings(corpus.vectors, self.n_topics, known, seed)
