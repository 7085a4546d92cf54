"""Which columns count, and in what order?"""

from dataclasses import replace
from typing import Any

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.features.encodings import encodings_for
from engine.features.rankings import RANKINGS, rankings_for
from pages.shared import charts, controls, feature_charts, role_controls
from pages.shared.text import plain

analysis = role_controls.require_analysis()
preparation, weighting = analysis.preparation, analysis.clustering.weighting


def prepared(setting: str) -> Any:
    return lambda a, value: a.changed(preparation=replace(a.preparation, **{setting: value}))


def keep_top(before: Analysis, count: int) -> Analysis:
    top_n = count if count < len(before.features) else None
    return before.changed(preparation=replace(before.preparation, top_n=top_n))


def _in_use(analysis: Analysis) -> str:
    n_chosen, n_offered = len(analysis.features), len(analysis.offered)
    if analysis.n_features == n_chosen:
        return f"**{n_chosen} of {n_offered} features in use**"
    return (
        f"**{n_chosen} of {n_offered} features chosen; only the top {analysis.n_features} in use**"
    )


ranking, encoding, top = st.columns(3, gap="large")
with ranking:
    controls.choice(
        "Rank by",
        "ranking",
        preparation.ranking,
        rankings_for(analysis.n_classes),
        prepared("ranking"),
    )
with encoding:
    controls.choice(
        "Encode as",
        "encoding",
        preparation.encoding,
        encodings_for(analysis.n_classes),
        prepared("encoding"),
    )
with top:
    controls.setting(
        st.slider,
        "Keep only the top",
        "top_n",
        max(1, analysis.n_features),
        keep_top,
        min_value=1,
        max_value=max(2, len(analysis.features)),
        disabled=len(analysis.features) < 2,
    )
if preparation.ranking == "own":
    controls.setting(
        st.multiselect,
        "These come first, in the order that you pick them; the rest follow in file order",
        "own_order",
        [name for name in preparation.own_order if name in analysis.features],
        lambda a, names: prepared("own_order")(a, tuple(names)),
        options=analysis.features,
    )

chart, chooser = st.columns([3, 2], gap="large")
with chooser:
    controls.setting(
        st.multiselect,
        _in_use(analysis),
        "features",
        list(analysis.features),
        Analysis.with_features,
        options=list(analysis.offered),
        wrap=True,
    )
    if analysis.outcome is not None:
        controls.setting(
            st.toggle,
            "Pool rare values",
            "pools_rare_values",
            analysis.pools_rare_values,
            lambda a, on: a.changed(pools_rare_values=on),
            help="Values on a handful of claims count as one, so that a saved model names none.",
        )
    if analysis.left_out:
        st.markdown("**Left out by default.** To overrule, add one above.")
        st.caption(
            "\n".join(
                f"- **{plain(name)}**: {plain(why)}" for name, why in analysis.left_out.items()
            )
        )
with chart:
    with st.spinner("Ranking the features"):
        importances = analysis.space.ranking
    ranker = RANKINGS[preparation.ranking]
    st.markdown("**The ranking.** Features above the line get weight β, those below 1 − β.")
    partition = None if weighting.learned else weighting.partition
    bars = feature_charts.feature_bars(importances, ranker.title, analysis.n_features, partition)
    charts.show(bars, "ranking_chart", "Features by importance, with the partition")
    n_training = len(analysis.training.rows)
    n_ranked = min(ranker.max_rows or n_training, len(analysis.training.fitted_rows))
    st.caption(
        f"Ranked on {(f'a sample of {n_ranked:,} of ' if n_ranked < n_training else '')}the "
        f"{n_training:,} training claims."
        + (
            f" The top {feature_charts.MAX_BARS} are shown."
            if len(importances) > feature_charts.MAX_BARS
            else ""
        )
    )
