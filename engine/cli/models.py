"""The commands that save a model and score new claims with it."""

from pathlib import Path
from typing import Annotated

from typer import Option

from engine.cli.claims_file import AnalysedFile, ClaimsFile, takes_file
from engine.cli.options import Beta, Clusters, Exclude, Include, Out, Partition
from engine.cli.scheduler import Scheduler, workers_at
from engine.cli.terminal import follow, say, status, warn
from engine.core.errors import InputError
from engine.core.wording import counted
lazy from engine.analysis.analysis import Analysis
lazy from engine.cases.decisions import Decision
lazy from engine.cases.fitting import fit_model
lazy from engine.cases.queue import score_file
lazy from engine.core.files import whole_file
lazy from engine.export.parts import score_files
lazy from engine.export.report import report_html
lazy from engine.export.tables import check_destination
lazy from engine.scoring.ensemble.selection import RANKER_TITLES
lazy from engine.scoring.workload import ReviewSettings
lazy from engine.storage.books import book_names, book_of
lazy from engine.storage.decision_log import decisions_in
lazy from engine.storage.home import is_in_use
lazy from engine.storage.model_file import check_model_destination, save_model


@takes_file
def fit(
    source: AnalysedFile,
    model: Annotated[Path, Option(help="The model file to write, as JSON.")],
    report: Annotated[Path | None, Option(help="Also write a report here, as .html.")] = None,
    ranker: Annotated[
        str | None, Option(help="blend, clusters or trees; by default cross-validation chooses.")
    ] = None,
    capacity: Annotated[
        float, Option(min=0.001, max=100, help="The per cent of claims that can be investigated.")
    ] = 5,
    decisions: Annotated[bool, Option(help="Learn from the Review page's decisions too.")] = True,
    book: Annotated[
        str | None,
        Option(help="Whose decisions; by default the book that shares this file's claims."),
    ] = None,
    clusters: Clusters = None,
    beta: Beta = None,
    partition: Partition = None,
    include: Include = None,
    exclude: Exclude = None,
) -> None:
    """Learn from past claims, say how well that would have worked, and save the model."""

    check_model_destination(model, source.file)
    if report is not None:
        check_destination(report, source.file, model, formats=("html",))
    if ranker is not None and ranker not in RANKER_TITLES:
        raise InputError(f'"{ranker}" is not a ranker: choose from {", ".join(RANKER_TITLES)}.')
    analysis = source.labelled_analysis().with_columns(include or [], exclude or [])
    analysis = analysis.with_clustering(n_clusters=clusters, beta=beta, partition=partition)
    analysis = analysis.changed(review=ReviewSettings(capacity / 100, ranker=ranker), book=book)
    made = _decisions(analysis) if decisions and (book or is_in_use()) else []
    fitted = follow("Learning", fit_model(analysis, made))
    save_model(fitted.model_under(analysis.review), model)
    warn(analysis)
    if unused := [name for name in analysis.left_out if name not in analysis.features]:
        say(f"Left out, unless you --include their column: {', '.join(unused)}.")
    say(f"Saved the model to {model}. {fitted.model.ensemble.selection.sentence(ranker)}")
    say(fitted.backtest.sentence(analysis.review, fitted.model.origin.noun).replace("**", ""))
    say(f"{fitted.backtest.method} {fitted.decisions_sentence}".strip())
    if report is not None:
        batch = follow("Scoring", score_file(analysis, fitted, made))
        with status("Writing the report"), whole_file(report) as stream:
            stream.write(report_html(analysis, fitted, batch))


def _decisions(analysis: Analysis) -> list[Decision]:
    book, names = book_of(analysis), ", ".join(f'"{name}"' for name in book_names())
    if book.id is not None:
        say(book.sentence)
    elif analysis.book is not None:
        raise InputError(f'There is no book "{analysis.book}": choose from {names or "none yet"}.')
    elif names:
        say(f"No decision is used, as {book.why}. To learn from one, give --book: {names}.")
    return decisions_in(book)


@takes_file
def score(
    source: ClaimsFile,
    model: Annotated[Path, Option(help="A model that fit, or the Review page, has saved.")],
    out: Out,
    scheduler: Scheduler = None,
) -> None:
    """Write every claim with its cluster, risk and reasons, from a saved model.

    FILE may be a folder of CSV or Parquet parts, which are scored one at a time.
    """

    check_destination(out, source.file, model)
    with workers_at(scheduler) as workers:
        outcome = follow("Scoring", score_files(source.file, model, source.options(), out, workers))
    say(f"Scored {counted(outcome.n_claims, 'claim')} into {out}.")
    for note in outcome.notes:
        say(note)
