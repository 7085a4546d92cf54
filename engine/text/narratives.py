"""An analysis's topics and copied stories, as tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import TEXTS
from engine.analysis.memo import stage
from engine.claims.labels import UNINVESTIGATED
from engine.core.arrays import Array
from engine.core.progress import Step
from engine.core.wording import counted
from engine.export.claim_tables import export_claims, with_added
from engine.export.tables import Export
from engine.kernels.counting import count_table
from engine.reading.names import suggests
from engine.reading.options import Kind
from engine.stats.intervals import exact_interval
from engine.studies.clusterers.seedings import compare_seedings
from engine.text.copies import Copies, find_copies

_TOP_TERMS, _TYPICAL_TEXTS, _MAX_CLASSES = 8, 3, 500


@stage(*TEXTS)
def _copies(analysis: Analysis) -> Copies:
    claim_id = analysis.roles.claim_id
    # Two claims on one policy that tell one story are the best of leads.
    has_ids = claim_id not in (None, analysis.roles.text) and not suggests(
        str(claim_id), "holder id"
    )
    numbers = analysis.claim_groups.claim_numbers if has_ids else np.arange(len(analysis.claims))
    return find_copies(analysis.corpus, numbers, analysis.seed)


def class_columns(analysis: Analysis) -> list[str]:
    """Those that topics can be measured against."""
    return [
        name
        for name, column in analysis.claims.columns.items()
        if column.kind in (Kind.CATEGORY, Kind.NUMBER)
        and name != analysis.roles.text
        and 1 < column.distinct <= (_MAX_CLASSES if column.kind == Kind.CATEGORY else 100)
    ]


def find_narratives(analysis: Analysis) -> Iterator[Step[Narratives]]:
    words = analysis.corpus.words
    yield Step(0.5)
    yield Step(1.0, Narratives(analysis, analysis.topics.assign(words)))


@dataclass(frozen=True, eq=False)
class Narratives:
    analysis: Analysis
    of_claims: Array  # each claim's topic from 0, or -1

    @property
    def n_topics(self) -> int:
        return len(self.analysis.topics.topics)

    @property
    def sentence(self) -> str:
        asked, n_texts = self.analysis.n_topics, int((self.of_claims >= 0).sum())
        verb = "falls" if n_texts == 1 else "fall"
        sentence = (
            f"{counted(n_texts, 'description')} {verb} into {counted(self.n_topics, 'topic')}"
        )
        n_different = len(np.unique(self.analysis.corpus.words.of_claims[self.of_claims >= 0]))
        if self.n_topics < (asked or 2):
            sentence += ", as they are too few or too alike for more"
        elif self.n_topics == n_different:
            sentence += ", one for each different text"
        elif asked is None and self.n_topics == max(self.analysis.topic_search.davies_bouldin_):
            sentence += ", the most that were tried; more may suit them better"
        elif asked is None:
            sentence += ", the number that the Davies-Bouldin index chose"
        n_without = len(self.of_claims) - n_texts
        return f"{sentence}." + f" Claims with no usable text: {n_without:,}." * bool(n_without)

    def _texts(self, rows: Array) -> list[str]:
        written = self.analysis.claims[str(self.analysis.roles.text)].written
        return list(written.take(rows).to_pylist())

    @property
    def _outcomes(self) -> Array | None:
        outcome = self.analysis.outcome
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
        counts = count_table(groups, np.where(groups < 0, UNINVESTIGATED, codes), count, 2)
        frauds, sizes = counts[:, 1], counts.sum(axis=1)
        low, high = exact_interval(frauds, sizes)
        rates = {"fraud_rate": frauds / sizes.clip(min=1), "rate_low": low, "rate_high": high}
        known = {name: np.where(sizes, values, np.nan) for name, values in rates.items()}
        return columns | {"investigated": sizes, "frauds": frauds} | known

    @cached_property
    def typical_texts(self) -> list[list[str]]:
        """By topic: the different texts that are nearest to its centre."""
        model, words = self.analysis.topics, self.analysis.corpus.words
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
                "terms": self.analysis.topics.top_terms(_TOP_TERMS),
                **self._rates(self.of_claims, self.n_topics),
                "typical_text": ["".join(texts[:1]) for texts in self.typical_texts],
            }
        )

    @cached_property
    def stories(self) -> pd.DataFrame:
        """A row per description that different claims nearly share, the rarest wording first."""
        copies = _copies(self.analysis)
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
        groups = self.of_claims if kind == "topic" else _copies(self.analysis).of_claims
        return np.flatnonzero(groups == number - 1)

    def export(self) -> Export:
        """Every claim in file order."""
        topics = pd.arrays.IntegerArray(self.of_claims.astype(np.int64) + 1, self.of_claims < 0)
        table = with_added(self.analysis.claims, {"topic": topics})
        return export_claims(self.analysis.claims, table, {"Topics": self.table})

    def export_copies(self) -> Export:
        """The claims that share a story, story by story."""
        stories = _copies(self.analysis).of_claims
        rows = np.argsort(stories, kind="stable")[(stories < 0).sum() :]
        table = with_added(self.analysis.claims, {"story": stories[rows] + 1}, rows)
        return export_claims(self.analysis.claims, table, {"Stories": self.stories})

    def contest(self, class_column: str | None) -> Iterator[Step[pd.DataFrame]]:
        corpus, claims = self.analysis.corpus, self.analysis.claims
        classes = (
            None if class_column is None else claims[class_column].categories.codes[corpus.rows]
        )
        known = None if classes is None else classes.astype(np.int64)
        return compare_seedings(corpus.vectors, self.n_topics, known, self.analysis.seed)
