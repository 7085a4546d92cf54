"""Slow, obvious versions of what the kernels compute."""

import numpy as np


def squared_distances(X, centres, weights):
    return ((X[:, None] - centres) ** 2 * weights).sum(axis=2)


def lloyd(X, centres, weights, n_steps):
    centres = centres.copy()
    for _ in range(n_steps):
        labels = squared_distances(X, centres, weights).argmin(axis=1)
        for cluster in np.unique(labels):
            centres[cluster] = X[labels == cluster].mean(axis=0)
    distances = squared_distances(X, centres, weights)
    return centres, distances.argmin(axis=1), distances.min(axis=1).sum()


def plus_plus(X, weights, draws):
    centres = [X[int(draws[0, 0] * len(X))]]
    for trials in draws[1:]:
        nearest = squared_distances(X, np.array(centres), weights).min(axis=1)
        rows = np.searchsorted(nearest.cumsum(), trials * nearest.sum(), side="right")
        costs = np.minimum(nearest[:, None], squared_distances(X, X[rows], weights)).sum(axis=0)
        centres.append(X[rows[costs.argmin()]])
    return np.array(centres)


def silhouette(X, labels):
    distances = np.sqrt(squared_distances(X, X, 1))
    total = 0.0
    for row, label in enumerate(labels):
        if (companions := (labels == label).sum() - 1) > 0:
            own = distances[row, labels == label].sum() / companions
            other = min(distances[row, labels == c].mean() for c in set(labels) - {label})
            total += (other - own) / max(own, other) if max(own, other) else 0
    return total / len(X)


def relief_f(points, classes, n_neighbours):
    scores = np.zeros(points.shape[1])
    for row, own in enumerate(classes):
        gaps = np.abs(points - points[row]).clip(max=1)
        by_distance = [other for other in gaps.sum(axis=1).argsort(kind="stable") if other != row]
        for label in set(classes):
            nearest = [other for other in by_distance if classes[other] == label][:n_neighbours]
            weight = -1 if label == own else (classes == label).sum() / (classes != own).sum()
            scores += weight * gaps[nearest].mean(axis=0) if nearest else 0
    return scores / len(points)


def log_loss(columns, targets, intercept, coefficients):
    scores = intercept + coefficients @ columns
    residuals = 1 / (1 + np.exp(-scores)) - targets
    loss = (np.logaddexp(0, scores) - targets * scores).sum()
    return np.r_[loss, residuals.sum(), columns @ residuals]


def fuzzy_memberships(X, centres, m):
    distances = np.sqrt(squared_distances(X, centres, 1))
    return 1 / ((distances[:, :, None] / distances[:, None, :]) ** (2 / (m - 1))).sum(axis=2)


def fuzzy_cmeans(X, centres, m, n_steps):
    for _ in range(n_steps):
        weights = fuzzy_memberships(X, centres, m) ** m
        centres = weights.T @ X / weights.sum(axis=0)[:, None]
    memberships = fuzzy_memberships(X, centres, m)
    return centres, memberships, (memberships**m * squared_distances(X, centres, 1)).sum()


def pam(X, n_clusters):
    """Kaufman and Rousseeuw's BUILD, then the best swap for as long as one gains. Its cost."""
    distances, medoids = np.sqrt(squared_distances(X, X, 1)), []

    def cost(rows):
        return distances[rows].min(axis=0).sum()

    while len(medoids) < n_clusters:
        medoids = min(([*medoids, row] for row in range(len(X))), key=cost)
    while True:
        swaps = (
            [*medoids[:at], row, *medoids[at + 1 :]]
            for at in range(n_clusters)
            for row in range(len(X))
        )
        if cost(best := min(swaps, key=cost)) >= cost(medoids) - 1e-9:
            return cost(medoids)
        medoids = best


def entropy(labels):
    shares = np.unique(labels, return_counts=True, axis=0)[1] / len(labels)
    return -(shares * np.log2(shares)).sum()


def mdlp_cuts(values, classes):
    distinct, n = np.unique(values), len(values)

    def left_over(cut):
        sides = classes[values < cut], classes[values > cut]
        return round(sum(len(side) * entropy(side) for side in sides), 9) / n

    if len(distinct) < 2:
        return []
    cut = min((distinct[1:] + distinct[:-1]) / 2, key=left_over)
    sides = values < cut, values > cut
    delta = np.log2(3 ** len(set(classes)) - 2) - len(set(classes)) * entropy(classes)
    delta += sum(len(set(classes[side])) * entropy(classes[side]) for side in sides)
    if entropy(classes) - left_over(cut) <= max(0, np.log2(n - 1) + delta) / n:
        return []
    below, above = (mdlp_cuts(values[side], classes[side]) for side in sides)
    return [*below, cut, *above]


def symmetrical_uncertainty(a, b):
    return 2 * (entropy(a) + entropy(b) - entropy(np.c_[a, b])) / (entropy(a) + entropy(b))


def cfs_merit(columns, classes):
    k = len(columns)
    relevance = np.mean([symmetrical_uncertainty(column, classes) for column in columns])
    pairs = [symmetrical_uncertainty(a, b) for at, a in enumerate(columns) for b in columns[:at]]
    return k * relevance / np.sqrt(k + k * (k - 1) * np.mean(pairs or [0]))


def sdk_seeds(X, n_clusters):
    """X is dense, with rows of length 1."""
    distances = 1 - X @ X.T
    mean = distances[~np.eye(len(X), dtype=bool)].mean()
    densities = (distances < mean / 2).sum(axis=1)
    seeds = []
    while len(seeds) < n_clusters:
        others = [row for row in range(len(X)) if (distances[row, seeds] > 1e-6).all()]
        seeds.append(max(others, key=lambda r: (distances[r, seeds].sum().round(6), densities[r])))
    return seeds


def cosine_kmeans(X, seeds):
    centres, labels = X[seeds], None
    while True:
        cosines = X @ centres.T
        found = np.where(cosines.any(axis=1), cosines.argmax(axis=1), -1)
        if np.array_equal(found, labels):
            return labels, centres
        labels = found
        centres = np.array([X[labels == cluster].mean(axis=0) for cluster in range(len(seeds))])
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)


def sdk_choice(X):
    """The k that the paper's rule chooses, and the Davies-Bouldin index of each k tried."""
    indexes = {}
    for k in range(2, int(np.sqrt(len(X))) + 1):
        labels, centres = cosine_kmeans(X, sdk_seeds(X, k))
        scatter = [(1 - X[labels == c] @ centres[c]).mean() for c in range(k)]
        ratios = [
            max(
                (scatter[a] + scatter[b]) / (1 - centres[a] @ centres[b])
                for b in range(k)
                if b != a
            )
            for a in range(k)
        ]
        indexes[k] = np.mean(ratios)
        if k - min(indexes, key=indexes.get) == 3:
            break
    return min(indexes, key=indexes.get), indexes
