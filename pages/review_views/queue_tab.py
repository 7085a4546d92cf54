"""The Review page's tabs on the claims that wait: the queue, its checks, and the downloads."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import streamlit as st

from engine.analysis.analysis import Analysis
from engine.cases.fitting import FIT, Fit
from engine.cases.queue import Queue, ScoredFile, score_file
from engine.claims.checks import check_reading
from engine.core.errors import AmbiguousFileError
from engine.core.progress import Step
from engine.core.wording import counted
from engine.export.report import report_html
from engine.export.scored_claims import export_queue, export_scored
from engine.export.tables import Export
from engine.storage.books import Book
from engine.storage.decision_log import decisions_in
from engine.storage.model_file import model_json
from pages.review_views import claim_card, review_controls
from pages.shared import controls, jobs, lists
from pages.shared.text import plain


def _batch(analysis: Analysis, fit: Fit, book: Book) -> ScoredFile:
    def start() -> Iterator[Step[ScoredFile]]:
        return score_file(analysis, fit, decisions_in(book))

    depends_on = (*FIT, "new_claims", "review.ranker")
    job = jobs.ensure("batch", analysis, depends_on, start, fit)
    if (
        (known := job.latest.result)
        and known.last_decision
        and not 0 < book.first_decision <= known.last_decision
    ):
        # The decisions that it knows have been deleted.
        jobs.drop("batch")
        job = jobs.ensure("batch", analysis, depends_on, start, fit)
    if isinstance(job.failure, AmbiguousFileError) and analysis.new_claims is not None:
        review_controls.ask_about_new_claims(analysis.new_claims.name, job.failure)
        st.stop()
    batch = jobs.result(job, "Scoring the claims")
    if later := decisions_in(book, after=batch.last_decision):
        job.latest = Step(1.0, batch := batch.with_decisions(later))
    return batch


def _require_waiting(batch: ScoredFile) -> None:
    if not len(batch.waiting):
        st.info(
            f"Every claim in {plain(batch.claims.name)} has an outcome, so none is waiting. Upload "
            "this week's under **Score new claims**.",
            icon=":material/info:",
        )
        st.stop()


def queue(analysis: Analysis, fit: Fit, book: Book) -> None:
    batch = _batch(analysis, fit, book)
    if analysis.new_claims is not None:
        for finding in check_reading(batch.claims):
            if finding.serious:
                st.warning(plain(finding))
        if len(batch.waiting) and (blind_spots := batch.drift.blind_spots):
            st.warning(plain(blind_spots))
    _require_waiting(batch)
    _work(analysis, Queue(batch, analysis.review))


def _work(analysis: Analysis, queue: Queue) -> None:
    batch, n_waiting = queue.batch, len(queue.batch.waiting)
    learned = (
        f" The model has learned the outcome of {batch.n_learned:,} more."
        if batch.n_learned
        else ""
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        review_controls.setting(
            st.number_input,
            "Investigations",
            "capacity",
            len(queue.rows),
            lambda count: count / n_waiting,
            "investigations",
            min_value=1,
            max_value=n_waiting,
            label_visibility="collapsed",
            width=130,
        )
        st.markdown(
            f"of the {counted(n_waiting, 'claim')} waiting in **{plain(batch.claims.name)}**. "
            f"Expect about {queue.expected_frauds:,.0f} to be {plain(batch.model.origin.noun)}."
            f"{learned}",
            width="stretch",
        )
        controls.download("Download the queue", batch.claims, "queue", partial(export_queue, queue))
    left, right = st.columns([11, 9], gap="medium")
    with left:
        shown = lists.page_of(len(queue.rows), "queue")
    listing, money = queue.listing(shown), st.column_config.NumberColumn
    event = left.dataframe(
        listing.drop(columns=["reasons", "note"]),
        hide_index=True,
        height=420,
        on_select="rerun",
        selection_mode="single-row-required",
        key=f"queue_{id(batch.scored)}_{queue.settings.by_loss}_{shown.start}",
        column_config={
            "claim": "Claim",
            "decision": st.column_config.TextColumn("Decision", width=85),
            "risk": st.column_config.ProgressColumn(
                "Risk", min_value=0, max_value=1, format="%.2f", color="orange", width=90
            ),
            "amount": money("Amount", format="%,.0f"),
            "expected_loss": money("At risk", format="%,.0f", help="Risk × amount."),
            "cluster": "Cluster",
        },
    )
    row = int(listing.index[min((event.selection.rows or [0])[0], len(listing) - 1)])
    with right:
        claim_card.show(analysis, batch, row)
    claim_card.beside_precedents(analysis, batch, row)


def checks(analysis: Analysis, fit: Fit, book: Book) -> None:
    _require_waiting(batch := _batch(analysis, fit, book))
    st.markdown("**Who is in the queue.** Each group's share of its waiting claims that is queued.")
    if (rates := Queue(batch, analysis.review).rates_by_group()).empty:
        st.caption("The file has no column of sex or age.")
    else:
        config: dict[str, Any] = controls.rate_columns() | {
            "group": "Group",
            "queued": st.column_config.NumberColumn("Queued", format="%,d"),
            "rate": st.column_config.NumberColumn("Flag rate", format="percent"),
        }
        st.dataframe(rates, hide_index=True, height="content", column_config=config)
    st.markdown(f"**What has changed.** {plain(batch.drift.sentence)}")
    st.dataframe(
        batch.drift.table,
        hide_index=True,
        column_config={
            "feature": "Feature",
            "drifted": "Drifted",
            "stability_index": st.column_config.NumberColumn(
                "Stability index",
                format="%.2f",
                help="0 is no change. A feature has drifted from 0.1, if luck cannot explain it.",
            ),
            "largest_change": st.column_config.TextColumn("Largest change", width="large"),
        },
    )
    controls.download("Download CSV", batch.claims, "drift", lambda: Export(batch.drift.table))


def downloads(analysis: Analysis, fit: Fit, book: Book) -> None:
    def offer(label: str, meaning: str, *download: object) -> None:
        with st.container(horizontal=True, vertical_alignment="center"):
            controls.download(label, *download, width=260)  # type: ignore[arg-type]
            st.markdown(meaning, width="stretch")

    model = fit.model_under(analysis.review)
    meaning = "For `claimscope score`. It holds the names of common categories, but no person."
    offer(
        "Download the model", meaning, analysis.claims, "model", partial(model_json, model), "json"
    )
    batch = _batch(analysis, fit, book)
    report = partial(report_html, analysis, fit, batch)
    meaning = "One HTML file for a manager or auditor. It lists the top claims, and opens offline."
    offer("Download the report", meaning, analysis.claims, "report", report, "html")
    if batch.claims is not analysis.claims:
        scored = partial(export_scored, model, batch.claims, batch.scored)
        meaning = "Every new claim in file order, with its cluster, risk and reasons."
        offer("Download the scored claims", meaning, batch.claims, "scored", scored)
