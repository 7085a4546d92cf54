"""The SDK-means++ paper's comparison, on public texts whose classes the clustering never sees."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.timing import DATA, print_table
from engine import SDKMeans, read_claims
from engine.core.progress import finish
from engine.text.seedings import SEEDING_TITLES, STARTS, compare_seedings
from engine.text.topics import Corpus


def public_texts() -> dict[str, tuple[Corpus, Any]]:
    """Each file's texts, and the class of each usable one."""
    perils, banking = (
        read_claims(DATA / f) for f in ("lgpif_peril_training.csv", "banking77_test.csv")
    )
    classes = {
        perils: perils.written.iloc[:, :9].astype(int).to_numpy().argmax(axis=1),
        banking: banking["category"].categories.codes.astype(np.int64),
    }
    corpora = {perils: Corpus.of(perils["Description"]), banking: Corpus.of(banking["text"])}
    return {
        claims.name: (corpus, classes[claims][corpus.rows]) for claims, corpus in corpora.items()
    }


def main() -> None:
    for name, (corpus, classes) in public_texts().items():
        k, X = classes.max() + 1, corpus.vectors
        table = finish(compare_seedings(X, k, classes, 0)).set_index("method")
        fits = {
            title: [SDKMeans(k, init, random_state=seed).fit(X) for seed in range(STARTS)]
            for init, title in SEEDING_TITLES.items()
        }
        fits["scikit-learn"] = [KMeans(k, random_state=seed).fit(X) for seed in range(STARTS)]
        for title, runs in fits.items():
            scores = [normalized_mutual_info_score(classes, fit.labels_) for fit in runs]
            table.loc[title, "NMI"] = np.mean(scores)
        chosen = len(corpus.search(0).seeds_)
        rows = table.round(3).reset_index().to_dict("records")
        print_table(f"{name}, k {k}; Davies-Bouldin chooses {chosen}", rows)
