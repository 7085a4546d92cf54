"""The Narratives page's controls and tabs."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from engine.analysis.analysis import Analysis
from engine.analysis.dependencies import TOPICS
from engine.analysis.narratives import class_columns
from engine.clustering.sdk_means import MAX_AUTOMATIC_CLUSTERS
from engine.export.narrative_tables import export_copies, export_topics
from engine.export.tables import Export
from engine.text.copies import MIN_OVERLAP
from engine.text.narratives import Narratives
from engine.text.seedings import MAX_COMPARED_TEXTS, STARTS
from engine.text.topics import MAX_SEARCHED_TEXTS
from pages.shared import charts, controls, jobs, lists
from pages.shared.charts import FRAUD, GENUINE, axis
from pages.shared.text import plain

_MEASURES = {
    "iterations": ("Iterations", "Passes over the texts until they settle."),
    "seconds": ("Seconds", "For one fit, with its seeding."),
    "between": ("Between", "How far topics are from the middle of all texts: higher is better."),
    "within": ("Within", "How far texts are from their topic's centre: lower is better."),
    "purity": ("Purity", "The share of texts that are in their topic's commonest class."),
    "recall": ("Recall", "Of the pairs of texts in one class, the share in one topic."),
    "precision": ("Precision", "Of the pairs of texts in one topic, the share in one class."),
    "f_measure": ("F", "The harmonic mean of precision and recall."),
    "rand": ("Rand", "The share of pairs that topics and classes both join or both separate."),
    "jaccard": ("Jaccard", "Of the pairs that topics or classes join, the share that both do."),
    "entropy": ("Entropy", "How mixed the classes in a topic are, in bits: lower is better."),
}


def settings(analysis: Analysis) -> None:
    controls.setting(
        controls.optional_select,
        "Topics",
        "n_topics",
        analysis.n_topics,
        lambda a, count: a.changed(n_topics=count),
        options=range(2, MAX_AUTOMATIC_CLUSTERS + 1),
        none="Automatic",
        width=160,
    )
    controls.setting(
        st.toggle,
        "Use the topic as a feature",
        "topic_feature",
        analysis.topic_feature in analysis.features,
        lambda a, on: a.with_topic_feature(on),
        help="It joins the Features page, and a saved model gives new claims their topic. Topics "
        "are learned from every text, held-out ones too, but from no label.",
    )


def _pick(table: pd.DataFrame, key: str, **titles: Any) -> int:
    """Show a table of groups, and return the number of the one that is selected."""
    shown = lists.page_of(len(table), key)
    event = st.dataframe(
        table[shown].drop(columns="investigated", errors="ignore"),
        hide_index=True,
        height=min(35 * len(table) + 38, 320),
        placeholder="",
        on_select="rerun",
        selection_mode="single-row-required",
        key=f"{key}_{shown.start}",
        column_config=controls.rate_columns() | titles,
    )
    return 1 + min(int(shown.start) + (event.selection.rows or [0])[0], len(table) - 1)


def _against_base_rate(found: Narratives) -> str:
    return "" if found.base_rate is None else f" The overall rate is {found.base_rate:.1%}."


def topics(found: Narratives) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"Pick a topic to read it.{_against_base_rate(found)}", width="stretch")
        topics_file = partial(Export, found.table, "Topics")
        controls.download("Download the topics", found.facts.claims, "topic_list", topics_file)
        controls.download(
            "Download with topics", found.facts.claims, "topics", partial(export_topics, found)
        )
    number = _pick(
        found.table.drop(columns="typical_text"),
        f"topics_{id(found)}",
        topic="Topic",
        terms=st.column_config.TextColumn("Top terms", width="large"),
    )
    typical = "\n".join(f"- {plain(text[:400])}" for text in found.typical_texts[number - 1])
    st.markdown(f"**Typical of topic {number}**\n{typical}")
    _claims(found, "topic", number)


def copies(found: Narratives) -> None:
    with st.spinner("Comparing the descriptions"):
        stories = found.stories
    if stories.empty:
        st.success("No two claims have nearly the same description.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"Descriptions that several claims nearly share: {len(stories):,}, the rarest wording "
            f"first.{_against_base_rate(found)}",
            help=f"Each shares at least {MIN_OVERLAP:.0%} of its words with the text shown.",
            width="stretch",
        )
        stories_file = partial(Export, stories, "Stories")
        controls.download("Download the stories", found.facts.claims, "stories", stories_file)
        controls.download(
            "Download the claims", found.facts.claims, "copies", partial(export_copies, found)
        )
    number = _pick(
        stories.drop(columns="story"),
        f"stories_{id(found)}",
        text=st.column_config.TextColumn("Text", width="large"),
        rarity=st.column_config.NumberColumn(
            "Rarity", help="Higher for a longer text of rarer words, which chance would not repeat."
        ),
    )
    st.markdown(f"**The claims that tell it:** {plain(stories['text'][number - 1][:400])}")
    _claims(found, "story", number)


def _claims(found: Narratives, kind: str, number: int) -> None:
    roles = found.facts.roles
    first = (roles.claim_id, roles.label, roles.text)
    lists.claims(found.facts.claims, found.rows_of(kind, number), f"{kind}_{number}", first)


def davies_bouldin(analysis: Analysis) -> None:
    with st.spinner("Trying each number of topics"):
        search = analysis.topic_search
    curve = {
        k: round(index, 3) for k, index in search.davies_bouldin_.items() if np.isfinite(index)
    }
    if not curve:
        st.info("The descriptions are too alike to be split.")
        return
    best = len(search.seeds_)
    st.markdown(
        f"The Davies-Bouldin index is lowest at **{best} topics**. The search ends once three "
        "larger numbers in a row do worse, or at the square root of the number of texts, so more "
        "topics may still be worth a look."
    )
    marker = {"size": 9, "color": [FRAUD if k == best else GENUINE for k in curve]}
    line = charts.line(
        "", GENUINE, [*curve], [*curve.values()], mode="lines+markers", marker=marker
    )
    chart = charts.figure(
        [line], 340, xaxis=axis("Topics", type="category"), yaxis=axis("Davies-Bouldin index")
    )
    charts.show(chart, "davies_bouldin", "The Davies-Bouldin index against the number of topics")
    if len(analysis.corpus.rows) > MAX_SEARCHED_TEXTS:
        st.caption(f"On a sample of {MAX_SEARCHED_TEXTS:,} descriptions.")


def contest(analysis: Analysis, found: Narratives) -> None:
    column = st.selectbox(
        "Measure against a column of known classes",
        class_columns(analysis),
        index=None,
        placeholder="None",
        key="class_column",
        width=340,
    )
    job = jobs.ensure(
        "seedings", analysis, TOPICS, partial(found.contest, column, analysis.seed), column
    )
    config: dict[str, Any] = {
        name: st.column_config.NumberColumn(title, help=meaning, format="%.3g")
        for name, (title, meaning) in _MEASURES.items()
    }
    table = jobs.result(job, "Comparing the seedings")
    st.dataframe(
        table, hide_index=True, placeholder="", column_config=config | {"method": "Method"}
    )
    st.caption(
        f"One cosine K-means, seeded in three ways, with {found.n_topics} topics. Means of "
        f"{STARTS} runs, on the texts that were clustered"
        + (
            f" (a sample of {MAX_COMPARED_TEXTS:,})"
            if len(analysis.corpus.rows) > MAX_COMPARED_TEXTS
            else ""
        )
        + ". No class went into the clustering."
    )
