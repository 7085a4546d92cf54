"""The two papers on classifiers. Every figure is on untouched test claims."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd
from scipy.stats import f_oneway

from benchmarks.timing import LABELLED_FILES, print_table, public_analysis
from engine.detection.plans import PRESETS
from engine.detection.scoreboard import Scoreboard
from engine.evaluation.ranks import friedman
from engine.progress import finish
from engine.study import run_study

_SEEDS = 5


def _boards(file: str, preset: str, **changes: Any) -> list[Scoreboard]:
    plan = replace(PRESETS[preset].plan, **changes)
    return [finish(run_study(public_analysis(file, seed), plan)) for seed in range(_SEEDS)]


def _chosen(boards: list[Scoreboard]) -> dict[str, Any]:
    rows = pd.DataFrame([board.table.iloc[0] for board in boards])
    return {
        name: f"{rows[name].mean():.3f} ({rows[name].min():.3f} to {rows[name].max():.3f})"
        for name in ("balanced_accuracy", "roc_auc", "bpw_roc_auc")
    }


def integrated_study() -> Iterable[dict[str, Any]]:
    for file in list(LABELLED_FILES)[1:]:
        boards = _boards(file, "integrated", grid_search=True)
        grid = sum(board.grid("balanced_accuracy") for board in boards) / _SEEDS
        test = friedman(-pd.DataFrame(grid).to_numpy().T, 0)
        ranks = pd.Series(test.mean_ranks, boards[0].grid("lift").index).sort_values()
        resampled = pd.DataFrame(grid).to_numpy()[1:]
        yield {
            "data": file,
            **_chosen(boards),
            "best cell": sum(b.table["balanced_accuracy"].max() for b in boards) / _SEEDS,
            "ANOVA p": f_oneway(*pd.DataFrame(grid).to_numpy()).pvalue,
            "Friedman p": test.p_value,
            "ANOVA p, resampled only": f_oneway(*resampled).pvalue,
            "first": ranks.index[0],
            "last": ranks.index[-1],
        }


def table_5() -> Iterable[dict[str, Any]]:
    tables = pd.concat(board.table for board in _boards("carclaims.csv", "ssa-fcm"))
    columns = ["sensitivity", "specificity", "accuracy", "roc_auc", "rows_beyond_fence"]
    means = tables.groupby(["resample", "classifier"])[columns].mean()
    return list(means.astype(float).round(3).reset_index().to_dict("records"))


def main() -> None:
    print_table(
        f"The quick study's chosen pipeline: mean and range over {_SEEDS} seeds",
        ({"data": file, **_chosen(_boards(file, "quick"))} for file in LABELLED_FILES),
    )
    print_table("The 60 pipelines, with grid search", integrated_study())
    print_table("SSA-FCM's Table 5 on carclaims.csv", table_5())
