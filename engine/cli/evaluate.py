"""The commands that measure methods against each other."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from engine.cli.claims_file import AnalysedFile, takes_file
from engine.cli.options import Clusters, Exclude, Include, Out
from engine.cli.scheduler import Scheduler, workers_at
from engine.cli.terminal import follow, say, status, warn
lazy from engine.analysis.comparison import candidates, comparison_of
lazy from engine.analysis.study import run_study, triage_of
lazy from engine.clustering.methods import METHODS
lazy from engine.export.bands import export_bands
lazy from engine.export.tables import Export, check_destination
lazy from engine.stats.cluster_metrics import metrics_for
lazy from engine.studies.classifiers.plans import STEPS, plan_of
lazy from engine.studies.clusterers.results import ComparisonResults


@takes_file
def compare(
    source: AnalysedFile,
    out: Out,
    method: Annotated[list[str] | None, Option(help="A method to run; by default, all.")] = None,
    clusters: Clusters = None,
) -> None:
    """Write a row per clustering method, measured on the same held-out claims."""

    check_destination(out, source.file)
    field = candidates(method or list(METHODS), {})
    analysis = source.analysis().with_clustering(clusters)
    comparison, metric = comparison_of(analysis), next(iter(metrics_for(analysis.n_classes)))
    compared = ComparisonResults(comparison, follow("Comparing", comparison.run(field)), metric)
    table = compared.leaderboard
    if analysis.outcome is not None and analysis.outcome.positive is None:
        # The other measures treat the classes alike.
        table = table.assign(**dict.fromkeys(table.filter(like="lift"), float("nan")))
    Export(table, "Methods").save(out)
    warn(analysis)
    say(
        f"Compared on {len(comparison.rows):,} of {len(analysis.claims):,} claims. "
        f"{compared.sentence}"
    )


def _step(choices: str) -> object:
    return Option(help=f"{choices}.", rich_help_panel="A study of your own: every combination")


@takes_file
def experiment(
    source: AnalysedFile,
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
        study = follow(f"Fitting {len(plan)} pipelines", run_study(analysis, plan, workers))
    Export(study.table, "Pipelines").save(out)
    warn(analysis)
    say(f"{study.experiment.sentence} {study.sentence}".replace("**", ""))
    if bands is not None and (run := study.chosen.run) is not None:
        with status("Sorting every claim into bands"):
            export_bands(analysis, run, multiplier).save(bands)
        say(triage_of(analysis).flow(run, multiplier).sentence)
