"""The Tune page's figures."""

from typing import Any

import numpy as np
import pandas as pd

from engine.core.arrays import Array
from engine.features.space import Weighting
from engine.stats.cluster_metrics import Metric
from engine.studies.tuning.curves import KMEANS_LINE
from engine.studies.tuning.grid import Heatmap
from engine.studies.tuning.projection import Picture
from pages.shared import charts
from pages.shared.charts import FRAUD, MUTED, Figure, axis, cluster_colour, figure

_HEIGHT = 400
_MAX_LABELLED_COLUMNS = 14
_INK = "#1B2733"


def heatmap(grid: Heatmap, metric: Metric, selected: Weighting, reverse: bool) -> Figure:
    n_rows, n_columns = grid.values.shape
    # The colour bar has the per cent sign, for which a narrow cell has no room.
    short, scale = ("{:.0f}", 100) if metric.percent else ("{:.2f}", 1)
    texts = [["" if np.isnan(v) else short.format(scale * v) for v in row] for row in grid.values]
    tips = [
        [
            f"β {beta:g}, partition {partition}: {metric.show(value)}"
            for partition, value in zip(grid.partitions, row, strict=True)
        ]
        for beta, row in zip(grid.betas, grid.values, strict=True)
    ]
    cells = charts.cells(
        grid.values.round(4),
        texts if n_columns <= _MAX_LABELLED_COLUMNS else None,
        *grid.colour_range,
        hovertext=tips,
        hoverinfo="text",
        hoverongaps=False,
        reversescale=reverse,
        showscale=True,
        colorbar={"thickness": 10, "outlinewidth": 0, "xpad": 4, "tickformat": _format(metric)},
    )
    # The sliders stop between cells too.
    x = np.interp(selected.partition, grid.partitions, range(n_columns))
    y = np.interp(selected.beta, grid.betas, range(n_rows))
    square = {"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
    outlines = ({"color": "white", "width": 6}, {"color": FRAUD, "width": 3})
    partitions = charts.named_axis(grid.partitions, "Partition", range=[-0.5, n_columns - 0.5])
    step = -(-n_columns // _MAX_LABELLED_COLUMNS)
    return figure(
        [cells],
        _HEIGHT,
        margin={"l": 48, "r": 58, "t": 6, "b": 46, "autoexpand": False},
        shapes=[] if selected.learned else [square | {"line": line} for line in outlines],
        xaxis=partitions | {name: partitions[name][::step] for name in ("tickvals", "ticktext")},
        yaxis=charts.named_axis(map("{:g}".format, grid.betas), "β", range=[-0.5, n_rows - 0.5]),
    )


def _format(metric: Metric) -> str:
    return ".0%" if metric.percent else ".2f"


def cluster_picture(picture: Picture, noun: str | None) -> Figure:
    def dots(cluster: int) -> dict[str, Any]:
        # One path of strokes with no length, which style.css rounds. A marker each would make a
        # slider lag, and so does WebGL on a computer without a graphics card.
        path = "".join(
            f"M{x},{y}Z" for x, y in picture.points[picture.clusters == cluster].tolist()
        )
        line = {"color": cluster_colour(cluster), "width": 6}
        return {"type": "path", "path": path, "line": line, "opacity": 0.75, "layer": "below"}

    middles = picture.middles()
    x, y = picture.points[picture.is_fraud & (noun is not None)].T
    marker = {"size": 6, "color": FRAUD, "symbol": "diamond"}
    traces = [{"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker}]
    badge = {"showarrow": False, "bgcolor": "white", "borderwidth": 2, "opacity": 0.92}
    numbers = [
        {"x": x, "y": y, "text": str(cluster + 1), "bordercolor": cluster_colour(cluster)}
        | badge
        | {"font": {"color": _INK, "size": 11}}
        for cluster, (x, y) in middles.items()
    ]
    hidden = axis(visible=False, automargin=False, range=[-0.04, 1.04])
    return figure(
        traces,
        _HEIGHT,
        xaxis=hidden,
        yaxis=hidden,
        shapes=list(map(dots, middles)),
        annotations=numbers,
        hovermode=False,
    )


def confusion_matrix(matrix: Array, classes: tuple[str, ...]) -> Figure:
    texts = [[f"{count:,}" for count in row] for row in matrix]
    shades = [[0, "#E9F1F7"], [1, "#6FB3D6"]]
    names = [name if len(name) <= 18 else name[:17] + "…" for name in classes]
    return figure(
        [charts.cells(matrix, texts, 0, int(matrix.max()), colorscale=shades)],
        340,
        xaxis=charts.named_axis(names, "Actual"),
        yaxis=charts.downward_axis(names, "Predicted"),
    )


def curves_against_k(curves: pd.DataFrame, metric_name: str, metric: Metric) -> Figure:
    traces = [
        charts.line(
            name,
            MUTED if name == KMEANS_LINE else cluster_colour(position),
            curve["k"],
            curve[metric_name],
            dashed=name == KMEANS_LINE,
            mode="lines+markers",
        )
        for position, (name, curve) in enumerate(curves.groupby("line", sort=False))
    ]
    return figure(
        traces,
        _HEIGHT,
        showlegend=True,
        hovermode="x unified",
        xaxis=axis("k, the number of clusters", type="category"),
        yaxis=axis(metric.title, tickformat=".1%" if metric.percent else ".2f"),
    )
