"""The Review page's Backtest tab."""

import pandas as pd
import streamlit as st

from engine.analysis.analysis import Analysis
from engine.cases.fitting import Fit
from engine.core.wording import counted
from engine.scoring.ensemble.selection import RANKER_TITLES
from pages.review_views import review_controls
from pages.shared import charts
from pages.shared.charts import FRAUD, GENUINE, MUTED


def _calibration(bands: pd.DataFrame) -> charts.Figure:
    most = charts.round_up(bands[["risk", "rate_high"]].max(axis=None))
    dots = charts.line(
        "Tenths of the claims",
        GENUINE,
        bands["risk"],
        bands["fraud_rate"],
        mode="markers",
        error_y=charts.intervals(bands["fraud_rate"], bands["rate_low"], bands["rate_high"]),
    )
    exact = charts.line("Exact", MUTED, (0, most), (0, most), dashed=True)
    return charts.shares([dots, exact], "Predicted risk", "Observed rate", most)


def _money_settings(analysis: Analysis) -> None:
    review = analysis.review
    number = {"min_value": 0.0, "max_value": 1e12, "step": 100.0, "format": "%.0f", "width": 190}
    with st.container(horizontal=True):
        setting = review_controls.setting
        setting(st.number_input, "Cost of an investigation", "cost", review.cost, **number)  # type: ignore[arg-type]
        setting(
            st.number_input,
            "Recovered of a fraud, %",
            "recovery",
            round(100 * review.recovery),
            lambda percent: percent / 100,
            min_value=0,
            max_value=100,
            step=10,
            width=190,
        )
        if analysis.facts.amount is None:
            typical = review.typical_amount
            setting(st.number_input, "Amount of a claim", "typical_amount", typical, **number)  # type: ignore[arg-type]


def show(analysis: Analysis, fit: Fit) -> None:
    backtest, review = fit.backtest, analysis.review
    gains, now = backtest.gains(review), backtest.at_capacity(review)
    capacity = [charts.rule(MUTED, x=now["claims"])]
    left, middle, right = st.columns(3, gap="medium")
    with left:
        st.markdown(f"**Gains.** You would find {now['frauds']:.0%}.")
        lines = [
            charts.line("Queue", FRAUD, gains["claims"], gains["frauds"]),
            charts.line("At random", MUTED, (0, 1), (0, 1), dashed=True),
        ]
        chart = charts.shares(lines, "Claims investigated", "Cases found", shapes=capacity)
        charts.show(chart, "gains", "Gains")
    with middle:
        st.markdown("**Calibration**", help="Is a risk of 30% true 30% of the time?")
        charts.show(_calibration(backtest.calibration(review)), "calibration", "Calibration")
    with right:
        st.markdown("**Money**, less the cost")
        lines = [
            charts.line("Queue", FRAUD, gains["claims"], gains["net"]),
            charts.line("At random", MUTED, gains["claims"], gains["net_at_random"], dashed=True),
        ]
        net = charts.axis(tickformat="~s", hoverformat=",.0f")
        chart = charts.shares(lines, "Claims investigated", "", shapes=capacity, yaxis=net)
        charts.show(chart, "money", "Money recovered, less the cost of investigating")
    money, rankers = st.columns(2, gap="large")
    with money:
        st.markdown(
            f"{counted(now.name, 'investigation')} would have cost {now['cost']:,.0f} and "
            f"recovered {now['recovered']:,.0f}: **a net {now['net']:,.0f}**, against "
            f"{now['net_at_random']:,.0f} at random. That rests on these assumptions:"
        )
        _money_settings(analysis)
    with rankers:
        st.markdown("**The three rankers**, on the backtest's claims")
        number = st.column_config.NumberColumn
        st.dataframe(
            backtest.by_ranker(review),
            column_config={
                "_index": "Ranker",
                "roc_auc": number("ROC AUC", format="%.3f"),
                "precision": number("Average precision", format="%.3f"),
                "hit_rate": number("Hit rate", format="percent", help="At your capacity."),
            },
        )
        if review.ranker is None:
            st.caption(
                "The backtest chose for itself, on its earlier claims alone: "
                f"{RANKER_TITLES[backtest.chosen]}."
            )
