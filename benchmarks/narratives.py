"""SDK-means++ against scikit-learn's K-means++, on the same TF-IDF matrix."""

from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.files import descriptions
from benchmarks.timing import race, report
from engine import SDKMeans


def _time(job: str, n_clusters: int) -> None:
    texts, themes = descriptions(100_000, n_clusters, np.random.default_rng(0))
    X = TfidfVectorizer(dtype=np.float32).fit_transform(texts)
    timings = race(
        {
            "ours": lambda: SDKMeans(n_clusters).fit(X).labels_,
            "scikit-learn": lambda: KMeans(n_clusters, n_init=1, random_state=0).fit(X).labels_,
        }
    )
    scored = {
        name: (seconds, normalized_mutual_info_score(themes, labels))
        for name, (seconds, labels) in timings.items()
    }
    report(job, scored, {"scikit-learn": 2}, "NMI")


JOBS = {f"SDK-means++, 100,000 texts, k {k}": partial(_time, n_clusters=k) for k in (5, 20, 77)}
