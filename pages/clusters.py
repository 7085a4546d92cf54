"""Which groups are suspicious, and what marks them?"""

import streamlit as st

from engine.output.results import Results, cluster_summary, flagged_totals
from engine.settings import CLUSTERS
from pages.components import (
    charts,
    claim_list,
    feature_charts,
    flag_controls,
    jobs,
    role_controls,
    state,
)
from pages.components.text import plain

analysis = state.require_analysis()
outcome = analysis.outcome
role_controls.require_class_that_matters(analysis)

with st.spinner("Clustering"):
    summary, totals = cluster_summary(analysis), flagged_totals(analysis)
scoring = jobs.ensure("scores", analysis, CLUSTERS, analysis.score_claims)
base_rate = analysis.flags.base_rate

if outcome is None or base_rate is None:
    st.markdown(
        f"**{totals.claims:,} claims are unusual**: they are in a small cluster or far from every "
        "large one. With no label, nothing says that they are fraud."
    )
elif totals.fraud_rate is None:
    st.markdown(
        f"**No cluster's {plain(outcome.noun)} rate is credibly above the base rate** of "
        f"{base_rate:.1%}. Try other settings on the Tune page, or flag clusters by hand."
    )
else:
    rate = totals.fraud_rate
    st.markdown(
        f"In the flagged clusters, **{rate.value:.0%} of held-out claims were "
        f"{plain(outcome.noun)}** "
        f"({rate.low:.0%} to {rate.high:.0%}), against {base_rate:.0%} at random."
    )
with st.container(horizontal=True):
    st.metric("Flagged clusters", f"{totals.clusters} of {len(summary)}", border=True)
    st.metric("Flagged claims", f"{totals.claims:,} ({totals.share:.0%})", border=True)
    if totals.frauds_caught is not None:
        st.metric(
            "Known cases caught",
            f"{totals.frauds_caught:.0%}",
            border=True,
            help="The share of the held-out cases that are in a flagged cluster; at random it "
            "would equal the share of claims flagged.",
        )
    if totals.amount is not None:
        st.metric(
            "Amount at stake",
            f"{totals.amount:,.0f}",
            border=True,
            help=f"The sum of {plain(analysis.roles.amount)} over the flagged claims.",
        )

downloads = st.container(horizontal=True, vertical_alignment="center")
groups, claims = st.tabs(["Clusters", "Claims"], key="clusters_tab", on_change="rerun")
with groups:
    bars = feature_charts.cluster_bars(summary, base_rate, analysis.flag_rule.small_share)
    charts.show(bars, "cluster_bars", "The clusters side by side")
    flag_controls.flag_picker(analysis, summary)
    flag_controls.rule_settings(analysis)
    flag_controls.cluster_table(summary)

with downloads:
    results = Results(analysis, jobs.result(scoring, "Scoring each claim"))
    claim_list.download_buttons(results)
if claims.open:
    with claims:
        claim_list.drill_down(results, summary)
