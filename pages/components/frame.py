"""What surrounds every page: the logo, the open file's name, and error messages."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from engine.errors import InputError
from engine.warm_up import compile_in_background
from pages.components import memory, method_controls, state, workspace
from pages.components.text import plain

ASSETS = Path(__file__).parents[2] / "assets"
# The browser fetches the outlines once, where inline they would travel with every redraw.
ROUTES = [Mount("/maps", StaticFiles(directory=ASSETS / "maps"))]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    compile_in_background()
    sweeper = asyncio.create_task(memory.sweep_for_ever())
    yield
    sweeper.cancel()


def show(sections: dict[str, list[Any]]) -> None:
    st.session_state["run"] = st.session_state.get("run", 0) + 1
    icon = str(ASSETS / "icon.svg")
    st.set_page_config(page_icon=icon, layout="wide", initial_sidebar_state=210)
    page = st.navigation(sections, expanded=True)
    if st.session_state.get("page_title") != page.title:
        # On another page, a widget with the same key is a new one; see `controls.mirror`.
        st.session_state.update(page_title=page.title, drawn_in={})
    st.set_page_config(page_title=f"{page.title} · Claimscope")
    st.html(ASSETS / "style.css")
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=icon)
    with st.container():
        workspace.follow_address()
    if (analysis := state.current()) is not None:
        memory.note(analysis)
        st.sidebar.caption(f"**{plain(analysis.claims.name)}**  \n{len(analysis.claims):,} claims")
        if analysis.claims.synthetic:
            st.sidebar.badge("Synthetic data", color="violet")
        method_controls.method_in_use(analysis)
        workspace.save_button(analysis)
    st.title(page.title, anchor=False)
    # The slot is always there, so that a message does not rebuild the charts below it.
    with st.container():
        if refusal := state.take_refusal():
            st.error(plain(refusal), icon=":material/error:")
    try:
        page.run()
    except InputError as error:
        st.error(plain(error), icon=":material/error:")
