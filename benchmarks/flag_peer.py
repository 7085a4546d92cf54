"""`python -m benchmarks.flag_peer FILE OUT`: the recipe behind `flag`, on pandas and scikit-learn.

It is given what `flag` must work out: the label is `fraud`, and ids, dates and texts are known by
name. It looks for no duplicates or leaks. Its scorecard may go negative, since scikit-learn has no
bound on the sign.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom, false_discovery_control
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, train_test_split

_CLUSTERS, _BETA, _PARTITION, _FITTING_ROWS = 16, 0.9, 4, 50_000


def _features(table: pd.DataFrame) -> pd.DataFrame:
    features = table.drop(columns=table.filter(regex="_id$|_number$|description|sex|fraud").columns)
    dates = features.filter(regex="date|start").apply(pd.to_datetime)
    features = features.drop(columns=dates.columns)
    if len(dates.columns):
        main = dates.pop(dates.filter(regex="incident|loss").columns[0])
        features["weekday"], features["month"] = main.dt.day_of_week, main.dt.month
        features[dates.columns] = dates.apply(lambda other: (other - main).dt.days)
    return features


def _levels(values: pd.Series) -> tuple[Any, Any]:
    if values.dtype != "str" and values.nunique() > 12:
        values = pd.qcut(values, 8, duplicates="drop")
    return pd.factorize(values, use_na_sentinel=False)


def _evidence(counts: Any) -> Any:
    shares = counts.sum(axis=0) / counts.sum()
    logs = np.log((counts + 20 * shares) / shares)
    return (logs[:, 1] - logs[:, 0]).astype(np.float32)


class _Model:
    def __init__(self, codes: Any, sizes: list[int], y: Any) -> None:
        folds = np.random.default_rng(0).integers(0, 5, len(y))
        self.evidence, crossed = [], np.empty(codes.shape, np.float32, order="F")
        for feature, size in enumerate(sizes):
            cells = (codes[:, feature] * 5 + folds) * 2 + y
            counts = np.bincount(cells, minlength=size * 10).reshape(size, 5, 2)
            self.evidence.append(_evidence(counts.sum(axis=1)))
            others = np.array([_evidence(counts.sum(axis=1) - counts[:, f]) for f in range(5)])
            crossed[:, feature] = others[folds, codes[:, feature]]
        self.scorecard = LogisticRegression().fit(crossed, y)
        ranks = np.argsort(np.argsort(-self.scorecard.coef_[0] * crossed.std(axis=0)))
        self.scale = np.sqrt(np.where(ranks < _PARTITION, _BETA, 1 - _BETA), dtype=np.float32)
        some = np.random.default_rng(0).permutation(len(y))[:_FITTING_ROWS]
        self.kmeans = KMeans(_CLUSTERS, n_init=10, max_iter=100, random_state=0)
        self.kmeans.fit(crossed[some] * self.scale)
        self.crossed = crossed

    def encode(self, codes: Any) -> Any:
        return np.column_stack(
            [weights[c] for weights, c in zip(self.evidence, codes.T, strict=True)]
        )

    def clusters(self, X: Any) -> Any:
        return self.kmeans.predict(X * self.scale)

    def risk_inputs(self, X: Any) -> Any:
        members = self.clusters(X)[:, None] == np.arange(_CLUSTERS)
        return np.column_stack([self.scorecard.decision_function(X), members])


def flag(path: Path, out: Path) -> float:
    """Write the flagged claims, and return the risk's held-out ROC AUC."""
    table = pd.read_csv(path)
    y = table["fraud"].map({"Yes": 1, "No": 0}).fillna(-1).to_numpy(np.int64)
    features, labelled = _features(table), np.flatnonzero(y >= 0)
    levels = [_levels(values) for _, values in features.items()]
    codes, sizes = np.array([c for c, _ in levels], np.int32).T, [len(n) for _, n in levels]

    training, held_out = train_test_split(
        labelled, test_size=0.3, stratify=y[labelled], random_state=0
    )
    shown = _Model(codes[training], sizes, y[training])
    clusters = shown.clusters(shown.encode(codes))
    tested = pd.Series(y[held_out]).groupby(clusters[held_out]).agg(["sum", "size"])
    p_values = binom.sf(tested["sum"] - 1, tested["size"], y[held_out].mean())
    flagged = np.isin(clusters, tested.index[false_discovery_control(p_values) <= 0.05])

    risks, strongest = np.empty(len(y)), np.empty((len(y), 3), np.int64)
    for others, fold in StratifiedKFold(5, shuffle=True, random_state=0).split(codes, y):
        rows = others[y[others] >= 0]
        model = _Model(codes[rows], sizes, y[rows])
        risk = LogisticRegression(alpha=2.0).fit(model.risk_inputs(model.crossed), y[rows])
        X = model.encode(codes[fold])
        risks[fold] = risk.predict_proba(model.risk_inputs(X))[:, 1]
        strongest[fold] = np.argsort(-X * model.scorecard.coef_[0], axis=1)[:, :3]

    phrases = []
    for name, (column, names) in zip(features, levels, strict=True):
        frauds, claims = (np.bincount(column, known, len(names)) for known in (y == 1, y >= 0))
        phrases += [
            f"{name} is {level}: {a:,.0f} of {b:,.0f} such claims were fraud"
            for level, a, b in zip(names, frauds, claims, strict=True)
        ]
    rows = np.flatnonzero(flagged)[np.argsort(-risks[flagged])]
    cited = (np.cumsum(sizes) - sizes)[strongest[rows]] + codes[rows[:, None], strongest[rows]]
    reasons = ["; ".join(three) for three in np.array(phrases, object)[cited]]
    added = {"cluster": clusters[rows], "risk_score": risks[rows].round(6), "flagged": True}
    table.iloc[rows].assign(**added, reasons=reasons).to_csv(out, index=False)
    return float(roc_auc_score(y[labelled], risks[labelled]))


if __name__ == "__main__":
    claims, flagged = map(Path, sys.argv[1:])
    flagged.with_suffix(".auc").write_text(str(flag(claims, flagged)))
