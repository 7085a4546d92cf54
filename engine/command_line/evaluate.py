"""The commands that measure methods against each other."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from engine.command_line.options import Clusters, Exclude, Include, Out
from engine.command_line.scheduler import Scheduler, workers_at
from engine.command_line.source import Source, takes_source
from engine.command_line.terminal import follow, say, status, warn
lazy from engine.clustering.methods import METHODS
lazy from engine.comparison import arena_of, entrants
lazy from engine.detection.pipelines.plans import STEPS, plan_of
lazy from engine.evaluation.metrics import metrics_for
lazy from engine.evaluation.standings import Standings
lazy from engine.output.bands import export_bands
lazy from engine.output.tables import Export, check_destination
lazy from engine.study import run_study, triage_of


@takes_source
def compare(
    source: Source,
    out: Out,
    method: Annotated[list[str] | None, Option(help="A method to run; by default, all.")] = None,
    clusters: Clusters = None,
) -> None:
    """Write a row per clustering method, measured on the same held-out claims."""

    check_destination(out, source.file)
    field = entrants(method or list(METHODS), {})
    analysis = source.analysis().with_clustering(clusters)
    arena, metric = arena_of(analysis), next(iter(metrics_for(analysis.n_classes)))
    standings = Standings(arena, follow("Comparing", arena.compete(field)), metric)
    table = standings.leaderboard
    if analysis.outcome is not None and analysis.outcome.positive is None:
        # The other measures treat the classes alike.
        table = table.assign(**dict.fromkeys(table.filter(like="lift"), float("nan")))
    Export(table, "Methods").save(out)
    warn(analysis)
    say(f"Compared on {len(arena.rows):,} of {len(analysis.claims):,} claims. {standings.sentence}")


def _step(choices: str) -> object:
    return Option(help=f"{choices}.", rich_help_panel="A study of your own: every combination")


@takes_source
def experiment(
    source: Source,
    out: Out,
    preset: Annotated[
        str | None, Option(help="quick (the default), ssa-fcm (3 × 3) or integrated (all 60).")
    ] = None,
    grid_search: Annotated[
        bool, Option("--grid-search", help="Tune each classifier inside the fitting claims.")
    ] = False,
    bands: Annotated[Path | None, Option(help="Also write each claim's triage band here.")] = None,
    multiplier: Annotated[float, Option(min=0, help="Of the triage's fences.")] = 3,
    scheduler: Scheduler = None,
    include: Include = None,
    exclude: Exclude = None,
    discretise: Annotated[list[str] | None, _step("none or mdlp")] = None,
    select: Annotated[list[str] | None, _step("none, relief, su or cfs")] = None,
    resample: Annotated[list[str] | None, _step("none, over, under, fcm or ssa-fcm")] = None,
    classifier: Annotated[list[str] | None, _step("knn, logistic, cart, forest or xgboost")] = None,
) -> None:
    """Write a row per pipeline of steps and a classifier, measured on held-out claims."""

    check_destination(out, source.file)
    if bands is not None:
        check_destination(bands, source.file, out)
    chosen = [names or [] for names in (discretise, select, resample, classifier)]
    plan = replace(plan_of(preset, dict(zip(STEPS, chosen, strict=True))), grid_search=grid_search)
    analysis = source.labelled_analysis().with_columns(include or [], exclude or [])
    with workers_at(scheduler) as workers:
        board = follow(f"Fitting {len(plan)} pipelines", run_study(analysis, plan, workers))
    Export(board.table, "Pipelines").save(out)
    warn(analysis)
    say(f"{board.experiment.sentence} {board.sentence}".replace("**", ""))
    if bands is not None and (run := board.chosen.run) is not None:
        with status("Sorting every claim into bands"):
            export_bands(analysis, run, multiplier).save(bands)
        say(triage_of(analysis).flow(run, multiplier).sentence)
