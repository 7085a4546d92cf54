"""An analysis's claims, placed and counted by area under the map's filters."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import CLUSTERS, ROLES
from engine.analysis.memo import stage
from engine.core.arrays import Array
from engine.core.errors import InputError
from engine.core.progress import Step
from engine.geo.areas import Areas, find_areas
from engine.geo.counts import AreaCounts
from engine.geo.hotspots import Hotspots, scan_for_hotspots
from engine.geo.placing import Placement, place_claims

MAP = (*CLUSTERS, "flag_rule", "map_settings")


@stage(*ROLES)
def placement_of(analysis: Analysis) -> Placement:
    return place_claims(analysis.claims, analysis.roles)


@stage(*ROLES, "map_settings.level", "map_settings.resolution")
def areas_of(analysis: Analysis) -> Areas:
    settings = analysis.map_settings
    return find_areas(placement_of(analysis), settings.level, settings.resolution)


def _flagged_clusters(analysis: Analysis) -> Array:
    return np.where(analysis.flags.claims, analysis.clusters + 1, 0)


@stage(*ROLES)
def _evidence(analysis: Analysis) -> Array:
    """Labels, with one that is repeated on several rows in a region counted once."""
    is_fraud, placement, verdicts = (
        analysis.facts.is_fraud,
        placement_of(analysis),
        analysis.facts.groups.verdicts,
    )
    if verdicts.max() + 1 == len(verdicts):
        return is_fraud
    parts = (
        verdicts,
        is_fraud,
        placement.latitudes.round(),
        placement.longitudes.round(),
    )
    return np.where(pd.DataFrame(dict(enumerate(parts))).duplicated(), -1, is_fraud)


@stage(*MAP)
def area_counts(analysis: Analysis) -> AreaCounts:
    settings, areas = analysis.map_settings, areas_of(analysis)
    chosen = areas.of_claims >= 0
    if settings.dates is not None and analysis.roles.date is not None:
        chosen &= (
            analysis.claims[analysis.roles.date]
            .values.dt.normalize()
            .between(*settings.dates)
            .to_numpy()
        )
    if clusters := analysis.mapped_clusters:
        chosen &= np.isin(analysis.clusters + 1, clusters)
    if not chosen.any():
        raise InputError("No placed claim passes the filters: widen the dates or the clusters.")
    is_fraud = None
    if analysis.outcome is not None:
        # Clusters were built from the training labels, so within them only held-out labels count.
        counted = chosen & analysis.held_out if clusters else chosen
        is_fraud = np.where(counted, _evidence(analysis), -1)
    return AreaCounts(
        analysis.facts,
        placement_of(analysis),
        areas,
        of_claims=np.where(chosen, areas.of_claims, -1),
        is_fraud=is_fraud,
        is_within_clusters=bool(clusters),
        flagged_clusters=partial(_flagged_clusters, analysis),
    )


def find_hotspots(analysis: Analysis) -> Iterator[Step[Hotspots]]:
    radius_km = analysis.map_settings.largest_radius_km
    return scan_for_hotspots(area_counts(analysis), radius_km, analysis.seed)
