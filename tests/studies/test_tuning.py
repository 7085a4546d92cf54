import statistics
from dataclasses import replace
from inspect import getattr_static

import numpy as np
import pytest

from engine.analysis.analysis import Analysis
from engine.analysis.tuning import verdict_of
from engine.claims.sample import sample_claims
from engine.core.progress import finish
from engine.studies.tuning.auto_tune import auto_tune
from engine.studies.tuning.curves import scores_against_k
from engine.studies.tuning.grid import QUICK, grid_partitions, refined, tuning_grid
from tests.support import analyse


def grid_of(analysis: Analysis, grid_size=QUICK):
    k = analysis.clustering.n_clusters
    return tuning_grid(analysis.training.rows, analysis.preparation, k, grid_size, analysis.seed)


def shuffled(table, seed):
    return table.assign(fraud=np.random.default_rng(seed).permutation(table["fraud"].to_numpy()))


def test_the_sample_shows_a_real_effect_of_beta():
    analysis = analyse(sample_claims())
    heatmap = finish(grid_of(analysis)).heatmap("balanced_accuracy")
    at_four = dict(zip(heatmap.betas, heatmap.values[:, heatmap.partitions.index(4)], strict=True))
    assert at_four[0.9] - at_four[0.1] > 6 * heatmap.noise
    assert "clearly above plain K-means" in verdict_of(analysis, "balanced_accuracy")


@pytest.mark.parametrize("seed", range(4))
def test_with_shuffled_labels_the_heatmap_is_at_chance_and_dull(sample, seed):
    heatmap = finish(grid_of(analyse(shuffled(sample, seed)))).heatmap("balanced_accuracy")
    assert heatmap.baseline == 0.5
    assert abs(heatmap.values.mean() - 0.5) < 2.5 * heatmap.noise
    assert np.ptp(heatmap.values) < 0.5 * np.ptp(heatmap.colour_range)


def test_the_grid_fills_in_row_by_row_from_plain_kmeans(sample):
    grids = [step.result for step in grid_of(analyse(sample)) if step.result]
    filled = [np.isfinite(grid.heatmap("auc").values).all(axis=1).sum() for grid in grids]
    assert filled == list(range(1, 12))
    assert np.isfinite(grids[0].heatmap("auc").plain_kmeans)
    mean, best = (grids[-1].heatmap("auc", statistic).values for statistic in ("Mean", "Best"))
    by_split = grids[-1].scores["auc"][3, 1].tolist()
    assert (mean[3, 1], best[3, 1]) == pytest.approx((statistics.mean(by_split), max(by_split)))
    assert (best > mean).any()


def test_refining_lowers_the_noise(sample):
    analysis = analyse(sample).with_clustering(n_clusters=3)
    quick, full = (
        finish(grid_of(analysis, grid_size)).heatmap("auc") for grid_size in (QUICK, refined(3_000))
    )
    assert full.noise < 0.7 * quick.noise
    assert len(full.partitions) > len(quick.partitions)


def test_without_labels_cells_share_one_space(sample):
    heatmap = finish(grid_of(analyse(sample.head(600), label=None))).heatmap("silhouette")
    # In its own space, clustering on one feature alone would score far above plain K-means.
    assert heatmap.values[-1, 0] < heatmap.plain_kmeans + 0.1
    assert heatmap.baseline is None


def test_held_out_labels_reach_no_fit(sample):
    analysis = analyse(sample)
    classes = np.where(analysis.held_out, 1 - analysis.dataset.classes, analysis.dataset.classes)
    flipped = replace(analysis, memo={})
    for name, value in (
        ("dataset", replace(analysis.dataset, classes=classes)),
        ("held_out", analysis.held_out),
    ):
        stage = getattr_static(Analysis, name)
        flipped.memo[stage] = analysis.memo[stage][0], value
    np.testing.assert_array_equal(flipped.clusters, analysis.clusters)
    assert verdict_of(flipped, "auc") != verdict_of(analysis, "auc")


def test_moving_beta_refits_only_the_clusters(sample):
    analysis = analyse(sample)
    space, model = analysis.space, analysis.model
    moved = analysis.with_clustering(beta=0.3)
    assert moved.space is space
    assert moved.model is not model


@pytest.mark.parametrize("n_features", [1, 2, 5, 13, 14, 30, 2000])
def test_partitions_are_distinct_and_span_the_features(n_features):
    partitions = grid_partitions(n_features, 12)
    assert list(partitions) == sorted(set(partitions))
    assert (partitions[0], partitions[-1]) == (1, max(1, n_features - 1))


def test_the_nested_estimate_is_at_chance_only_with_shuffled_labels(sample):
    def nested(table):
        analysis = analyse(table)
        return finish(
            auto_tune(analysis.training.rows, analysis.preparation, "auc", 0)
        ).nested.score

    assert nested(sample).low > 0.7
    chance = nested(shuffled(sample, 0))
    assert chance.low < 0.5 < chance.high


def test_curves_have_a_line_per_beta_beside_kmeans(sample):
    analysis = analyse(sample)
    weighting = analysis.clustering.weighting
    curves = finish(
        scores_against_k(analysis.training.rows, analysis.preparation, weighting, "beta", 0)
    )
    lines = curves.pivot_table("auc", "k", "line")
    heatmap = finish(grid_of(analysis)).heatmap("auc")
    assert lines.shape == (14, 9)
    assert lines.loc[analysis.clustering.n_clusters, "K-means"] == pytest.approx(
        heatmap.plain_kmeans
    )
