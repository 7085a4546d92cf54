"""Generated inputs for the benchmarks."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_VOCABULARY = 30_000


def descriptions(
    n_texts: int, n_themes: int, generator: np.random.Generator
) -> tuple[list[str], NDArray[np.int64]]:
    """Texts of 3 to about 40 words, and their themes. Word frequencies follow Zipf's law, and a
    third of the words come from the text's theme."""
    letters = generator.choice(list("abcdefghiklmnoprstuw"), (_VOCABULARY, 7))
    vocabulary = pa.array(["".join(word) for word in letters])
    themes = generator.choice(n_themes, n_texts, p=generator.dirichlet(np.full(n_themes, 3)))
    lengths = 3 + generator.negative_binomial(3, 0.25, n_texts)
    ranks = (_VOCABULARY ** generator.random(lengths.sum())).astype(np.int64)
    of_theme = generator.integers(50, _VOCABULARY, (n_themes, 200))[
        themes.repeat(lengths), ranks % 200
    ]
    words = np.where(generator.random(len(ranks)) < 1 / 3, of_theme, ranks)
    lists = pa.ListArray.from_arrays(np.r_[0, lengths.cumsum()], vocabulary.take(words))
    return pc.binary_join(lists, " ").to_pylist(), themes
