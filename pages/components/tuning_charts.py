"""The Tune page's figures."""

import numpy as np
import pandas as pd

from engine.evaluation.curves import KMEANS_LINE
from engine.evaluation.grid import Heatmap
from engine.evaluation.metrics import Metric
from engine.evaluation.projection import Picture
from engine.features.space import Weighting
from engine.kernels.tiles import Array
from pages.components.charts import (
    FRAUD,
    GENUINE,
    MUTED,
    SEQUENTIAL,
    Figure,
    cluster_colour,
    figure,
)
from pages.components.text import chart_label

_HEIGHT = 390
_MOST_LABELLED_COLUMNS = 14


def _number_format(metric: Metric) -> str:
    return ".1%" if metric.percent else ".3f"


def heatmap(grid: Heatmap, metric: Metric, selected: Weighting, reverse: bool) -> Figure:
    columns = np.arange(len(grid.partitions))
    short = ".0%" if metric.percent else ".2f"
    cells = {
        "type": "heatmap",
        "x": columns,
        "y": grid.betas,
        "z": grid.values,
        "zmin": grid.colour_range[0],
        "zmax": grid.colour_range[1],
        "colorscale": SEQUENTIAL,
        "reversescale": reverse,
        "colorbar": {"thickness": 10, "tickformat": short, "outlinewidth": 0, "xpad": 4},
        "xgap": 1,
        "ygap": 1,
        "hoverinfo": "skip",
    }
    # A heatmap reports no clicks, so a point sits on each cell. It carries the cell's text too.
    values = grid.values.ravel()
    targets = {
        "type": "scatter",
        "x": np.tile(columns, len(grid.betas)),
        "y": np.repeat(grid.betas, len(columns)),
        "customdata": [[beta, partition] for beta in grid.betas for partition in grid.partitions],
        "hovertext": [f"{value:{_number_format(metric)}}" for value in values],
        "hovertemplate": "β %{y}, partition %{customdata[1]}: %{hovertext}<extra></extra>",
        "mode": "markers",
        "marker": {"opacity": 0},
        "selected": {"marker": {"opacity": 0}},
        "unselected": {"marker": {"opacity": 0}},
    }
    if len(columns) <= _MOST_LABELLED_COLUMNS:
        cells |= {"texttemplate": f"%{{z:{short}}}", "textfont": {"size": 10}}
    x = float(np.interp(selected.partition, grid.partitions, columns))
    box = {
        "type": "rect",
        "x0": x - 0.5,
        "x1": x + 0.5,
        "y0": selected.beta - 0.05,
        "y1": selected.beta + 0.05,
    }
    marks = [
        box | {"line": {"color": colour, "width": width}}
        for colour, width in (("white", 5), (FRAUD, 3))
    ]
    axis = {"showgrid": False, "zeroline": False, "fixedrange": True}
    return figure(
        [cells, targets],
        _HEIGHT,
        shapes=[] if selected.learned else marks,
        xaxis=axis
        | {
            "title": {"text": "Partition"},
            "tickvals": columns,
            "ticktext": grid.partitions,
            "range": [-0.6, len(columns) - 0.4],
        },
        yaxis=axis
        | {"title": {"text": "β"}, "tickvals": grid.betas, "range": [grid.betas[0] - 0.06, 1.06]},
        hovermode="closest",
        hoverdistance=-1,
    )


def cluster_picture(picture: Picture, noun: str | None) -> Figure:
    def points(
        chosen: Array, name: str, symbol: str, size: int, opacity: float
    ) -> dict[str, object]:
        clusters = picture.clusters[chosen]
        count = int(picture.clusters.max()) + 2
        return {
            "type": "scattergl",
            "name": name,
            "mode": "markers",
            "x": picture.points[chosen, 0],
            "y": picture.points[chosen, 1],
            "customdata": clusters + 1,
            "hovertemplate": f"Cluster %{{customdata}}, {name}<extra></extra>",
            "marker": {
                "color": clusters,
                "colorscale": [[c / (count - 1), cluster_colour(c)] for c in range(count)],
                "cmin": 0,
                "cmax": count - 1,
                "symbol": symbol,
                "size": size,
                "opacity": opacity,
            },
        }

    traces = [points(~picture.is_fraud, "claim", "circle", 6, 0.5)]
    if noun is not None:
        traces.append(points(picture.is_fraud, "known case", "x", 9, 0.95))
    numbers = [
        {"x": x, "y": y, "text": str(cluster + 1), "showarrow": False, "borderpad": 1}
        | {"font": {"color": "#1B2733", "size": 11}, "bgcolor": "rgba(255,255,255,0.85)"}
        | {"bordercolor": cluster_colour(cluster)}
        for cluster, (x, y) in picture.middles().items()
    ]
    return figure(
        traces, _HEIGHT, xaxis={"visible": False}, yaxis={"visible": False}, annotations=numbers
    )


def confusion_matrix(matrix: Array, classes: tuple[str, ...]) -> Figure:
    places = list(range(len(classes)))
    axis = {"tickvals": places, "ticktext": [chart_label(name) for name in classes]}
    cells = {
        "type": "heatmap",
        "z": matrix,
        "texttemplate": "%{z:,}",
        "textfont": {"size": 16 if len(classes) < 6 else 10},
        "colorscale": [[0, "#E3EEF5"], [1, GENUINE]],
        "zmin": 0,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    axis |= {"showgrid": False, "zeroline": False}
    return figure(
        [cells],
        340,
        xaxis=axis | {"title": {"text": "Actual"}},
        yaxis=axis | {"title": {"text": "Predicted"}, "autorange": "reversed"},
    )


def curves_against_k(curves: pd.DataFrame, metric_name: str, metric: Metric) -> Figure:
    traces = []
    for position, (name, line) in enumerate(curves.groupby("line", sort=False)):
        style = {"color": cluster_colour(position), "width": 2}
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": name,
                "x": line["k"],
                "y": line[metric_name],
                "line": {"color": MUTED, "width": 4, "dash": "dot"}
                if name == KMEANS_LINE
                else style,
            }
        )
    return figure(
        traces,
        _HEIGHT,
        showlegend=True,
        hovermode="x unified",
        xaxis={
            "title": {"text": "k, the number of clusters"},
            "type": "log",
            "tickvals": curves["k"].unique(),
        },
        yaxis={"title": {"text": metric.title}, "tickformat": _number_format(metric)},
    )
