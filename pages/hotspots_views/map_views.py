"""What each view of the map draws. A view returns its layers and its legend."""

from collections.abc import Callable, Sequence

import pandas as pd
import pydeck as pdk
import streamlit as st

from engine.analysis.groups import amount_columns
from engine.core.wording import counted
from engine.geo.areas import MAX_CELLS
from engine.geo.counts import AreaCounts
from engine.geo.hotspots import Hotspots
from pages.hotspots_views.map_layers import (
    COOL,
    WARM,
    cells,
    dots,
    hotspot_circles,
    ramp_key,
    rgb,
    shades,
    swatch,
)
from pages.shared.charts import FRAUD, GENUINE, cluster_colour

Drawing = tuple[list[pdk.Layer], list[str]]
_SHARE = "Share of the area's claims"


def _drawn(table: pd.DataFrame) -> pd.DataFrame:
    """Only aggregates reach the browser, and only so many. Small ones are drawn last, on top."""
    return table.nlargest(MAX_CELLS, "claims")


def _rate_tips(table: pd.DataFrame) -> list[str]:
    return [
        f"{counted(row.claims, 'claim')}; {counted(row.frauds, 'case')} in "
        f"{row.investigated:,} investigated"
        + (f" ({row.rate:.0%}), p {row.p_value:.3f}" if row.investigated else "")
        for row in table.itertuples()
    ]


def _shaded(
    by_area: AreaCounts, table: pd.DataFrame, column: str, high: float, ramp: Sequence[str]
) -> pdk.Layer:
    table = table.assign(colour=shades(table[column], 0, high, ramp))
    return (
        cells(table)
        if by_area.areas.level == "cells"
        else dots(table, table["claims"], table["claims"].max())
    )


def fraud_rate(found: Hotspots) -> Drawing:
    by_area = found.by_area
    table, high = _drawn(by_area.table), by_area.top_of_rate_scale
    tips = [
        f"{tip}. In a hotspot: {inside:,} of them" if inside else tip
        for tip, inside in zip(
            _rate_tips(table), found.claims_in_hotspots[table.index], strict=True
        )
    ]
    layers = [_shaded(by_area, table.assign(tip=tips), "shrunk_rate", high, WARM)]
    keys = [ramp_key("Rate, shrunk toward the overall rate", "0%", f"{high:.0%}", WARM)]
    return layers, keys + (["Size: claims"] if by_area.areas.level != "cells" else [])


def hotspots(found: Hotspots) -> Drawing:
    layers, keys = fraud_rate(found)
    circles, table = found.circles, found.rest
    if len(circles):
        layers.append(hotspot_circles(circles.assign(tip=_rate_tips(circles))))
    if len(high := table[table["significant"]]):
        marked = high.assign(tip=_rate_tips(high), colour=[rgb(FRAUD)] * len(high))
        layers.append(dots(marked, pd.Series(1.3, high.index), 1, "significant", hollow=True))
    return layers, keys + (
        [swatch(FRAUD, "Hotspot, or area beyond chance", hollow=True)] if len(layers) > 1 else []
    )


def fraud_and_genuine(found: Hotspots) -> Drawing:
    amounts = {f"Mean {name}": name for name in amount_columns(found.by_area.facts)}
    measure = amounts.get(st.selectbox("Size by", [_SHARE, *amounts], key="size_by", width=320))
    table = _drawn(found.by_area.by_outcome(measure))
    shown = "{:.0%}".format if measure is None else "{:,.0f}".format
    table["tip"] = [
        f"Fraud {shown(row.fraud)}, genuine {shown(row.genuine)}".replace("nan%", "none").replace(
            "nan", "none"
        )
        for row in table.itertuples()
    ]
    largest = table[["fraud", "genuine"]].max(axis=None)
    layers = [
        dots(
            table.assign(colour=[rgb(colour)] * len(table)),
            table[name],
            largest,
            name,
            name == "genuine",
        )
        for name, colour in (("genuine", GENUINE), ("fraud", FRAUD))
    ]
    return layers, [
        swatch(FRAUD, "Fraud"),
        swatch(GENUINE, "Genuine", True),
        f"Largest circle: {shown(largest)}",
    ]


def flagged(found: Hotspots) -> Drawing:
    table = _drawn(found.by_area.flagged)
    table["colour"] = [rgb(cluster_colour(cluster - 1)) for cluster in table["main_cluster"]]
    table["tip"] = [
        f"{row.flagged:,} of {counted(row.claims, 'claim')} flagged, most in cluster "
        f"{row.main_cluster}"
        for row in table.itertuples()
    ]
    keys = [
        swatch(cluster_colour(c - 1), f"Cluster {c}")
        for c in sorted(set(table["main_cluster"]) - {0})
    ]
    largest = table["flagged"].max()
    size_key = (
        f"Largest circle: {counted(largest, 'flagged claim')}"
        if largest
        else "No claim here is flagged"
    )
    return [dots(table, table["flagged"], largest)], [*keys, size_key]


def _totals(column: str, title: str) -> Callable[[Hotspots], Drawing]:
    def view(found: Hotspots) -> Drawing:
        table = _drawn(found.by_area.table)
        table["tip"] = [f"{title}: {value:,.0f}" for value in table[column]]
        high = max(table[column].max(), 1)
        return [_shaded(found.by_area, table, column, high, COOL)], [
            ramp_key(title, "0", f"{high:,.0f}", COOL)
        ]

    return view


def views_for(by_area: AreaCounts) -> dict[str, Callable[[Hotspots], Drawing]]:
    if by_area.is_fraud is not None:
        return {
            "Hotspots": hotspots,
            "Fraud rate": fraud_rate,
            "Fraud and genuine": fraud_and_genuine,
            "Flagged clusters": flagged,
        }
    amounts = {"Amounts": _totals("amount", "Amount")} if "amount" in by_area.table else {}
    return {"Claims": _totals("claims", "Claims"), **amounts, "Unusual claims": flagged}
