"""The statistics that the BPW paper prints under a confusion matrix (those of R's caret)."""

import numpy as np
from scipy.stats import binom, chi2

from engine.core.arrays import Array
from engine.stats.intervals import exact_interval

MEANINGS = {
    "Accuracy": "The share of claims called right.",
    "Accuracy, 95% interval from": "The exact interval's lower end.",
    "Accuracy, 95% interval to": "The exact interval's upper end.",
    "No-information rate": "The accuracy of always calling the commonest class.",
    "P-value, accuracy above that rate": "The chance of this accuracy or more with no information.",
    "Kappa": "Agreement beyond chance: 0 is none and 1 is perfect.",
    "McNemar's p-value": "Small when mistakes run mostly one way.",
    "Sensitivity (recall)": "The share of frauds that were caught.",
    "Specificity": "The share of genuine claims that were cleared.",
    "Positive predictive value (precision)": "The share of claims called fraud that were fraud.",
    "Negative predictive value": "The share of cleared claims that were genuine.",
    "F1": "The harmonic mean of precision and recall.",
    "Prevalence": "The share of claims that were fraud.",
    "Detection rate": "The share of all claims that were caught frauds.",
    "Detection prevalence": "The share of claims called fraud.",
    "Balanced accuracy": "The average of sensitivity and specificity.",
}


def confusion_statistics(matrix: Array, positive: int | None) -> dict[str, float]:
    """Statistics of (predicted, actual) counts, named as in `MEANINGS`; NaN where undefined.

    Those from sensitivity on set the `positive` class against the rest, and need one.
    """
    matrix = np.asarray(matrix, np.float64)
    total, correct = matrix.sum(), np.trace(matrix)
    predicted, actual = matrix.sum(axis=1), matrix.sum(axis=0)
    by_chance = (predicted * actual).sum() / total**2
    with np.errstate(divide="ignore", invalid="ignore"):
        values = [
            correct / total,
            *exact_interval(correct, total),
            actual.max() / total,
            binom.sf(correct - 1, total, actual.max() / total),
            (correct / total - by_chance) / (1 - by_chance),
            _mcnemar(matrix),
        ]
        if positive is not None:
            caught, called, frauds = (
                matrix[positive, positive],
                predicted[positive],
                actual[positive],
            )
            cleared = total - called - frauds + caught
            sensitivity, specificity = caught / frauds, cleared / (total - frauds)
            values += [sensitivity, specificity, caught / called, cleared / (total - called)]
            values += [2 * caught / (called + frauds), frauds / total, caught / total]
            values += [called / total, (sensitivity + specificity) / 2]
    return dict(zip(MEANINGS, map(float, values), strict=False))


def _mcnemar(matrix: Array) -> float:
    """Continuity-corrected for two classes; Bowker's test of symmetry for more."""
    pairs = np.triu_indices(len(matrix), 1)
    gaps, mistakes = np.abs(matrix - matrix.T)[pairs], (matrix + matrix.T)[pairs]
    if len(matrix) == 2:
        gaps = (gaps - 1).clip(min=0)
    made = mistakes > 0
    return float(chi2.sf((gaps[made] ** 2 / mistakes[made]).sum(), made.sum()))
