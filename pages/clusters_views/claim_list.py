"""The claims behind the clusters: the list, one claim's reasons, and the downloads."""

from typing import Any

import pandas as pd
import streamlit as st

from engine.export.results import Results, excel_refusal
from pages.shared import controls, lists
from pages.shared.text import plain


def download_buttons(results: Results) -> None:
    scope = st.segmented_control(
        "Export",
        ["Flagged claims", "All claims"],
        default="Flagged claims",
        required=True,
        key="export_scope",
        label_visibility="collapsed",
    )
    every_claim = scope == "All claims"

    def button(label: str, extension: str, **options: Any) -> None:
        controls.download(
            label,
            results.analysis.claims,
            "scored" if every_claim else "flagged",
            lambda: results.export(results.all_rows() if every_claim else results.riskiest_first()),
            extension,
            key=f"download_{extension}",
            **options,
        )

    button("Download CSV", "csv", type="primary")
    if (refusal := excel_refusal(results.analysis)) is None:
        button("Download Excel", "xlsx", help="With a summary of the clusters, and the settings.")
    else:
        st.caption(plain(refusal))


def drill_down(results: Results, summary: pd.DataFrame) -> None:
    outcome = results.analysis.outcome
    if outcome is None or results.quality is None:
        st.markdown(
            "The score is a percentile of distance from the norm, from 0 to 100. It is not a "
            "probability."
        )
    else:
        st.markdown(
            results.quality.sentence(plain(outcome.noun)),
            help="Each claim is scored by a model that never saw its label. Its reasons quote "
            "counts from the whole file.",
        )
    titles = {None: "All flagged claims"} | {
        n: f"Cluster {n}: {text}" for n, text in summary["description"].items()
    }
    cluster = st.selectbox("Show", list(titles.values()), label_visibility="collapsed")
    number = next(number for number, title in titles.items() if title == cluster)
    rows = results.riskiest_first(number)
    if not len(rows):
        st.info("No claim is flagged. Choose a cluster to see its claims.")
        return
    subject = "flagged" if number is None else f"cluster_{number}"
    shown = lists.page_of(len(rows), subject)
    table = results.claims(rows[shown])
    cluster_name, score, flagged, reasons, flagged_for = results.added_names
    first = [
        name
        for name in (results.analysis.roles.claim_id, score, cluster_name, reasons, flagged_for)
        if name
    ]
    scale: dict[str, Any] = (
        {"max_value": 100, "format": "%.1f"}
        if outcome is None
        else {"max_value": 1, "format": "%.2f"}
    )
    event = st.dataframe(
        table[[*first, *(name for name in table.columns if name not in first)]],
        hide_index=True,
        height=320,
        on_select="rerun",
        selection_mode="single-row-required",
        key=f"claims_{results.analysis.fingerprint}_{number}_{shown.start}",
        column_config={
            score: st.column_config.ProgressColumn(min_value=0, color="orange", width=130, **scale),
            reasons: st.column_config.TextColumn(width=520),
            flagged: st.column_config.CheckboxColumn(),
        },
    )
    lists.download(results.analysis.claims, len(rows), subject, lambda: results.export(rows))
    claim = table.iloc[(event.selection.rows or [0])[0]]
    why, what = st.columns(2, gap="large")
    with why, st.container(border=True):
        st.markdown(
            f"**The claim on line {results.analysis.claims.lines[claim.name]}**, in cluster "
            f"{claim[cluster_name]}. {claim[flagged_for] or 'Not flagged'}."
        )
        st.markdown(
            "\n".join(f"- {plain(reason)}" for reason in results.scores.reasons_of(claim.name))
        )
    cells = claim.drop(results.added_names)
    what.dataframe(
        pd.DataFrame({"Column": cells.index, "As written": cells.to_numpy()}),
        hide_index=True,
        height=280,
        row_height=28,
    )
