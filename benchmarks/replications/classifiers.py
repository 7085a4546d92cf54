"""The two papers on classifiers. Every figure is on untouched test claims."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd
from scipy.stats import f_oneway

from benchmarks.timing import LABELLED_FILES, print_table, public_analysis
from engine.analysis.study import run_study
from engine.core.progress import finish
from engine.stats.ranks import friedman
from engine.studies.classifiers.plans import PRESETS
from engine.studies.classifiers.results import StudyResults

_SEEDS = 5


def _boards(file: str, preset: str) -> list[StudyResults]:
    plan = PRESETS[preset].plan
    return [finish(run_study(public_analysis(file, seed), plan)) for seed in range(_SEEDS)]


def _chosen(boards: list[StudyResults]) -> dict[str, Any]:
    rows = pd.DataFrame([study.table.iloc[0] for study in boards])
    return {
        name: f"{rows[name].mean():.3f} ({rows[name].min():.3f} to {rows[name].max():.3f})"
        for name in ("balanced_accuracy", "roc_auc", "bpw_roc_auc")
    }


def integrated_study() -> Iterable[dict[str, Any]]:
    for file in list(LABELLED_FILES)[1:]:
        plan = replace(PRESETS["integrated"].plan, grid_search=True)
        study = finish(run_study(public_analysis(file), plan))
        cells = study.grid("balanced_accuracy").to_numpy()
        yield {
            "data": file,
            **{name: study.chosen.shown(name) for name in ("balanced_accuracy", "roc_auc")},
            "BPW": study.baseline.shown("roc_auc"),
            "best cell": cells.max(),
            "ANOVA p": f_oneway(*cells).pvalue,
            "Friedman p": friedman(-cells.T, 0).p_value,
            "ANOVA p, resampled only": f_oneway(*cells[1:]).pvalue,
            "first": study.mean_ranks("balanced_accuracy").index[0],
            "last": study.mean_ranks("balanced_accuracy").index[-1],
        }


def table_5() -> Iterable[dict[str, Any]]:
    tables = pd.concat(study.table for study in _boards("carclaims.csv", "ssa-fcm"))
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
