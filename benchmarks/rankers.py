"""`python -m benchmarks.rankers`: a saved model on held-out claims, beside the usual peers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from xgboost import XGBClassifier

from benchmarks.timing import LABELLED_FILES, print_table, public_analysis
from engine import read_claims
from engine.analysis.analysis import Analysis
from engine.cases.fitting import fit_model
from engine.core.progress import finish
from engine.features.encodings import PlainEncoder
from engine.reading.options import ReadOptions
from engine.reading.reader import read_cells
from engine.storage.model_file import model_from_json, model_json

SPLITS = 5
# XGBoost's own rate, and a gentler one. A file is held to the best of the peers.
_PEERS = {
    "logistic": lambda: LogisticRegression(max_iter=2000),
    "XGBoost": lambda: XGBClassifier(max_depth=3),
    "XGBoost, slower": lambda: XGBClassifier(max_depth=3, n_estimators=200, learning_rate=0.05),
}


def generated_claims(kind: str, n_rows: int, seed: int = 0) -> pd.DataFrame:
    """Fraud follows a smooth "trend", or "interactions" that no column shows alone."""
    generator = np.random.default_rng(seed)
    numbers = generator.normal(size=(8, n_rows)).round(3)
    codes = [generator.integers(0, count, n_rows) for count in (2, 4, 6, 40)]
    log_odds = {
        "trend": -3 + np.linspace(1, 0, 8) @ numbers,
        "interactions": -4
        + 3 * ((numbers[0] > 0) ^ (numbers[1] > 0))
        + 2 * ((codes[0] == 0) ^ (codes[1] < 2))
        + numbers[2] * numbers[3],
    }[kind]
    columns = {f"measure_{n}": values for n, values in enumerate(numbers)}
    columns |= {f"kind_{n}": np.char.add("v", values.astype(str)) for n, values in enumerate(codes)}
    return pd.DataFrame(columns | {"fraud": generator.random(n_rows) < expit(log_odds)})


def held_out_quality(whole: Analysis, seed: int) -> dict[str, tuple[float, float]]:
    """ROC AUC and average precision: ours through files, and each peer's on the same columns."""
    [(training, held_out)] = whole.dataset.splits(1, seed)
    old, new = (
        whole.claims.written[rows].to_csv(index=False).encode() for rows in (training, held_out)
    )
    claims = read_claims(old, kinds={name: c.kind for name, c in whole.claims.columns.items()})
    analysis = replace(Analysis.start(claims, whole.roles), features=whole.features)
    fitted = finish(fit_model(analysis.with_default_model(), []))
    model = model_from_json(model_json(fitted.model), "The model")
    table = model.schema.transform(model.schema.read(read_cells(new, ReadOptions())))
    risks = {"ours": finish(model.score(table)).scores.values}
    rows, test = whole.dataset.take(training), whole.dataset.take(held_out)
    encoder = PlainEncoder("z-score").fit(rows.table)
    for name, build in _PEERS.items():
        peer = build().fit(encoder.transform(rows.table), rows.classes)
        risks[name] = peer.predict_proba(encoder.transform(test.table))[:, 1]
    return {
        name: (roc_auc_score(test.classes, values), average_precision_score(test.classes, values))
        for name, values in risks.items()
    }


def _rows() -> Iterator[dict[str, Any]]:
    files = {name: public_analysis(name) for name in LABELLED_FILES}
    for kind, n_rows in (("interactions", 10_000), ("trend", 3_000)):
        content = generated_claims(kind, n_rows).to_csv(index=False).encode()
        files[f"Generated, {kind}"] = Analysis.start(read_claims(content))
    for name, whole in files.items():
        runs = [held_out_quality(whole, seed) for seed in range(SPLITS)]
        means = {who: np.mean([run[who] for run in runs], axis=0) for who in runs[0]}
        gap = means["ours"] - np.max([means[peer] for peer in _PEERS], axis=0)
        yield {
            "file": name,
            **{who: f"{auc:.3f} / {precision:.3f}" for who, (auc, precision) in means.items()},
            "ours less the best": f"{gap[0]:+.3f} / {gap[1]:+.3f}",
        }


if __name__ == "__main__":
    print_table(f"ROC AUC / average precision, mean of {SPLITS} splits", _rows())
