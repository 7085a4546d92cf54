"""Which groups are suspicious, and what marks them?"""

import streamlit as st

from engine.analysis.dependencies import CLUSTERS
from engine.export.results import Results, cluster_summary, flagged_rate
from pages.clusters_views import claim_list, flag_controls
from pages.shared import charts, feature_charts, jobs, role_controls
from pages.shared.text import plain

analysis = role_controls.require_analysis()
outcome = analysis.outcome
role_controls.require_class_that_matters(analysis)

with st.spinner("Clustering"):
    summary, rate = cluster_summary(analysis), flagged_rate(analysis)
scoring = jobs.ensure("scores", analysis, CLUSTERS, analysis.score_claims)
base_rate = analysis.flags.base_rate

if outcome is None or base_rate is None:
    st.markdown(
        f"**Unusual claims: {analysis.flags.claims.sum():,}.** They are in a flagged cluster or "
        "far from every large one. With no label, nothing says that they are fraud."
    )
elif rate is not None:
    st.markdown(
        f"In the flagged clusters, **{rate.value:.0%} of held-out claims were "
        f"{plain(outcome.noun)}** ({rate.low:.0%} to {rate.high:.0%}), against {base_rate:.0%} at "
        "random."
    )
elif summary["flagged"].any():
    st.markdown("**The flagged clusters have no held-out claim**, so their rate is untested.")
elif analysis.flags_by_hand:
    st.markdown("**You have cleared every cluster that the rule flagged.**")
else:
    st.markdown(
        f"**No cluster passes the flagging rule**: a {plain(outcome.noun)} rate credibly above "
        f"the base rate of {base_rate:.1%}, and at least {analysis.flag_rule.least_lift:g}× it. "
        "Try other settings on the Tune page, or flag clusters by hand."
    )
totals = st.container()
downloads = st.container(horizontal=True, vertical_alignment="center")
groups, claims = st.tabs(["Clusters", "Claims"], key="clusters_tab", on_change="rerun")
with groups:
    bars = feature_charts.cluster_bars(summary, base_rate, analysis.flag_rule.small_share)
    charts.show(bars, "cluster_bars", "The clusters side by side")
    flag_controls.flag_picker(analysis, summary)
    flag_controls.rule_settings(analysis)
    flag_controls.cluster_table(summary)

with totals:
    results = Results(analysis, jobs.result(scoring, "Scoring each claim"))
    flag_controls.totals(results)
with downloads:
    claim_list.download_buttons(results)
if claims.open:
    with claims:
        claim_list.drill_down(results, summary)
