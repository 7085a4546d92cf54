"""The words of a text, in any script."""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from engine.core.arrays import Array
from engine.reading.cells import MISSING_VALUES, Texts, among, folded, to_numpy
from engine.reading.column import distinct_texts

# In scikit-learn's list, but telling in a claim.
_TELLING = (
    "fire front side back top bottom behind bill system empty full found fill move part third"
)
# Spanish, French, German and Portuguese, without accents, less those that are English nouns.
_FOREIGN = """
    el la los las un una unos unas del al en por para con se su sus que lo le les es fue esta este
    como pero mi muy de une des du au aux et est sur dans par pour avec qui ce cette il elle mon ma
    sa ses ete ont je nous ne pas der die das den dem ein eine einen einem einer und ist im ins auf
    mit von vom zu zum zur bei beim aus nach fur durch sich wurde wurden ich wir nicht os um uma da
    dos na nas nos em ao pelo pela com foi seu sua meu minha nao
"""
# What is left of English contractions.
_STUMPS = "aren couldn didn doesn don hadn hasn haven isn ll shouldn ve wasn weren wouldn"
STOP_WORDS = (ENGLISH_STOP_WORDS - set(_TELLING.split())) | {*_FOREIGN.split(), *_STUMPS.split()}
# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces.
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f]+)"
)


def _pieces(texts: Texts) -> tuple[Texts, csr_array]:
    """What stands between spaces, in lower case, and (texts, pieces) counts. "N/A" has none."""
    texts = folded(texts)
    lists = pc.utf8_split_whitespace(pc.if_else(among(texts, MISSING_VALUES), "", texts))
    pieces, codes = distinct_texts(lists.flatten())
    uses = np.ones(len(codes), np.float32), codes, to_numpy(lists.offsets)
    return pieces, csr_array(uses, (len(texts), len(pieces)))


def _plain(texts: Texts) -> list[str]:
    """Without accents, numbers or punctuation."""
    bare = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFD"), "[\u0300-\u036f]", "")
    letters = pc.replace_substring_regex(pc.utf8_normalize(bare, "NFC"), r"[^\pL\pM]+", " ")
    return list(letters.to_pylist())


def _words(text: str) -> list[str]:
    """Where a script has no spaces, each pair of characters stands for a word."""
    pairs = []
    if not text.isascii():
        parts = _UNSPACED.split(text)
        text = " ".join(parts[::2])
        pairs = [run[at : at + 2] for run in parts[1::2] for at in range(max(1, len(run) - 1))]
    return [word for word in text.split() if len(word) > 1 and word not in STOP_WORDS] + pairs


@dataclass(frozen=True, eq=False)
class WordCounts:
    """Each different text is counted once."""

    terms: list[str]
    counts: csr_array  # (different texts, terms)
    of_claims: Array  # each claim's row

    @classmethod
    def of(cls, texts: Texts, terms: list[str] | None = None) -> WordCounts:
        """Over the given terms, or over all that occur."""
        different, of_claims = distinct_texts(texts)
        # A million texts are made of few different pieces, so the slow steps see only those.
        pieces, uses = _pieces(different)
        plain = _plain(pieces)
        if terms is None and not any(map(_words, plain)):
            return cls([], csr_array((len(different), 0)), of_claims)
        counter = CountVectorizer(analyzer=_words, vocabulary=terms, dtype=np.float32)
        counts = uses @ csr_array(counter.fit_transform(plain))
        counts.sort_indices()
        return cls(terms or counter.get_feature_names_out().tolist(), counts, of_claims)

    @property
    def claims_by_term(self) -> Array:
        """How many claims use each term."""
        return np.asarray(np.bincount(self.of_claims) @ self.counts.sign(), np.int64)

    def without_single_uses(self) -> WordCounts:
        """A word that one claim uses links no two, unless dropping it would empty that text."""
        is_kept = self.claims_by_term > 1
        is_kept[self.counts[self.counts @ is_kept == 0].indices] = True
        terms = list(compress(self.terms, is_kept))
        return WordCounts(terms, self.counts[:, is_kept], self.of_claims)
