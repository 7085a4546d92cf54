"""The commands that save a model and score new claims with it."""

from pathlib import Path
from typing import Annotated

from typer import Option

from engine.command_line.options import Beta, Clusters, Exclude, Include, Out, Partition
from engine.command_line.scheduler import Scheduler, workers_at
from engine.command_line.source import File, Source, takes_source
from engine.command_line.terminal import follow, say, status, warn
from engine.errors import InputError
from engine.wording import counted
lazy from engine.detection.rankers.choice import RANKER_TITLES
lazy from engine.detection.workload import ReviewSettings
lazy from engine.output.decision_log import all_decisions
lazy from engine.output.model_file import check_model_destination, save_model
lazy from engine.output.parts import score_files
lazy from engine.output.report import report_html
lazy from engine.output.tables import check_destination, whole_file
lazy from engine.review.fitting import fit_model
lazy from engine.review.queue import score_batch


@takes_source
def fit(
    source: Source,
    model: Annotated[Path, Option(help="The model file to write, as JSON.")],
    report: Annotated[Path | None, Option(help="Also write a report here, as .html.")] = None,
    ranker: Annotated[
        str | None, Option(help="blend, clusters or trees; by default cross-validation chooses.")
    ] = None,
    capacity: Annotated[
        float, Option(min=0.001, max=100, help="The per cent of claims that can be investigated.")
    ] = 5,
    decisions: Annotated[bool, Option(help="Learn from the Review page's decisions too.")] = True,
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
    made = all_decisions() if decisions else []
    analysis = source.labelled_analysis().with_columns(include or [], exclude or [])
    analysis = analysis.with_clustering(n_clusters=clusters, beta=beta, partition=partition)
    analysis = analysis.changed(review=ReviewSettings(capacity / 100, ranker=ranker))
    fitted = follow("Learning", fit_model(analysis, made))
    save_model(fitted.model_under(analysis.review), model)
    warn(analysis)
    if unused := [name for name in analysis.left_out if name not in analysis.features]:
        say(f"Left out, unless you --include their column: {', '.join(unused)}.")
    say(f"Saved the model to {model}. {fitted.model.ensemble.choice.sentence(ranker)}")
    say(fitted.backtest.sentence(analysis.review, fitted.model.origin.noun).replace("**", ""))
    say(f"{fitted.backtest.method} {fitted.decisions_sentence}".strip())
    if report is not None:
        batch = follow("Scoring", score_batch(analysis, fitted, made))
        with status("Writing the report"), whole_file(report) as stream:
            stream.write(report_html(analysis, fitted, batch, made))


@takes_source
def score(
    source: File,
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
