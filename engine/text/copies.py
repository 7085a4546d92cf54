"""Near-identical descriptions on different claims."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.clustering.cosine import sparse_rows
from engine.core.arrays import Array
from engine.core.threads import run_all
from engine.kernels.word_sets import band_keys, follow_leaders
from engine.text.topics import Corpus

# Shared words, over the words in either text.
MIN_OVERLAP = 0.6
# These find a pair at that overlap 99 times in 100, and closer pairs more often.
_BANDS = 20


@dataclass(frozen=True, eq=False)
class Copies:
    """Stories are numbered from 0, the rarest wording first."""

    of_claims: Array  # each claim's story, or -1
    examples: Array  # by story: a claim with its leading text
    rarities: Array  # by story: the sum of its words' inverse document frequencies


def find_copies(corpus: Corpus, claim_numbers: Array, seed: int) -> Copies:
    """Rows that share one of `claim_numbers` are one claim, which cannot copy itself."""
    words = corpus.every_word
    # Texts with the same words have the same sum of random numbers.
    signatures = words.counts.sign() @ np.random.default_rng(seed).random(len(words.terms))
    _, first_rows, positions, counts = np.unique(
        signatures[words.of_claims[corpus.rows]], True, True, True
    )
    commonest_first = np.lexsort((first_rows, -counts))
    word_sets = words.counts[words.of_claims[corpus.rows[first_rows[commonest_first]]]].sign()
    rows = sparse_rows(word_sets)

    def buckets(band: int) -> Array:
        generator = np.random.default_rng([seed, band])
        hashes = generator.integers(2**32, size=(len(words.terms), 3), dtype=np.uint32)
        return np.asarray(pd.factorize(band_keys(rows, hashes))[0].astype(np.int32))

    leaders = follow_leaders(rows, np.array(run_all(buckets, range(_BANDS))), MIN_OVERLAP)
    of_rows = leaders[np.argsort(commonest_first)[positions]]
    pairs = pd.DataFrame({"leader": of_rows, "claim": claim_numbers[corpus.rows]}).drop_duplicates()
    copied = np.flatnonzero(np.bincount(pairs["leader"]) > 1)
    rarities = word_sets[copied] @ np.log(len(corpus.rows) / words.claims_by_term)
    order = np.argsort(-rarities, kind="stable")
    stories = np.full(len(counts), -1)
    stories[copied[order]] = np.arange(len(copied))
    of_claims = np.full(len(words.of_claims), -1)
    of_claims[corpus.rows] = stories[of_rows]
    return Copies(
        of_claims, corpus.rows[first_rows[commonest_first[copied[order]]]], rarities[order]
    )
