"""Widgets that show a setting of the analysis and change it. The analysis is the only memory."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from engine.analysis.analysis import Analysis
from engine.export.tables import Export
from engine.reading.claims import Claims
from engine.stats.cluster_metrics import metrics_for
from pages.shared import state

_UNSET = object()
# No column has an empty name.
_NONE = ""


def mirror(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    on_change: Callable[[Any], None],
    **options: Any,
) -> None:
    """A widget that shows `value`, and hands over whatever the user makes of it."""
    is_optional = widget is optional_select
    shown = _NONE if is_optional and value is None else value
    if st.session_state.get(key, _UNSET) != shown:
        st.session_state[key] = shown
    # The browser is told of a new state only once, and a rerun can cut that message off. A widget
    # that it has yet to draw then starts at its default, so the default is the value too.
    if widget.__name__ == "selectbox":
        options["index"] = None if value is None else list(options["options"]).index(value)
    elif widget.__name__ in ("multiselect", "pills", "segmented_control"):
        options["default"] = value
    else:
        options["value"] = value

    def hand_over() -> None:
        new = st.session_state[key]
        on_change(None if is_optional and new == _NONE else new)

    widget(label, key=key, on_change=hand_over, **options)


def optional_select(
    label: str,
    options: Iterable[Any],
    value: Any,
    none: str,
    format_func: Callable[[Any], str] = str,
    **more: Any,
) -> None:
    """For `mirror`. `none` is an entry of its own: Esc would clear a box that may be empty."""
    entries = [_NONE, *options]
    st.selectbox(
        label,
        entries,
        entries.index(value) if value in entries else 0,
        lambda entry: f"({none})" if entry == _NONE else format_func(entry),
        **more,
    )


def kept(key: str) -> dict[str, Any]:
    """The options of a widget whose value outlasts a change of page and a reload."""
    st.session_state.setdefault(state.KEPT_WIDGETS, set()).add(key)
    return {"key": key, "persist_state": "session"}


def setting(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    apply: Callable[[Analysis, Any], Analysis],
    slot: str = state.SHARED,
    **options: Any,
) -> None:
    def on_change(new: Any) -> None:
        state.change(lambda analysis: apply(analysis, new), slot)

    mirror(widget, label, keyed(key, slot), value, on_change, **options)


def keyed(key: str, slot: str) -> str:
    return key if slot == state.SHARED else f"{slot}_{key}"


def choice(
    label: str,
    key: str,
    value: str,
    entries: Mapping[str, Any],
    apply: Callable[[Analysis, Any], Analysis],
) -> None:
    """A select box over one of the engine's tables, with the chosen entry's help below it."""
    titles = {name: entry.title for name, entry in entries.items()}
    setting(st.selectbox, label, key, value, apply, options=list(titles), format_func=titles.get)
    st.caption(entries[value].help)


def editable(
    table: pd.DataFrame,
    column: str,
    key: str,
    on_edit: Callable[[dict[Any, Any]], None],
    **options: Any,
) -> None:
    """A table in which only `column` can be edited. Edits arrive as {index: new value}."""

    def hand_over() -> None:
        rows = st.session_state[key]["edited_rows"]
        on_edit(
            {table.index[int(row)]: cells[column] for row, cells in rows.items() if column in cells}
        )

    fixed = [name for name in table.columns if name != column]
    st.data_editor(table, key=key, on_change=hand_over, disabled=fixed, hide_index=True, **options)


def tabs(key: str, views: Mapping[str, Callable[[], None]], first: str | None = None) -> None:
    """Only the open tab is computed."""
    shown = st.tabs(list(views), default=first, key=key, on_change="rerun")
    for tab, fill in zip(shown, views.values(), strict=True):
        if tab.open:
            with tab:
                fill()


def download(
    label: str,
    claims: Claims,
    subject: str,
    build: Callable[[], Export | bytes],
    extension: str = "csv",
    **options: Any,
) -> None:
    """A button for a file that is named after the claims, and built only on a click."""

    def content() -> bytes:
        built = build()
        return built if isinstance(built, bytes) else built.to_bytes(extension)

    name = f"{Path(claims.name).stem}_{subject}.{extension}"
    st.download_button(
        label, content, name, on_click="ignore", icon=":material/download:", **options
    )


def rate_columns() -> dict[str, Any]:
    """How a table shows counts, a fraud rate and its interval."""
    interval = "The true rate is between these two, with 95% confidence."
    return {
        "claims": st.column_config.NumberColumn("Claims", format="%,d"),
        "frauds": st.column_config.NumberColumn("Frauds", format="%,d"),
        "fraud_rate": st.column_config.NumberColumn("Fraud rate", format="percent"),
        "rate_low": st.column_config.NumberColumn("From", format="percent", help=interval),
        "rate_high": st.column_config.NumberColumn("To", format="percent", help=interval),
    }


def bpw_sliders(analysis: Analysis) -> None:
    weighting, n_features = analysis.clustering.weighting, analysis.n_features
    beta, partition, clusters = st.columns(3, gap="large")
    with beta:
        setting(
            st.slider,
            "β, the weight of the leading features",
            "beta",
            weighting.beta,
            lambda a, value: a.with_clustering(beta=round(value, 2), learned=False),
            slot=state.slot_of(analysis),
            min_value=0.0,
            max_value=1.0,
            step=0.05,
            help="The other features get 1 − β, so 0.5 is plain K-means.",
        )
    with partition:
        setting(
            st.slider,
            "Partition, how many features lead",
            "partition",
            weighting.partition,
            lambda a, value: a.with_clustering(partition=value, learned=False),
            slot=state.slot_of(analysis),
            min_value=1,
            max_value=max(2, n_features),
            disabled=n_features < 2,
            help="Counted from the top of the ranking of the features.",
        )
    with clusters:
        cluster_count_slider(analysis)


def cluster_count_slider(analysis: Analysis) -> None:
    setting(
        st.slider,
        "k, the number of clusters",
        "clusters",
        analysis.clustering.n_clusters,
        lambda a, value: a.with_clustering(n_clusters=value),
        slot=state.slot_of(analysis),
        min_value=2,
        max_value=max(3, analysis.max_clusters),
        help="More clusters find smaller groups, each with fewer claims to prove it.",
    )


def chosen_metric(analysis: Analysis) -> str:
    metrics = metrics_for(analysis.n_classes)
    remembered: str = st.session_state.get("chosen_metric", "")
    return remembered if remembered in metrics else next(iter(metrics))


def metric_picker(analysis: Analysis) -> None:
    metrics, name = metrics_for(analysis.n_classes), chosen_metric(analysis)
    mirror(
        st.selectbox,
        "Measure",
        "metric",
        name,
        lambda new: st.session_state.update(chosen_metric=new),
        options=list(metrics),
        format_func=lambda option: metrics[option].title,
        help=metrics[name].help,
        width=220,
    )
