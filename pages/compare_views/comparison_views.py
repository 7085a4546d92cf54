"""The Compare page's leaderboard and pictures."""

from functools import partial
from typing import Any

import streamlit as st

from engine.analysis import comparison
from engine.analysis.analysis import Analysis
from engine.stats.cluster_metrics import METRICS
from engine.studies.clusterers.comparison import FOLDS
from engine.studies.clusterers.results import ComparisonResults
from pages.shared import charts, controls, tuning_charts
from pages.shared.charts import FRAUD, GENUINE, axis, cluster_colour, figure

_OTHER_COLUMNS = {
    "p_against_leader": (
        "p, against leader",
        "%.3f",
        "The chance of such a gap by luck: a paired test over folds and held-out claims, with "
        "Holm's correction.",
    ),
    "no_information_rate": (
        "No-information rate",
        "percent",
        "The accuracy of always calling the commonest class.",
    ),
    "f_measure": ("F-measure", "%.3f", "How well each class is matched by its best cluster."),
    "stability": (
        "Stability",
        "%.2f",
        "How alike the clusters are from fold to fold, from 0 to 1.",
    ),
    "intra_distance": (
        "Intra-cluster distance",
        "%.4g",
        "A claim's mean distance to the middle of its cluster.",
    ),
    "intra_distance_best": ("Best", "%.4g", "The lowest intra-cluster distance among the folds."),
    "intra_distance_worst": ("Worst", "%.4g", "The highest among the folds."),
    "intra_distance_deviation": ("Deviation", "%.2g", "Its standard deviation over the folds."),
    "clusters": ("Clusters", "%.3g", "The mean number that held-out claims fall into."),
    "seconds": ("Seconds", "%.3f", "The median time of one fit, with its tuning."),
}
_HEADLINE = ["p_against_leader", "balanced_accuracy", "auc", "lift", "seconds", "notes"]
_HEADLINE_WITHOUT_LABELS = [
    "silhouette",
    "davies_bouldin",
    "stability",
    "intra_distance",
    "seconds",
    "notes",
]


def _table(compared: ComparisonResults, names: list[str], **options: Any) -> None:
    described = {
        n: (m.title, "percent" if m.percent else "%.3f", m.help) for n, m in METRICS.items()
    } | _OTHER_COLUMNS
    config: dict[str, Any] = {
        name: st.column_config.NumberColumn(title, format=style, help=meaning)
        for name, (title, style, meaning) in described.items()
    }
    config |= {
        "method": st.column_config.TextColumn("Method", pinned=True, width=205),
        "notes": "Settings",
    }
    shown = compared.leaderboard.filter(list(dict.fromkeys(["method", *names])))
    st.dataframe(
        shown, column_config=config, hide_index=True, height="content", placeholder="", **options
    )


def leaderboard(compared: ComparisonResults, n_claims: int) -> None:
    comparison = compared.comparison
    _table(
        compared,
        [compared.metric, *(_HEADLINE if comparison.rows.n_classes else _HEADLINE_WITHOUT_LABELS)],
    )
    some = f"{len(comparison.rows):,} of the " if len(comparison.rows) < n_claims else ""
    st.caption(
        f"Means over {FOLDS} folds of {some}{n_claims:,} claims, each with its own seed, at k = "
        f"{comparison.n_clusters}. Every method gets the same features, encoding and folds. Your "
        "own settings were chosen on this data, so they cannot lead."
    )


def _side_by_side(_analysis: Analysis, compared: ComparisonResults) -> None:
    columns = st.columns(2 if len(compared.finished) <= 4 else 3)
    pictures = comparison.pictures(compared.comparison, compared.finished)
    for place, (outcome, picture) in enumerate(zip(compared.finished, pictures, strict=True)):
        with columns[place % len(columns)].container(border=True):
            st.markdown(f"**{outcome.candidate.title}**")
            chart = tuning_charts.cluster_picture(picture, None)._replace(height=280)
            charts.show(chart, f"picture_{place}", f"The clusters of {outcome.candidate.title}")
    st.caption("The same claims in the same projection, with the first fold's clusters.")


def _all_measures(_analysis: Analysis, compared: ComparisonResults) -> None:
    labelled = ["accuracy", "no_information_rate", "purity", "f_measure", "rand", "adjusted_rand"]
    st.markdown("All on held-out claims. Distances are in the unweighted space, for every method.")
    _table(compared, [*labelled, "silhouette", "davies_bouldin", *list(_OTHER_COLUMNS)[3:-1]])


def _distributions(_analysis: Analysis, compared: ComparisonResults) -> None:
    metric, scores = METRICS[compared.metric], compared.by_fold.dropna(subset=compared.metric)
    names = [name for name in compared.leaderboard["method"] if name in set(scores["method"])]
    means = scores.groupby("method")[compared.metric].mean()
    st.markdown("A dot for each fold, and a bar at the mean.")
    rows = scores["method"].map(names.index)
    dots = charts.line("Fold", GENUINE, scores[compared.metric], rows, mode="markers")
    bar = {"symbol": "line-ns", "size": 18, "line": {"color": FRAUD, "width": 3}}
    bars = charts.line("Mean", FRAUD, means[names], range(len(names)), mode="markers", marker=bar)
    chart = figure(
        [dots, bars],
        80 + 34 * len(names),
        xaxis=axis(metric.title, tickformat=".1%" if metric.percent else ".2f"),
        yaxis=charts.downward_axis(names),
    )
    charts.show(chart, "distributions", f"{metric.title} in each fold")


def _lines(lines: dict[str, Any], places: Any, x_title: str, y_title: str = "") -> charts.Figure:
    mode = "lines+markers" if len(places) < 20 else "lines"
    traces = [
        charts.line(name, cluster_colour(3 * place + 1), places, values, mode=mode)
        for place, (name, values) in enumerate(lines.items())
    ]
    axes = {"xaxis": axis(x_title), "yaxis": axis(y_title, hoverformat=".3f")}
    return figure(traces, 320, showlegend=True, hovermode="x unified", **axes)


def _fuzzy(analysis: Analysis, compared: ComparisonResults) -> None:
    left, right = st.columns(2, gap="large")
    estimators = {
        outcome.candidate.title: outcome.runs[0].model.estimator for outcome in compared.finished
    }
    curves = {
        name: fit.convergence_ for name, fit in estimators.items() if hasattr(fit, "convergence_")
    }
    with left:
        st.markdown("**The swarm's convergence**, in the first fold")
        if curves:
            iterations = range(len(next(iter(curves.values()))))
            charts.show(
                _lines(curves, iterations, "Iteration", "Best cost per claim"),
                "convergence",
                "The swarm's best cost",
            )
        else:
            st.info("Add SSA-FCM or PSO-FCM to see it.")
    with right:
        table = comparison.fuzziness(analysis)
        st.markdown(f"**How crisp FCM's clusters are**, at m = {table['m'].iloc[0]:g}")
        lines = {
            "Partition coefficient": table["coefficient"],
            "Partition entropy": table["entropy"],
        }
        charts.show(
            _lines(lines, table.index, "c, the number of clusters"),
            "fuzziness",
            "Fuzziness against c",
        )
        st.caption("A high coefficient and a low entropy are crisp. Both favour few clusters.")


def _agreement(_analysis: Analysis, compared: ComparisonResults) -> None:
    table = compared.agreements
    st.markdown(
        "The adjusted Rand index between methods: 1 for the same clusters, 0 for unrelated ones."
    )
    chart = figure(
        [charts.cells(table, table.map("{:.2f}".format).to_numpy(), 0, 1)],
        170 + 30 * len(table),
        xaxis=charts.named_axis(table.index),
        yaxis=charts.downward_axis(table.index),
    )
    charts.show(chart, "agreement", "Agreement between the methods")


def tabs(analysis: Analysis, compared: ComparisonResults) -> None:
    views = {
        "Side by side": _side_by_side,
        "All measures": _all_measures,
        "Fold by fold": _distributions,
        "Fuzzy methods": _fuzzy,
        "Agreement": _agreement,
    }
    controls.tabs(
        "compare_tab", {name: partial(view, analysis, compared) for name, view in views.items()}
    )
