"""The map: its offline base, and the layers that show areas on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pydeck as pdk
import streamlit as st
from pydeck.types import String

from engine.geo.counts import AreaCounts
from pages.shared.charts import FRAUD

# The outlines are served by this app: see `frame.ROUTES`.
_COUNTRIES, _STATES = "/maps/countries.json", "/maps/states.json"
_LARGEST_DOT_PIXELS = 22
WARM = ("#F6E8C3", "#F2B85A", FRAUD, "#7A2500")
COOL = ("#DCEBF4", "#8CC2DF", "#2A8FBD", "#0B3F5C")


def rgb(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def shades(values: pd.Series, low: float, high: float, ramp: Sequence[str]) -> list[list[int]]:
    stops, colours = np.linspace(low, high, len(ramp)), np.array([rgb(colour) for colour in ramp])
    channels = [np.interp(values.fillna(low), stops, channel) for channel in colours.T]
    shaded: list[list[int]] = np.array(channels, int).T.tolist()
    return shaded


def _layer(kind: str, name: str, rows: pd.DataFrame, **options: Any) -> pdk.Layer:
    """A layer whose rows can be picked. It gets only what it draws: one NaN can blank a map.

    So can a layer that takes the name of another kind of layer.
    """
    wanted = ["code", "latitude", "longitude", "area", "tip", "colour", "radius"]
    data = rows.filter(wanted).assign(number=rows.index).to_dict("records")
    return pdk.Layer(kind, data, id=name, pickable=True, auto_highlight=True, **options)


def cells(rows: pd.DataFrame) -> pdk.Layer:
    return _layer(
        "H3HexagonLayer",
        "cells",
        rows,
        get_hexagon="code",
        get_fill_color="colour",
        extruded=False,
        opacity=0.85,
        stroked=True,
        get_line_color=[110, 110, 110, 110],
        line_width_min_pixels=0.5,
    )


def dots(
    rows: pd.DataFrame, sizes: pd.Series, largest: float, name: str = "dots", hollow: bool = False
) -> pdk.Layer:
    """Circles whose area is in proportion to `sizes`."""
    rows = rows.assign(radius=_LARGEST_DOT_PIXELS * np.sqrt(sizes.clip(lower=0) / (largest or 1)))[
        sizes > 0
    ]
    return _layer(
        "ScatterplotLayer",
        name,
        rows,
        get_position=["longitude", "latitude"],
        get_radius="radius",
        radius_units=String("pixels"),
        radius_min_pixels=2,
        get_fill_color=[0, 0, 0, 1] if hollow else "colour",
        get_line_color="colour" if hollow else [90, 90, 90, 160],
        stroked=True,
        line_width_min_pixels=2.5 if hollow else 0.7,
        opacity=0.7,
    )


def hotspot_circles(rows: pd.DataFrame) -> pdk.Layer:
    """Hotspots at their true radius, but never too small to see or click."""
    return _layer(
        "ScatterplotLayer",
        "hotspots",
        rows.assign(radius=1000 * rows["radius_km"]),
        get_position=["longitude", "latitude"],
        get_radius="radius",
        radius_min_pixels=17,
        get_fill_color=[*rgb(FRAUD), 30],
        get_line_color=rgb(FRAUD),
        stroked=True,
        line_width_min_pixels=3,
    )


def deck(layers: list[pdk.Layer], by_area: AreaCounts, street_style: str | None) -> pdk.Deck:
    viewport = by_area.viewport
    view = pdk.ViewState(viewport.longitude, viewport.latitude, viewport.zoom)
    tooltip = {"html": "<b>{area}</b><br>{tip}"}
    is_dark = st.context.theme.type == "dark"
    if street_style:
        return pdk.Deck(
            layers,
            initial_view_state=view,
            tooltip=tooltip,
            map_provider="maplibre",
            map_style=street_style,
        )
    land, border, ink = (
        ("#222C38", "#4A5868", "#C5CFDA") if is_dark else ("#EEF1F4", "#B4BEC9", "#44515F")
    )
    outline = {"get_line_color": rgb(border), "stroked": True, "line_width_min_pixels": 1}
    base = [
        pdk.Layer("GeoJsonLayer", _COUNTRIES, id="countries", get_fill_color=rgb(land), **outline),
        pdk.Layer("GeoJsonLayer", _STATES, id="states", filled=False, **outline),
    ]
    cities = by_area.city_labels.to_dict("records")
    base.append(
        pdk.Layer(
            "ScatterplotLayer",
            cities,
            id="city-dots",
            get_position=["longitude", "latitude"],
            radius_min_pixels=1.5,
            get_fill_color=rgb(ink),
        )
    )
    names = pdk.Layer(
        "TextLayer",
        cities,
        id="cities",
        get_position=["longitude", "latitude"],
        get_text="name",
        get_size=11.5,
        get_color=rgb(ink),
        get_pixel_offset=[0, -11],
        character_set=String("auto"),
        font_family=String("Arial"),
    )
    # Any `map_style`, even None, makes the browser fetch a basemap.
    return pdk.Deck(
        [*base, *layers, names], initial_view_state=view, tooltip=tooltip, map_provider=None
    )


def legend(*entries: str) -> None:
    """Entries come from `ramp_key` and `swatch`, which are never given a file's text."""
    st.html(
        f'<div class="map-legend">{"".join(f"<span>{entry}</span>" for entry in entries)}</div>'
    )


def ramp_key(title: str, low: str, high: str, ramp: Sequence[str]) -> str:
    gradient = f"linear-gradient(to right, {', '.join(ramp)})"
    return f'{title}: {low} <i class="ramp" style="background: {gradient}"></i> {high}'


def swatch(colour: str, title: str, hollow: bool = False) -> str:
    fill = "none" if hollow else colour
    return f'<i style="border-color: {colour}; background: {fill}"></i> {title}'
