"""The Claims page's controls for opening a file and saying how to read it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from engine.claims.options import DATE_ORDERS, DECIMALS, DELIMITERS
from engine.claims.workbook import sheet_names
from pages.components import controls, state
from pages.components.text import plain


def file_picker() -> None:
    def open_upload() -> None:
        if (upload := st.session_state["upload"]) is not None:
            state.open_source(state.Source(upload.name, upload.getvalue()))

    upload, sample = st.columns([3, 1], vertical_alignment="center")
    upload.file_uploader(
        "Upload claims: CSV, TSV, text, gzip, zip, Excel or Parquet, one claim per row",
        key="upload",
        on_change=open_upload,
    )
    sample.button(
        "Open the sample",
        key="sample",
        on_click=state.open_sample,
        type="primary" if state.current() is None else "secondary",
        help="20,000 synthetic auto claims with planted fraud.",
        width="stretch",
    )


def reread(source: state.Source, **options: Any) -> None:
    state.open_source(replace(source, options=replace(source.options, **options)))


def unread_file(unread: state.Unread) -> None:
    """Why a file was not read, with the control that settles it."""
    name, question = plain(unread.source.name), unread.question
    if question is None:
        st.error(f"**{name}** was not read. {plain(unread.error)}", icon=":material/error:")
        with st.expander("Read it another way"):
            reading_options(unread.source, sheet_names(unread.source.content), "unread")
        return
    st.warning(f"**{name}** needs one answer. {plain(question.cause)}.", icon=":material/help:")
    with st.container(horizontal=True):
        for choice, example in question.choices.items():
            st.button(
                f"{choice.capitalize()}, as in {example}",
                key=f"answer_{choice}",
                on_click=reread,
                args=(unread.source,),
                kwargs={question.option: choice},
            )


def reading_options(source: state.Source, sheets: list[str], prefix: str) -> None:
    def option(widget: Any, label: str, name: str, **more: Any) -> None:
        def apply(value: Any) -> None:
            # Another sheet has other columns.
            reset = (
                {"kinds": (), "missing": ()}
                if name in ("sheet", "delimiter", "header_line")
                else {}
            )
            reread(source, **{name: value}, **reset)

        value = getattr(source.options, name)
        controls.mirror(
            widget,
            label,
            f"{prefix}_{name}",
            value,
            apply,
            placeholder="Automatic",
            width=200,
            **more,
        )

    def described(examples: dict[str, str]) -> dict[str, Any]:
        return {
            "options": list(examples),
            "index": None,
            "format_func": lambda c: f"{c} ({examples[c]})",
        }

    with st.container(horizontal=True):
        if sheets:
            option(st.selectbox, "Sheet", "sheet", options=sorted(sheets), index=None)
        else:
            option(st.selectbox, "Separator", "delimiter", options=list(DELIMITERS), index=None)
        option(
            st.selectbox,
            "Header line",
            "header_line",
            options=range(51),
            index=None,
            format_func=lambda line: f"Line {line}" if line else "No header",
        )
        option(st.selectbox, "Decimal mark", "decimal", **described(DECIMALS))
        option(st.selectbox, "Date order", "date_order", **described(DATE_ORDERS))
    st.caption("The decimal mark and date order apply where a column's own values leave them open.")
