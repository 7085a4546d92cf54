"""Telling a column that gives the outcome away from one that is merely strong."""

import numpy as np
import pandas as pd
from scipy.special import betaln
from scipy.stats import hypergeom

from engine.claims.labels import Outcome
from engine.core.arrays import Array
from engine.reading.claims import Claims
from engine.reading.distinct import FEW_VALUES
from engine.reading.options import Kind
from engine.stats.folds import sample_rows

# Balanced accuracies. In real claims files an honest column stays below 0.85.
_PATTERN_GIVES_AWAY, _THRESHOLD_GIVES_AWAY = 0.95, 0.985
_BY_CHANCE = 1e-4
_SAMPLE = 50_000
_ONE_THRESHOLD = "one threshold on it tells the label"


def find_leaks(claims: Claims, outcome: Outcome, date: str | None) -> dict[str, str]:
    """How each leaking column leaks. Dates are judged by their distance from `date`."""
    labelled = np.flatnonzero(outcome.codes >= 0)
    # A mask, because taking rows by number would first copy each column of texts whole.
    rows = np.zeros(len(claims), bool)
    rows[labelled[sample_rows(outcome.codes[labelled], _SAMPLE, seed=0)]] = True
    leaks = {}
    for name, column in claims.columns.items():
        values = column.values[rows]
        if column.kind == Kind.DATE and date not in (None, name):
            values = (values - claims[str(date)].values[rows]).dt.days.astype(np.float64)
        if name != outcome.column and (
            how := _leak(values, outcome.codes[rows], len(outcome.classes))
        ):
            leaks[name] = how
    # Where most columns separate the classes, the classes are simply far apart.
    if 2 * list(leaks.values()).count(_ONE_THRESHOLD) > max(2, len(claims.columns) - 1):
        return {name: how for name, how in leaks.items() if how != _ONE_THRESHOLD}
    return leaks


def _leak(values: pd.Series, classes: Array, n_classes: int) -> str | None:
    codes, distinct = values.factorize(use_na_sentinel=False)
    is_number = values.dtype == np.float64
    has_levels = values.dtype == "category" or len(distinct) <= max(FEW_VALUES, n_classes)
    if has_levels and _predicts(codes, classes, _PATTERN_GIVES_AWAY):
        return "its values mirror the label"
    if n_classes > 2:
        return None
    is_blank = values.isna().to_numpy()
    # In a column of 0 and 1, zero is an ordinary answer and no blank.
    if is_number and len(distinct) > 2:
        is_blank = is_blank | (values.to_numpy() == 0)
    if _predicts(is_blank.astype(np.int64), classes, _PATTERN_GIVES_AWAY):
        return "whether it is blank or zero tells the label"
    if _only_frauds(classes, ~is_blank, least_share=0.2):
        return "it is filled in only for frauds"
    if _only_frauds(classes, codes != np.bincount(codes).argmax(), least_share=0.7):
        return "only frauds differ from its usual value"
    if is_number and not values.isna().all():
        cuts = np.nanquantile(values.to_numpy(), [classes.mean(), 1 - classes.mean()])
        sides = [(values.to_numpy() > cut).astype(np.int64) for cut in cuts]
        if any(_predicts(side, classes, _THRESHOLD_GIVES_AWAY) for side in sides):
            return _ONE_THRESHOLD
    return None


def _only_frauds(classes: Array, marked: Array, least_share: float) -> bool:
    is_common = marked.sum() >= max(30, least_share * classes.sum())
    return bool(is_common and classes[marked].mean() >= 0.99 > 2 * classes.mean())


def _predicts(codes: Array, classes: Array, threshold: float) -> bool:
    """Whether the values tell each class at `threshold` balanced accuracy, beyond any luck."""
    n_values, n_classes = codes.max() + 1, classes.max() + 1
    cells = np.bincount(codes * n_classes + classes, minlength=n_values * n_classes)
    counts = cells.reshape(n_values, n_classes)
    totals = counts.sum(axis=0)
    # A value seen once would fit any label.
    if (counts.sum(axis=1) < 2).sum() > 0.02 * len(codes) or n_values > max(2, totals.max() / 5):
        return False
    shares = counts[:, totals > 0] / totals[totals > 0]
    if shares.max(axis=1).sum() / shares.shape[1] < threshold:
        return False
    rarest = int(totals[totals > 0].argmin())
    called = counts[:, totals > 0][shares.argmax(axis=1) == rarest]
    # In logarithms: with a thousand values, the ways to pick some overflow.
    luck = hypergeom.logsf(
        called[:, rarest].sum() - 1, len(codes), totals[totals > 0][rarest], called.sum()
    )
    ways = -np.log(n_values + 1) - betaln(n_values - len(called) + 1, len(called) + 1)
    return bool(luck + ways < np.log(_BY_CHANCE))
