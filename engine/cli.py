"""The `claimscope` command: the dashboard, and the batch commands.

Each command imports the engine's heavy parts itself, so that help and mistakes come back at once.
"""

import json
import signal
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text
from typer import Option

from engine import __version__
from engine.command_line.source import Seed, Source, takes_source
from engine.command_line.terminal import follow, printable, say, status, warn
from engine.errors import InputError

commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Out = Annotated[Path, Option(help="The file to write: .csv, .xlsx or .parquet.")]
Clusters = Annotated[int | None, Option(min=2, max=100, help="The number of clusters, k.")]


@commands.callback(invoke_without_command=True)
def dashboard(
    context: typer.Context,
    port: Annotated[int | None, Option(help="The dashboard's port.")] = None,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
) -> None:
    """Find the suspicious groups among insurance claims. With no command, open the dashboard."""
    if version:
        print(f"Claimscope {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        package = Path(__file__).parent
        # A wheel carries the dashboard inside the package; a checkout has it alongside.
        folder = package / "dashboard" if (package / "dashboard").is_dir() else package.parent
        options = [] if port is None else ["--server.port", str(port)]
        launch = [sys.executable, "-m", "streamlit", "run", "app.py", *options]
        with subprocess.Popen(launch, cwd=folder) as server:
            signal.signal(signal.SIGTERM, lambda *_: server.terminate())
            raise typer.Exit(server.wait())


@commands.command()
def sample(
    out: Out, rows: Annotated[int, Option(help="How many claims.")] = 20_000, seed: Seed = 0
) -> None:
    """Write synthetic claims."""
    from engine.claims.sample import sample_claims
    from engine.output.tables import Export, check_destination

    check_destination(out)
    with status("Writing"):
        Export(sample_claims(rows, seed)).save(out)
    say(f"Wrote {rows:,} synthetic claims to {out}.")


@commands.command()
@takes_source
def inspect(
    source: Source,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show how a file is read: its rows, its columns' kinds, and what is left out."""
    from engine.output.profile import file_profile

    profile = file_profile(source.analysis(guess_label=True))
    if as_json:
        print(json.dumps(profile, indent=2))
        return
    fields = ("name", "kind", "missing", "min", "max", "excluded")
    table = Table(*fields, title=f"{profile['rows']:,} rows")
    for column in profile["columns"]:
        table.add_row(*(Text(printable("" if column[f] is None else column[f])) for f in fields))
    Console().print(table)
    print("\n".join(map(printable, profile["checks"])))


@commands.command()
@takes_source
def flag(
    source: Source,
    out: Out,
    every_claim: Annotated[bool, Option("--all", help="Write every claim, in file order.")] = False,
    clusters: Clusters = None,
    beta: Annotated[float | None, Option(help="The weight of the leading features.")] = None,
    partition: Annotated[int | None, Option(help="How many features lead.")] = None,
    include: Annotated[
        list[str] | None, Option(help="A column to use although it is left out.")
    ] = None,
    exclude: Annotated[list[str] | None, Option(help="A column to leave out.")] = None,
) -> None:
    """Write the flagged claims, riskiest first. Without --label, the unusual ones."""
    from engine.output.results import Results, flagged_totals
    from engine.output.tables import check_destination

    check_destination(out, source.file)
    analysis = source.analysis().with_columns(include or [], exclude or [])
    analysis = analysis.with_clustering(n_clusters=clusters, beta=beta, partition=partition)
    results = Results(analysis, follow("Scoring claims", analysis.score_claims()))
    with status("Writing"):
        rows = results.all_rows() if every_claim else results.riskiest_first()
        results.export(rows).save(out)
    warn(analysis)
    totals = flagged_totals(analysis)
    say(
        f"Flagged {totals.claims:,} of {len(analysis.claims):,} claims; wrote {len(rows):,} to "
        f"{out}."
    )
    if analysis.outcome is not None and (quality := results.quality) is not None:
        say(quality.sentence(analysis.outcome.noun).replace("**", ""))


@commands.command()
@takes_source
def hotspots(
    source: Source,
    out: Annotated[Path, Option(help="The file to write: .csv, .xlsx, .parquet or .geojson.")],
    areas: Annotated[str | None, Option(help="cells, states or countries.")] = None,
    resolution: Annotated[int | None, Option(min=1, max=9, help="Of the H3 cells.")] = None,
    radius: Annotated[float, Option(min=0, help="The largest hotspot's radius, in km.")] = 100,
) -> None:
    """Write a row per area, with its fraud rate tested against chance."""
    from engine.geo.areas import MapSettings
    from engine.output.hotspots import find_hotspots, to_geojson
    from engine.output.survey import survey_of
    from engine.output.tables import FORMATS, Export, check_destination, whole_file

    check_destination(out, source.file, (*FORMATS, "geojson"))
    analysis = source.analysis().changed(map_settings=MapSettings(areas, resolution, radius))
    with status("Placing claims"):
        survey = survey_of(analysis)
    found = follow("Scanning", find_hotspots(survey))
    if out.suffix.lower() == ".geojson":
        with whole_file(out) as stream:
            stream.write(to_geojson(found.report))
    else:
        Export(found.report, "Areas").save(out)
    warn(analysis)
    say(survey.coverage)
    say(found.sentence)


@commands.command()
@takes_source
def compare(
    source: Source,
    out: Out,
    method: Annotated[list[str] | None, Option(help="A method to run; by default, all.")] = None,
    clusters: Clusters = None,
) -> None:
    """Write a row per clustering method, measured on the same held-out claims."""
    from engine.clustering.methods import METHODS
    from engine.comparison import arena_of, entrants
    from engine.evaluation.metrics import metrics_for
    from engine.evaluation.standings import Standings
    from engine.output.tables import Export, check_destination

    check_destination(out, source.file)
    field = entrants(method or list(METHODS), {})
    analysis = source.analysis().with_clustering(clusters)
    arena, metric = arena_of(analysis), next(iter(metrics_for(analysis.n_classes)))
    standings = Standings(arena, follow("Comparing", arena.compete(field)), metric)
    Export(standings.leaderboard, "Methods").save(out)
    warn(analysis)
    say(f"Compared on {len(arena.rows):,} of {len(analysis.claims):,} claims. {standings.sentence}")


def main() -> None:
    try:
        sys.exit(commands(prog_name="claimscope", standalone_mode=False))
    except InputError as error:
        say(str(error))
    except typer.TyperException as error:
        say(f"{error.format_message().rstrip('.')}: see claimscope --help.")
    except typer.Abort:
        sys.exit(130)
    sys.exit(2)
