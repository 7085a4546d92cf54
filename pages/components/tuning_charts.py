"""The Tune page's figures."""

from typing import Any

import numpy as np
import pandas as pd

from engine.evaluation.curves import KMEANS_LINE
from engine.evaluation.grid import Heatmap
from engine.evaluation.metrics import Metric
from engine.evaluation.projection import Picture
from engine.features.space import Weighting
from engine.kernels.tiles import Array
from pages.components.charts import FRAUD, MUTED, VIRIDIS, Figure, axis, cluster_colour, figure

_HEIGHT = 400
_MOST_LABELLED_COLUMNS = 14
_NO_RULES = {"axisLine": {"show": False}, "axisTick": {"show": False}, "splitLine": {"show": False}}
_INK = "#1B2733"


def heatmap(grid: Heatmap, metric: Metric, selected: Weighting, reverse: bool) -> Figure:
    def cell(row: int, column: int, value: float) -> list[object]:
        if np.isnan(value):
            return [column, row, "-"]
        text = f"{value:.0%}" if metric.percent else f"{value:.2f}"
        tip = f"β {grid.betas[row]:g}, partition {grid.partitions[column]}: {metric.show(value)}"
        return [column, row, round(value, 4), text, tip]

    n_rows, n_columns = grid.values.shape
    cells = {
        "type": "heatmap",
        "data": [cell(row, column, value) for (row, column), value in np.ndenumerate(grid.values)],
        "label": {
            "show": n_columns <= _MOST_LABELLED_COLUMNS,
            "formatter": "{@[3]}",
            "fontSize": 11,
        },
        "selectedMode": "single",
        "select": {"itemStyle": {"borderWidth": 0}},
        "progressive": 0,
    }
    # The sliders stop between cells too, so the marker has continuous axes of its own.
    x = float(np.interp(selected.partition, grid.partitions, range(n_columns)))
    y = float(np.interp(selected.beta, grid.betas, range(n_rows)))
    outline = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1], [x, y]]
    marker = {"type": "line", "xAxisIndex": 1, "yAxisIndex": 1, "symbol": "none", "silent": True}
    marker |= {"data": [] if selected.learned else outline, "clip": False, "z": 10}
    low, high = grid.colour_range
    return figure(
        [
            cells,
            marker | {"lineStyle": {"color": "white", "width": 6, "cap": "square"}},
            marker | {"lineStyle": {"color": FRAUD, "width": 3, "cap": "square"}},
        ],
        _HEIGHT,
        grid={"left": 48, "right": 58, "top": 6, "bottom": 46, "outerBoundsMode": "none"},
        tooltip={"formatter": "{@[4]}"},
        xAxis=[
            axis("category", "Partition", data=[str(p) for p in grid.partitions], **_NO_RULES),
            axis("value", show=False, min=0, max=n_columns),
        ],
        yAxis=[
            axis(
                "category",
                "β",
                data=[f"{b:g}" for b in grid.betas],
                nameRotate=0,
                nameGap=34,
                **_NO_RULES,
            ),
            axis("value", show=False, min=0, max=n_rows),
        ],
        visualMap={
            "seriesIndex": 0,
            "dimension": 2,
            "min": low,
            "max": high,
            "text": [metric.show(high), metric.show(low)],
            "inRange": {"color": VIRIDIS[::-1] if reverse else VIRIDIS},
            "calculable": False,
            "hoverLink": False,
            "orient": "vertical",
            "right": 0,
            "top": 0,
            "itemWidth": 10,
            "itemHeight": _HEIGHT - 110,
        },
    )


def cluster_picture(picture: Picture, noun: str | None) -> Figure:
    def dots(chosen: Array, **style: Any) -> dict[str, Any]:
        # A large series is one shape to the browser, where a small one is a shape per point.
        as_one_shape = {"type": "scatter", "large": True, "largeThreshold": 0, "silent": True}
        return as_one_shape | {"data": picture.points[chosen].tolist(), "symbolSize": 6} | style

    middles = picture.middles()
    series = [
        dots(
            picture.clusters == cluster,
            itemStyle={"color": cluster_colour(cluster), "opacity": 0.75},
        )
        for cluster in middles
    ]
    if noun is not None:
        series.append(
            dots(picture.is_fraud, symbol="diamond", symbolSize=9, itemStyle={"color": FRAUD})
        )
    numbers = [
        {
            "name": str(cluster + 1),
            "value": middle,
            "itemStyle": {"borderColor": cluster_colour(cluster)},
        }
        for cluster, middle in middles.items()
    ]
    badges = {
        "type": "scatter",
        "data": numbers,
        "symbolSize": 20,
        "itemStyle": {"color": "white", "borderWidth": 2.5, "opacity": 0.95},
        "label": {"show": True, "formatter": "{b}", "color": _INK, "fontSize": 11},
        "z": 10,
    }
    hidden = axis("value", show=False, min=-0.04, max=1.04)
    return figure(
        [*series, badges], _HEIGHT, xAxis=hidden, yAxis=hidden, tooltip={"formatter": "Cluster {b}"}
    )


def confusion_matrix(matrix: Array, classes: tuple[str, ...]) -> Figure:
    cells = {
        "type": "heatmap",
        "data": [
            [actual, called, int(n), f"{n:,}"] for (called, actual), n in np.ndenumerate(matrix)
        ],
        "label": {
            "show": True,
            "formatter": "{@[3]}",
            "color": _INK,
            "fontSize": 16 if len(classes) < 6 else 10,
        },
        "silent": True,
    }
    names = {
        "data": list(classes),
        "axisLabel": {"width": 110, "overflow": "truncate"},
        **_NO_RULES,
    }
    shades = {"color": ["#E9F1F7", "#6FB3D6"]}
    return figure(
        [cells],
        340,
        xAxis=axis("category", "Actual", **names),
        yAxis=axis("category", "Predicted", inverse=True, **names),
        visualMap={
            "show": False,
            "dimension": 2,
            "min": 0,
            "max": int(matrix.max()),
            "inRange": shades,
        },
    )


def curves_against_k(curves: pd.DataFrame, metric_name: str, metric: Metric) -> Figure:
    series = []
    for position, (name, line) in enumerate(curves.groupby("line", sort=False)):
        is_reference = name == KMEANS_LINE
        series.append(
            {
                "type": "line",
                "name": name,
                "data": [None if np.isnan(value) else value for value in line[metric_name]],
                "color": MUTED if is_reference else cluster_colour(position),
                "lineStyle": {"width": 4, "type": "dashed"} if is_reference else {"width": 2},
            }
        )
    shown = "percent" if metric.percent else "%.2f"
    return figure(
        series,
        _HEIGHT,
        grid={"top": 40},
        legend={"top": 0},
        tooltip={"trigger": "axis", "valueFormatter": shown},
        xAxis=axis(
            "category", "k, the number of clusters", data=[str(k) for k in curves["k"].unique()]
        ),
        yAxis=axis("value", metric.title, scale=True, axisLabel={"formatter": shown}, nameGap=45),
    )
