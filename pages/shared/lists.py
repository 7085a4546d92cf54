"""Long lists: a page at a time on the screen, and whole in a download."""

from collections.abc import Callable, Iterable

import streamlit as st

from engine.core.arrays import Array
from engine.core.wording import counted
from engine.export.claim_tables import export_claims
from engine.export.tables import Export
from engine.reading.claims import Claims
from pages.shared import controls

ROWS_PER_PAGE = 1_000


def page_of(n_rows: int, key: str) -> slice:
    """The rows to show, with a control to turn the page if there are several."""
    page, n_pages = 1, -(-n_rows // ROWS_PER_PAGE)
    if n_pages > 1:
        with st.container(horizontal=True, vertical_alignment="center"):
            page = st.pagination(n_pages, key=f"page_{key}_{n_pages}")
            last = min(n_rows, page * ROWS_PER_PAGE)
            st.caption(f"{(page - 1) * ROWS_PER_PAGE + 1:,} to {last:,} of {n_rows:,}")
    return slice((page - 1) * ROWS_PER_PAGE, page * ROWS_PER_PAGE)


def download(file: Claims, n_claims: int, subject: str, build: Callable[[], Export]) -> None:
    label = f"Download this list ({counted(n_claims, 'claim')})"
    controls.download(label, file, subject, build, key=f"download_{subject}")


def claims(file: Claims, rows: Array, subject: str, first: Iterable[str | None] = ()) -> None:
    """Some claims as the file has them, with the `first` columns in front."""
    table = file.cells(rows[page_of(len(rows), subject)])
    order = list(dict.fromkeys([*filter(None, first), *table.columns]))
    st.dataframe(table[order], hide_index=True, height=min(35 * len(table) + 38, 318))
    download(file, len(rows), subject, lambda: export_claims(file, file.cells(rows)))
