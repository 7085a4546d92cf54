"""What surrounds every page: the logo, the open file's name, and error messages."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from engine.analysis.analysis import Analysis
from engine.core.errors import InputError
from engine.core.wording import counted
from pages.shared import memory, method_controls, reloading, state, workspace
from pages.shared.charts import ASSETS, PLOTLY_ROUTE
from pages.shared.text import plain
from pages.shared.warm_up import compile_in_background

# The browser fetches the outlines once, where inline they would travel with every redraw.
ROUTES = [Mount("/maps", StaticFiles(directory=ASSETS / "maps")), PLOTLY_ROUTE]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    compile_in_background()
    sweeper = asyncio.create_task(memory.sweep_for_ever())
    yield
    sweeper.cancel()


def show(sections: dict[str, list[Any]]) -> None:
    icon = str(ASSETS / "icon.svg")
    st.set_page_config(page_icon=icon, layout="wide", initial_sidebar_state=210)
    page = st.navigation(sections, expanded=True)
    if st.session_state.get("page_title") != page.title:
        st.session_state["page_title"] = page.title
        state.forget_unread()
    st.set_page_config(page_title=f"{page.title} · Claimscope")
    st.html(ASSETS / "style.css")
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=icon)
    with st.container():
        workspace.follow_address()
    if (analysis := state.current()) is not None:
        reloading.offer()
        _sidebar(analysis)
    reloading.resume()
    st.title(page.title, anchor=False)
    # The slot is always there, so that a message does not rebuild the charts below it.
    with st.container():
        if refusal := state.take_refusal():
            st.error(plain(refusal), icon=":material/error:")
    try:
        page.run()
    except InputError as error:
        st.error(plain(error), icon=":material/error:")


def _sidebar(analysis: Analysis) -> None:
    claims, outcome = analysis.claims, analysis.outcome
    facts = [f"**{plain(claims.name)}**", counted(len(claims), "claim")]
    if outcome is not None and outcome.fraud_value is not None:
        wanted = "Fraud is" if analysis.n_classes == 2 else "Looking for"
        facts.append(f"{wanted} “{plain(outcome.fraud_value[:40])}”")
    st.sidebar.caption("  \n".join(facts))
    if claims.synthetic:
        st.sidebar.badge("Synthetic data", color="violet")
    method_controls.method_in_use(analysis)
    st.sidebar.button(
        "Undo",
        key="undo",
        on_click=state.undo,
        icon=":material/undo:",
        disabled=not state.history(),
        help="Takes back your latest change to the file, its roles or the settings.",
    )
    workspace.save_button(analysis)
