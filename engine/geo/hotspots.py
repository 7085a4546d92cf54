"""What the scan and the tests by area found, as a sentence, a table and GeoJSON."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.progress import Step
from engine.geo import gazetteer
from engine.geo.areas import cell_outlines
from engine.geo.counts import AreaCounts
from engine.geo.rates import count_by_area
from engine.geo.scan import SIGNIFICANCE, Circles, scan
from engine.geo.sphere import mean_positions, to_space

_RATE_COLUMNS = ["frauds", "rate", "p_value", "significant"]
_SINGULAR = {"cells": "cell", "states": "state", "countries": "country"}


@dataclass(frozen=True, eq=False)
class Hotspots:
    by_area: AreaCounts
    scanned: Circles | None

    @cached_property
    def of_claims(self) -> Array:
        """Each claim's significant circle, or -1."""
        if self.scanned is None:
            return np.full(len(self.by_area.of_claims), -1)
        n_significant = (self.scanned.table["p_value"] <= SIGNIFICANCE).sum()
        return np.where(self.scanned.of_claims < n_significant, self.scanned.of_claims, -1)

    @cached_property
    def circles(self) -> pd.DataFrame:
        """The significant circles, best first."""
        if self.scanned is None or not (self.of_claims >= 0).any():
            return self.by_area.table.iloc[:0].assign(radius_km=0.0)
        found = self.scanned.table
        places = found[["latitude", "longitude", "radius_km"]].round(5).assign(code="")
        placement, rows = self.by_area.placement, self.scanned.of_claims >= 0
        points = to_space(placement.latitudes[rows], placement.longitudes[rows])
        # Named after where its claims are, which need not be the circle's centre.
        middles = mean_positions(points, self.scanned.of_claims[rows])
        places.insert(0, "area", gazetteer.describe_positions(*middles))
        table = self.by_area.tabulate(places, self.of_claims)
        return table.assign(p_value=found["p_value"], significant=True, shrunk_rate=np.nan)

    @cached_property
    def rest(self) -> pd.DataFrame:
        """The areas, without the claims that are in a hotspot."""
        outside = np.where(self.of_claims < 0, self.by_area.of_claims, -1)
        return self.by_area.tabulate(self.by_area.areas.table, outside)

    @cached_property
    def claims_in_hotspots(self) -> pd.Series:
        """By area: how many of its claims are counted in a hotspot."""
        inside = count_by_area(
            self.by_area.of_claims, len(self.by_area.areas.table), self.of_claims >= 0
        )
        return pd.Series(inside, self.by_area.areas.table.index)

    @property
    def sentence(self) -> str:
        by_area = self.by_area
        if by_area.is_fraud is None or by_area.facts.outcome is None:
            return (
                "With no label, this shows where claims gather; nothing says that they are fraud."
            )
        noun, table = by_area.facts.outcome.noun, by_area.table
        if not 0 < by_area.base_rate < 1:
            return f"There is nothing to test: on the map, all or none of the claims are {noun}."
        units = _SINGULAR[by_area.areas.level]
        n_areas, n_circles = int(table["significant"].sum()), len(self.circles)
        found = f"{n_areas or 'none'} of {len(table):,}"
        tested = f"Testing each {units} finds {found} above the overall rate"
        tested += "." if n_areas else f" (smallest adjusted p {table['p_value'].min():.2f})."
        if n_circles:
            rate = self.circles["frauds"].sum() / self.circles["investigated"].sum()
            return (
                f"{n_circles} hotspot{'s stand' if n_circles > 1 else ' stands'} out from chance: "
                f"{rate:.0%} of the investigated claims there were {noun}, against "
                f"{by_area.base_rate:.0%} overall. {tested}"
            )
        best = (
            ""
            if n_areas or self.scanned is None or self.scanned.table.empty
            else f" The place that comes closest has p {self.scanned.table['p_value'][0]:.2f}."
        )
        return ("" if n_areas else "No hotspot stands out from chance. ") + tested + best

    @cached_property
    def report(self) -> pd.DataFrame:
        """Every counted claim in one row: a hotspot's circle, or else its area. Strongest first."""
        by_area = self.by_area
        if by_area.is_fraud is None:
            table = _with_unusual(by_area).assign(
                frauds=np.nan, rate=np.nan, p_value=np.nan, significant=False
            )
            return _ordered(
                table.sort_values("claims", ascending=False, kind="stable").assign(
                    kind=by_area.areas.level
                )
            )
        rest = self.rest.sort_values(["p_value", "shrunk_rate"], ascending=[True, False]).assign(
            kind=by_area.areas.level, more_in_hotspots=self.claims_in_hotspots
        )
        return _ordered(pd.concat([self.circles.assign(kind="circle", more_in_hotspots=0), rest]))


def _with_unusual(by_area: AreaCounts) -> pd.DataFrame:
    try:
        return by_area.flagged.rename(columns={"flagged": "unusual"}).drop(columns="main_cluster")
    except InputError:  # too little in the file to cluster; the counts still stand
        return by_area.table


def _ordered(table: pd.DataFrame) -> pd.DataFrame:
    first = ["latitude", "longitude", "claims", *_RATE_COLUMNS, "area", "kind"]
    table = table.replace({"kind": _SINGULAR})
    return table[[*first, *table.columns.drop(first)]].reset_index(drop=True)


def scan_for_hotspots(by_area: AreaCounts, radius_km: float, seed: int) -> Iterator[Step[Hotspots]]:
    """Scan for circles, where claims have a label and a position finer than their state."""
    if by_area.is_fraud is None or by_area.areas.level != "cells":
        yield Step(1.0, Hotspots(by_area, None))
        return
    placement, rows = by_area.placement, np.flatnonzero(by_area.of_claims >= 0)
    for step in scan(
        placement.latitudes[rows],
        placement.longitudes[rows],
        by_area.is_fraud[rows],
        radius_km,
        seed,
    ):
        if step.result is None:
            yield Step(step.done)
        else:
            of_claims = np.full(len(by_area.of_claims), -1)
            of_claims[rows] = step.result.of_claims
            yield Step(1.0, Hotspots(by_area, Circles(step.result.table, of_claims)))


def to_geojson(report: pd.DataFrame) -> bytes:
    """Cells are polygons; circles, states and countries are points."""
    features = []
    for row in json.loads(report.to_json(orient="records")):
        geometry = {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]}
        if row["kind"] == "cell":
            parts = [[outline] for outline in cell_outlines(row["code"])]
            geometry = {"type": "MultiPolygon", "coordinates": parts}
            if len(parts) == 1:
                geometry = {"type": "Polygon", "coordinates": parts[0]}
        features.append({"type": "Feature", "geometry": geometry, "properties": row})
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()
