"""The Hotspots page's map, with its filters, its list of areas and its downloads."""

import datetime
import os
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from engine.analysis.analysis import Analysis
from engine.analysis.maps import MAP, area_counts, areas_of, find_hotspots, placement_of
from engine.core.errors import InputError
from engine.core.wording import counted
from engine.export.tables import Export
from engine.geo.areas import MAX_CELLS, RESOLUTIONS, cell_width_km, possible_levels
from engine.geo.hotspots import Hotspots, to_geojson
from pages.hotspots_views import map_layers, map_views
from pages.shared import controls, jobs, lists, state
from pages.shared.text import plain


def show(analysis: Analysis) -> None:
    try:
        with st.spinner("Placing the claims"):
            levels = possible_levels(placement_of(analysis))
    except InputError as error:
        st.info(plain(error), icon=":material/location_off:")
        st.page_link(
            "pages/claims.py",
            label="Name them under Location on the Claims page",
            icon=":material/arrow_forward:",
        )
        return
    verdict = st.container()
    bar = st.container(horizontal=True, vertical_alignment="center")
    choice = bar.container(width="content")
    with bar.popover("Filters", icon=":material/filter_list:"):
        _filters(analysis)
    with bar.popover("Map", icon=":material/map:"):
        _map_settings(analysis, levels)
    by_area = area_counts(analysis)
    job = jobs.ensure("hotspots", analysis, MAP, partial(find_hotspots, analysis))
    is_done = not job.running and job.latest.result is not None
    found = job.latest.result if is_done and job.latest.result else Hotspots(by_area, None)
    with verdict:
        jobs.watch(job, "Comparing with shuffled labels", _show_sentence, partial=False)
    views = map_views.views_for(by_area)
    name = choice.segmented_control(
        "View",
        list(views),
        default=next(iter(views)),
        required=True,
        key=f"view_{len(views)}",
        label_visibility="collapsed",
    )
    layers, keys = views[str(name)](found)
    # The key changes with the areas, because a picked number means nothing among other ones.
    identity = hash(analysis.key(MAP))
    picked = st.pydeck_chart(
        map_layers.deck(layers, by_area, _street_style()),
        height=480,
        on_select="rerun",
        key=f"map_{identity}",
        alt="Claims by area",
    )
    map_layers.legend(*keys)
    too_many = (
        f" The {MAX_CELLS:,} busiest areas are drawn." if len(by_area.table) > MAX_CELLS else ""
    )
    st.caption(
        plain(by_area.coverage) + too_many + " Click an area or a hotspot to list its claims."
    )
    st.caption("Places and ZIP code positions: GeoNames, CC BY 4.0.")
    for layer in layers:
        # A pick outlives its layer when the view changes.
        for row in picked.selection.objects.get(layer.id, [])[:1]:
            _claims_in(found, layer.id == "hotspots", row["number"])
    if is_done:
        _areas(found)


def _show_sentence(found: Hotspots) -> None:
    st.markdown(plain(found.sentence))


def _claims_in(found: Hotspots, is_hotspot: bool, number: int) -> None:
    by_area, kind = found.by_area, "hotspot" if is_hotspot else "area"
    row = (found.circles if is_hotspot else by_area.table).loc[number]
    st.markdown(f"**{counted(row['claims'], 'claim')} in this {kind}: {plain(row['area'])}**")
    rows = by_area.rows_of(found.of_claims if is_hotspot else by_area.of_claims, number)
    lists.claims(by_area.facts.claims, rows, kind)


def _areas(found: Hotspots) -> None:
    report, config = found.report, st.column_config
    columns = {
        "area": config.TextColumn("Area"),
        "kind": config.TextColumn("Kind"),
        "claims": config.NumberColumn("Claims", format="%,d"),
        "more_in_hotspots": config.NumberColumn("More in hotspots", format="%,d"),
        "investigated": config.NumberColumn("Investigated", format="%,d"),
        "frauds": config.NumberColumn("Cases", format="%,d"),
        "rate": config.NumberColumn("Rate", format="percent"),
        "rate_low": config.NumberColumn("From", format="percent", help="The rate's 95% interval."),
        "rate_high": config.NumberColumn("To", format="percent"),
        "p_value": config.NumberColumn(
            "p",
            format="%.3f",
            help="The chance of so high a rate by luck, allowing for all the places tried.",
        ),
        "unusual": config.NumberColumn("Unusual", format="%,d"),
        "amount": config.NumberColumn("Amount", format="%,.0f"),
    }
    shown: pd.DataFrame = report.filter(list(columns)).dropna(axis=1, how="all")
    shown = shown.replace({"kind": {"circle": "hotspot"}})
    claims = found.by_area.facts.claims
    with st.container(horizontal=True):
        controls.download("Download CSV", claims, "areas", partial(Export, report))
        controls.download(
            "Download GeoJSON", claims, "areas", partial(to_geojson, report), "geojson"
        )
    if len(found.circles):
        st.caption(
            "Each claim is in one row. A cell's row leaves out its claims that are in a hotspot, "
            "which the map counts: add “More in hotspots” to get the map's figure."
        )
    else:
        shown = shown.drop(columns="more_in_hotspots", errors="ignore")
    shown = shown[lists.page_of(len(shown), "areas")]
    st.dataframe(shown, hide_index=True, column_config=columns, placeholder="")


def _mapped(**changes: Any) -> None:
    state.change(lambda a: a.changed(map_settings=replace(a.map_settings, **changes)))


def _filters(analysis: Analysis) -> None:
    settings, date = analysis.map_settings, analysis.roles.date
    bounds = None if date is None else analysis.claims[date].bounds
    if bounds is not None and (whole := tuple(str(end)[:10] for end in bounds))[0] < whole[1]:
        first, last = map(datetime.date.fromisoformat, whole)

        def set_dates(ends: tuple[datetime.date, ...]) -> None:
            _mapped(dates=None if tuple(ends) == (first, last) else tuple(map(str, ends)))

        chosen = tuple(map(datetime.date.fromisoformat, settings.dates or whole))
        controls.mirror(
            st.slider,
            "Dates",
            "map_dates",
            chosen,
            set_dates,
            min_value=first,
            max_value=last,
            width=360,
        )
    controls.setting(
        st.multiselect,
        "Clusters",
        "map_clusters",
        analysis.mapped_clusters,
        Analysis.with_mapped_clusters,
        options=range(1, analysis.cluster_count + 1),
        placeholder="All",
        width=360,
    )


def _map_settings(analysis: Analysis, levels: list[str]) -> None:
    areas = areas_of(analysis)
    controls.mirror(
        st.segmented_control,
        "Count claims in",
        "map_level",
        areas.level,
        lambda level: _mapped(level=level),
        options=levels,
        required=True,
        format_func=str.capitalize,
    )
    if areas.level == "cells":
        controls.mirror(
            st.select_slider,
            "Cell width",
            "map_resolution",
            areas.resolution,
            lambda resolution: _mapped(resolution=resolution),
            options=RESOLUTIONS[::-1],
            format_func=lambda resolution: f"{cell_width_km(resolution):.3g} km",
        )
    if areas.level == "cells" and analysis.outcome is not None:
        controls.mirror(
            st.select_slider,
            "Largest hotspot radius",
            "map_radius",
            analysis.map_settings.largest_radius_km,
            lambda km: _mapped(largest_radius_km=km),
            options=(1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0),
            format_func="{:g} km".format,
        )
    st.text_input(
        "Street map's style address",
        os.environ.get("CLAIMSCOPE_MAP_STYLE", ""),
        placeholder="https://…/style.json",
        help="A MapLibre style from a map service that you are licensed to use.",
        width=360,
        **controls.kept("street_style"),
    )
    is_given = _is_address(st.session_state["street_style"])
    st.toggle("Street map", disabled=not is_given, **controls.kept("streets"))
    st.caption(
        "That service sees your IP address and the places you look at. It gets no claims.",
        width=360,
    )


def _is_address(text: str) -> bool:
    return text.strip().startswith(("https://", "http://"))


def _street_style() -> str | None:
    address: str = st.session_state["street_style"]
    return address.strip() if st.session_state["streets"] and _is_address(address) else None
