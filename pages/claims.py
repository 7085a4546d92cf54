"""Was my file read correctly? What is in it?"""

from typing import Any

import numpy as np
import streamlit as st

from engine.export.profile import column_table
from engine.reading.options import Kind
from pages.shared import controls, lists, opening, role_controls, state, workspace
from pages.shared.text import plain

analysis = state.current()
if analysis is None:
    st.markdown(
        "Find the groups of claims where fraud concentrates, see why, and learn how far to trust "
        "it. Your file stays on this computer."
    )
opening.file_picker()
workspace.saved_list()
if (unread := state.unread()) is not None:
    opening.unread_file(unread)
if analysis is None:
    st.stop()

claims, outcome, source = analysis.claims, analysis.outcome, state.source()
if claims.synthetic:
    st.caption("These claims are synthetic: a seeded generator made them, and planted the fraud.")
with st.container(horizontal=True):
    st.metric("Claims read", f"{len(claims):,}", border=True)
    st.metric(
        "Rows not read", f"{claims.n_set_aside:,}", border=True, help="The checks list their lines."
    )
    st.metric("Columns", f"{len(claims.columns):,}", border=True)
    if outcome is None:
        st.metric("Label", "None", border=True, help="Claims will be called unusual, never fraud.")
    else:
        if analysis.n_classes == 2 and outcome.positive is not None:
            st.metric(
                "Fraud",
                f"{outcome.counts[1]:,} ({outcome.fraud_rate:.1%})",
                border=True,
                help="Among the investigated claims.",
            )
        else:
            st.metric("Classes", analysis.n_classes, border=True)
        st.metric(
            "Not investigated",
            f"{outcome.uninvestigated:,}",
            border=True,
            help="Scored, but never learned from.",
        )

role_controls.ask_for_fraud_value(analysis)
label, positive, *others = st.columns(5)
with label:
    role_controls.label_picker(analysis)
with positive:
    role_controls.positive_picker(analysis)
roles = list(role_controls.TITLES)
for column, role in zip(others, roles, strict=False):
    with column:
        role_controls.role_picker(analysis, role)
with st.expander("Location and description"):
    for column, role in zip(st.columns(4) * 2, roles[len(others) :], strict=False):
        with column:
            role_controls.role_picker(analysis, role)

for finding in analysis.facts.findings[:5]:
    if finding.serious:
        st.warning(f"**{plain(finding.title)}.** {plain(finding.detail)} {plain(finding.remedy)}")

columns, checks, rows, reading = st.tabs(["Columns", "Checks", "Rows", "How it was read"])


def set_kinds(kinds: dict[str, Any]) -> None:
    changed = {name: Kind(kind) for name, kind in kinds.items() if kind != claims[name].kind}
    opening.reread(source, kinds=tuple((dict(source.options.kinds) | changed).items()))


with columns:
    controls.editable(
        column_table(analysis),
        "kind",
        f"kinds_{analysis.fingerprint}_{id(unread)}",
        set_kinds,
        height="content" if len(claims.columns) <= 40 else 700,
        column_config={
            "name": "Column",
            "kind": st.column_config.SelectboxColumn(
                "Kind",
                options=[str(kind) for kind in Kind],
                required=True,
                help="Double-click to correct it.",
            ),
            "missing": st.column_config.NumberColumn("Missing", format="percent"),
            "distinct": st.column_config.NumberColumn("Different values", format="localized"),
            "histogram": st.column_config.BarChartColumn("Distribution", y_min=0, color="blue"),
            "values": st.column_config.TextColumn("Values", width="large"),
        },
    )
with checks:
    if not analysis.facts.findings:
        st.success("Every row and cell was read, and nothing looks amiss.")
    for finding in analysis.facts.findings:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{plain(finding.title)}**  \n{plain(finding.detail)} {plain(finding.remedy)}",
                width="stretch",
            )
            if finding.sentinel is not None:
                missing = (*source.options.missing, finding.sentinel)
                st.button(
                    "Treat as missing",
                    key=f"missing_{finding.sentinel}",
                    on_click=opening.reread,
                    args=(source,),
                    kwargs={"missing": missing},
                )
with rows:
    lists.claims(claims, np.arange(len(claims)), "as_written")
with reading:
    opening.reading_options(source, claims.sheets, "read")
    if source.options.kinds or source.options.missing:
        st.button(
            "Undo my corrections to columns",
            on_click=opening.reread,
            args=(source,),
            kwargs={"kinds": (), "missing": ()},
        )

st.page_link("pages/tune.py", label="Next: tune the clusters", icon=":material/arrow_forward:")
