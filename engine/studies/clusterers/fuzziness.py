"""How crisp fuzzy clusters are, against their number: the SSA-FCM paper's way to choose c."""

import pandas as pd

from engine.clustering.fuzzy_cmeans import FuzzyCMeans, choose_fuzzifier
from engine.core.arrays import Array

_MAX_CLUSTERS = 10


def fuzziness_against_c(X: Array, seed: int) -> pd.DataFrame:
    """By c: the partition coefficient and entropy, at one m that keeps the most centres apart."""
    most = min(_MAX_CLUSTERS, len(X))
    m = choose_fuzzifier(X, most)
    fits = {c: FuzzyCMeans(c, m, random_state=seed).fit(X) for c in range(2, most + 1)}
    rows = {c: (fit.partition_coefficient_, fit.partition_entropy_, m) for c, fit in fits.items()}
    return pd.DataFrame.from_dict(rows, "index", columns=["coefficient", "entropy", "m"])
