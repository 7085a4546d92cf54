"""ReliefF: a feature matters if it differs more between neighbours of different classes."""

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.core.threads import run_all, spans
from engine.features.encodings import ENCODINGS, fit_plain_encoder
from engine.features.levels import Levels, is_categorical
from engine.features.neighbours import QUERIES_PER_TASK, Neighbours


def relief_points(table: pd.DataFrame) -> Array:
    """(rows, features): numbers scaled to [0, 1], categories as whole numbers."""
    scaling = ENCODINGS["min-max"].scaling
    columns = [
        Levels.fit(values).codes(values)
        if is_categorical(values)
        else fit_plain_encoder(values, scaling).encode(values)[0]
        for _, values in table.items()
    ]
    return np.column_stack(columns).astype(np.float32)


def relief_f(points: Array, classes: Array, n_neighbours: int = 10) -> Array:
    """Each feature's mean difference to near misses, weighted by class, less that to near hits."""
    shares = np.bincount(classes) / len(classes)
    members = {label: points[classes == label] for label in np.flatnonzero(shares).tolist()}
    indexes = {label: Neighbours(rows, euclidean=False) for label, rows in members.items()}

    def score(task: tuple[int, tuple[int, int]]) -> Array:
        own, (first, stop) = task
        queries, scores = members[own][first:stop], np.zeros(points.shape[1])
        for label, rows in members.items():
            # A row is its own nearest hit, at no distance: look one further and leave it uncounted.
            is_hit = label == own
            count = min(n_neighbours + is_hit, len(rows))
            _, nearest = indexes[label].nearest(queries, count)
            gaps = np.abs(rows[nearest] - queries[:, None]).clip(max=1)
            weight = -1.0 if is_hit else shares[label] / (1 - shares[own])
            scores += weight * gaps.sum(axis=(0, 1), dtype=np.float64) / max(1, count - is_hit)
        return scores

    tasks = [
        (c, span) for c, rows in members.items() for span in spans(len(rows), QUERIES_PER_TASK)
    ]
    return np.asarray(np.sum(run_all(score, tasks), axis=0) / len(points))
