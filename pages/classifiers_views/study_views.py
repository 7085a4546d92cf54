"""The Classifiers page's tables and pictures."""

from functools import partial

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.export.tables import Export
from engine.studies.classifiers.estimators import CLASSIFIERS
from engine.studies.classifiers.plans import Plan
from engine.studies.classifiers.results import MEASURES, StudyResults
from pages.classifiers_views import triage_tab
from pages.shared import charts, controls
from pages.shared.charts import FRAUD, GENUINE, MUTED, axis, figure
from pages.shared.text import plain


def heatmap(study: StudyResults, plan: Plan, measure: str) -> None:
    metric, grid = MEASURES[measure], study.grid(measure)
    baseline, chance = (each.estimates[measure].value for each in (study.baseline, study.chance))
    st.markdown(
        f"**{metric.title} on the test claims.** The BPW risk model has {metric.show(baseline)}, "
        f"and calling everything genuine {metric.show(chance)}.",
        help=metric.help,
    )
    classifiers = [CLASSIFIERS[name].title for name in plan.classifiers]
    grid = grid.reindex(index=[recipe.title for recipe in plan.recipes], columns=classifiers)
    texts = grid.map(metric.show, na_action="ignore").fillna("").to_numpy()
    chart = figure(
        [charts.cells(grid, texts, *study.colour_range(measure), xgap=2, ygap=2)],
        40 + max(27, min(60, 200 // len(plan.recipes))) * len(plan.recipes),
        xaxis=charts.named_axis(classifiers, side="top"),
        yaxis=charts.downward_axis(grid.index),
    )
    charts.show(chart, "study_heatmap", f"{metric.title} by preparation and classifier")
    st.caption(
        f"{study.experiment.sentence} The brightest cell owes something to luck, which is why the "
        "validation claims choose, by the mean of ROC AUC and balanced accuracy. Classifiers "
        "call fraud above 0.5, so without resampling they catch few."
    )


def _results(analysis: Analysis, study: StudyResults) -> None:
    st.markdown("On the test claims, with 95% intervals, in the order of the validation claims.")
    config = {
        name: st.column_config.TextColumn(metric.title, help=metric.help)
        for name, metric in MEASURES.items()
    }
    st.dataframe(
        study.with_intervals(),
        hide_index=True,
        height=min(35 * len(study.pipelines) + 110, 460),
        column_config=config
        | {"pipeline": st.column_config.TextColumn("Pipeline", pinned=True, width=310)},
    )
    controls.download("Download CSV", analysis.claims, "pipelines", lambda: Export(study.table))


def _curves(study: StudyResults) -> None:
    by_title = {judged.title: judged for judged in study.best_first}
    title = st.selectbox("Pipeline", list(by_title), width=460)
    curves = {
        (judged.title, colour): judged.test.curves()
        for judged, colour in ((by_title[title], FRAUD), (study.baseline, GENUINE))
    }
    base_rate = study.chance.estimates["average_precision"].value
    pictures = {
        "ROC": (("false_alarms", "recall"), "Genuine claims accused", "Frauds caught", (0, 1)),
        "Precision-recall": (
            ("recall", "precision"),
            "Frauds caught",
            "Precision",
            [base_rate] * 2,
        ),
    }
    for column, (name, picture) in zip(st.columns(2, gap="large"), pictures.items(), strict=True):
        (x, y), x_title, y_title, chance = picture
        lines = [charts.line(*style, curve[x], curve[y]) for style, curve in curves.items()]
        lines.append(charts.line("Chance", MUTED, (0, 1), chance, dashed=True))
        with column:
            st.markdown(f"**{name}**")
            charts.show(charts.shares(lines, x_title, y_title), f"curve_{x}", f"The {name} curve")


def _steps(study: StudyResults) -> None:
    st.markdown("Each of these steps was fitted on the fitting claims alone.")
    tables, features = st.columns(2, gap="large")
    tables.dataframe(
        study.resampled_rows(),
        hide_index=True,
        height="content",
        placeholder="",
        column_config={
            "preparation": "Preparation",
            "outliers": st.column_config.NumberColumn(
                "Beyond the fence", help="Claims of the larger class that were dropped as outliers."
            ),
            "rows": st.column_config.NumberColumn("Rows learned from", format="%,d"),
        },
    )
    for title, names in study.selections().items():
        features.markdown(f"**{title} kept {len(names)}:** {plain(', '.join(names))}")
    if len(cuts := study.cut_points()):
        titles = {"feature": "Feature", "cuts": "Where MDLP cut it"}
        features.dataframe(cuts, hide_index=True, column_config=titles)


def _ranks(study: StudyResults, measure: str) -> None:
    ranks = study.mean_ranks(measure).round(2)
    st.markdown(
        f"Each preparation's rank by {MEASURES[measure].phrase}, averaged over the classifiers. "
        "1 is best. Ranks part even the cells that differ only by noise."
    )
    bars = {"type": "bar", "orientation": "h", "x": ranks.to_numpy(), "marker": {"color": GENUINE}}
    labels = {"texttemplate": "%{x}", "textposition": "outside", "cliponaxis": False}
    chart = figure(
        [bars | labels],
        70 + 27 * len(ranks),
        hovermode=False,
        xaxis=axis("Mean rank"),
        yaxis=charts.downward_axis(ranks.index),
    )
    charts.show(chart, "mean_ranks", "The preparations' mean ranks")


def tabs(analysis: Analysis, study: StudyResults, plan: Plan, measure: str) -> None:
    views = {
        "Heatmap": partial(heatmap, study, plan, measure),
        "All measures": partial(_results, analysis, study),
        "Curves": partial(_curves, study),
        "Steps": partial(_steps, study),
        "Mean ranks": partial(_ranks, study, measure),
        "Triage": partial(triage_tab.show, analysis, study.chosen.run),
    }
    controls.tabs("classifiers_tab", views)
