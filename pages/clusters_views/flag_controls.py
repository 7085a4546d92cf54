"""The Clusters page's table of clusters, and the rule that flags them."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from engine.analysis.analysis import Analysis
from engine.core.wording import counted
from engine.export.results import Results
from pages.shared import controls, state
from pages.shared.text import plain


def _ruled(analysis: Analysis, **changes: Any) -> Analysis:
    return analysis.changed(flag_rule=replace(analysis.flag_rule, **changes))


def totals(results: Results) -> None:
    analysis, found = results.analysis, results.totals
    n_flagged, n_clusters = analysis.flags.clusters["flagged"].sum(), analysis.cluster_count
    with st.container(horizontal=True):
        st.metric("Flagged clusters", f"{n_flagged} of {n_clusters}", border=True)
        st.metric("Flagged claims", f"{found.claims:,} ({found.share:.0%})", border=True)
        if found.frauds_caught is not None:
            st.metric(
                "Known cases caught",
                f"{found.frauds_caught:.0%}",
                border=True,
                help="The share of the held-out cases that are flagged; at random it would equal "
                "the share of claims flagged.",
            )
        if found.amount is not None:
            st.metric(
                "Amount at stake",
                f"{found.amount:,.0f}",
                border=True,
                help=f"The sum of {plain(analysis.roles.amount)} over the flagged claims.",
            )
    notes = []
    if results.quality is not None and not results.quality.beats_chance:
        notes.append("The risk score does not beat chance, so no claim is flagged for its score.")
    elif results.quality is not None and found.on_their_own:
        notes.append(f"Flagged for their risk score, in other clusters: {found.on_their_own:,}.")
    if n_empty := n_clusters - len(analysis.flags.clusters):
        notes.append(f"Left empty, as no claim is nearest to it: {counted(n_empty, 'cluster')}.")
    st.caption(" ".join(notes))


def flag_picker(analysis: Analysis, summary: pd.DataFrame) -> None:
    controls.setting(
        st.pills,
        "Flagged clusters: click one to overrule the rule",
        "flagged",
        summary.index[summary["flagged"]].tolist(),
        lambda a, numbers: a.with_flagged(numbers),
        options=summary.index.tolist(),
        selection_mode="multi",
    )
    if analysis.flag_rule.overrides:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Undo my flags", on_click=state.change, args=(lambda a: _ruled(a, overrides=()),)
            )
            if n_waiting := len(analysis.flag_rule.overrides) - len(analysis.flags_by_hand):
                st.caption(
                    f"Not applied: {counted(n_waiting, 'choice')} of yours about other clusters. "
                    "Each returns when its cluster does."
                )
            if analysis.outcome is not None and analysis.flags_by_hand:
                st.caption(
                    "Clusters picked after seeing their rates make the figures above optimistic."
                )


def cluster_table(summary: pd.DataFrame) -> None:
    table = summary.assign(number=summary.index)
    if "fraud_rate" in table:
        table["rate"] = [
            f"{row.fraud_rate:.0%} ({row.rate_low:.0%} to {row.rate_high:.0%})"
            if row.held_out_claims
            else "untested"
            for row in summary.itertuples()
        ]
    config = st.column_config
    columns = {
        "flagged": config.CheckboxColumn("Flagged", width=65),
        "number": config.NumberColumn("Cluster", width=60),
        "claims": config.NumberColumn("Claims", format="%,d", width=65),
        "rate": config.TextColumn(
            "Rate (95% interval)", help="Among the cluster's held-out claims."
        ),
        "lift": config.NumberColumn(
            "Lift", format="%.1f×", width=55, help="The rate over the base rate."
        ),
        "beyond_fence": config.NumberColumn(
            "Far out", format="%,d", help="Claims beyond Tukey's fence, flagged one by one."
        ),
        "amount": config.NumberColumn(
            "Amount", format="%,.0f", help="The sum over all the cluster's claims."
        ),
        "description": config.TextColumn("What marks it (share of its claims)", width=470),
    }
    shown = table[[name for name in columns if name in table]]
    st.dataframe(shown, column_config=columns, hide_index=True, height="content", row_height=64)


def rule_settings(analysis: Analysis) -> None:
    rule = analysis.flag_rule

    def slider(label: str, name: str, **options: Any) -> None:
        controls.setting(
            st.slider,
            label,
            name,
            getattr(rule, name),
            lambda a, value: _ruled(a, **{name: value}),
            **options,
        )

    with st.expander("The flagging rule"), st.container(horizontal=True, gap="large"):
        if analysis.outcome is None:
            slider(
                "A cluster is small below",
                "small_share",
                min_value=0.0,
                max_value=0.2,
                step=0.005,
                format="percent",
                help="Its share of all claims.",
            )
            slider(
                "Tukey's fence",
                "fence",
                min_value=0.5,
                max_value=6.0,
                step=0.25,
                help="How many interquartile ranges past the upper quartile of distance a claim "
                "must lie.",
            )
        else:
            slider(
                "False flags allowed",
                "false_discovery_rate",
                min_value=0.01,
                max_value=0.25,
                step=0.01,
                format="percent",
                help="The share of flagged clusters that may be flagged by luck (a one-sided "
                "binomial test on held-out claims, with the Benjamini-Hochberg correction).",
            )
            slider(
                "Riskiest claims",
                "riskiest_share",
                min_value=0.0,
                max_value=0.25,
                step=0.01,
                format="percent",
                help="These are flagged in any cluster that you have not cleared, if the risk "
                "score beats chance on held-out claims.",
            )
            slider(
                "Least lift",
                "least_lift",
                min_value=1.0,
                max_value=10.0,
                step=0.25,
                help="Flag a cluster only if its rate is at least this many times the base rate.",
            )
