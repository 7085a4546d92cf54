"""The Claims page's controls for opening a file and saying how to read it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from engine.core.errors import AmbiguousFileError
from engine.reading.options import DATE_ORDERS, DECIMALS, DELIMITERS, ENCODINGS
from engine.reading.workbook import sheet_names
from pages.shared import controls, memory, state
from pages.shared.text import plain


def file_picker() -> None:
    def open_upload() -> None:
        if (upload := memory.take_upload("upload")) is not None:
            state.open_file(state.Upload(upload.name, upload.getvalue()))

    upload, sample = st.columns([3, 1], vertical_alignment="center")
    upload.file_uploader(
        "Upload claims, one per row: CSV or other text, Excel, Parquet, JSON, SAS, SPSS or Stata",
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


def reread(source: state.Upload, **options: Any) -> None:
    state.open_source(replace(source, options=replace(source.options, **options)))


def unread_file(unread: state.Unread) -> None:
    """Why a file was not read, with the control that settles it."""
    name, question = plain(unread.source.name), unread.question
    if isinstance(unread.error, state.DoubtfulFileError):
        st.warning(f"**{name}** does not look like claims. {plain(unread.error)}")
        st.button("Open it anyway", on_click=state.open_source, args=(unread.source, True))
    elif question is None:
        st.error(f"**{name}** was not read. {plain(unread.error)}", icon=":material/error:")
        with st.expander("Read it another way"):
            content = unread.source.content
            sheets = sheet_names(content) if isinstance(content, bytes) else []
            reading_options(unread.source, sheets, "unread")
    else:
        ask(unread.source.name, question, partial(reread, unread.source))


def ask(name: str, question: AmbiguousFileError, answer: Callable[..., None]) -> None:
    """`answer` gets the chosen option as a keyword."""
    cause = plain(question.cause)
    st.warning(f"**{plain(name)}** needs one answer. {cause}.", icon=":material/help:")
    with st.container(horizontal=True):
        for choice, example in question.choices.items():
            st.button(
                f"{choice.capitalize()}, as in {example}",
                key=f"answer_{choice}",
                on_click=answer,
                kwargs={question.option: choice},
            )


def reading_options(source: state.Upload, sheets: list[str], prefix: str) -> None:
    def option(label: str, name: str, **more: Any) -> None:
        def apply(value: Any) -> None:
            # Another sheet has other columns.
            reset = (
                {"kinds": (), "missing": ()}
                if name in ("sheet", "encoding", "delimiter", "header_line")
                else {}
            )
            reread(source, **{name: value}, **reset)

        value = getattr(source.options, name)
        controls.mirror(
            controls.optional_select,
            label,
            f"{prefix}_{name}",
            value,
            apply,
            none="Automatic",
            width=200,
            **more,
        )

    def described(examples: dict[str, str]) -> dict[str, Any]:
        return {
            "options": list(examples),
            "format_func": lambda c: f"{c} ({examples[c]})",
        }

    with st.container(horizontal=True):
        # A saved analysis has only the table that was found.
        layout = {"disabled": not isinstance(source.content, bytes)}
        if sheets:
            option("Sheet", "sheet", options=sorted(sheets), **layout)
        else:
            option("Separator", "delimiter", options=list(DELIMITERS), **layout)
            option("Encoding", "encoding", options=ENCODINGS, **layout)
        option(
            "Header line",
            "header_line",
            options=range(51),
            format_func=lambda line: f"Line {line}" if line else "No header",
            **layout,
        )
        option("Decimal mark", "decimal", **described(DECIMALS))
        option("Date order", "date_order", **described(DATE_ORDERS))
    st.caption("The decimal mark and date order apply where a column's own values leave them open.")
