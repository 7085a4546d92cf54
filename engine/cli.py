"""The `claimscope` command: the dashboard, and the batch commands.

Each command imports the engine's heavy parts itself, so that help and mistakes come back at once.
"""

import json
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text
from typer import Argument, Option

from engine import __version__
from engine.errors import InputError
from engine.progress import Step, finish

if TYPE_CHECKING:
    from engine.analysis import Analysis

Result = TypeVar("Result")

commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


def _reading(help_text: str) -> Any:
    return Option(help=help_text, rich_help_panel="Reading the file", show_default=False)


File = Annotated[Path, Argument(help="CSV, TSV, text, gzip, zip, Excel or Parquet.")]
Out = Annotated[Path, Option(help="The file to write: .csv, .xlsx or .parquet.")]
Label = Annotated[str | None, Option(help="The column that says which claims were fraud.")]
Positive = Annotated[str | None, Option(help="The label's value that means fraud.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 100, help="The same seed gives the same result.")]
Sheet = Annotated[str | None, _reading("The workbook's sheet.")]
Delimiter = Annotated[str | None, _reading("comma, semicolon, tab, pipe or space.")]
HeaderLine = Annotated[int | None, _reading("The line of the column names; 0 if there is none.")]
Decimal = Annotated[str | None, _reading("point (1,234.50) or comma (1.234,50).")]
DateOrder = Annotated[str | None, _reading("day-first, month-first or year-first.")]
Kinds = Annotated[list[str] | None, _reading("COLUMN=KIND, to overrule a column's kind.")]
Missing = Annotated[list[str] | None, _reading('COLUMN=NUMBER, for a number that means "unknown".')]
RoleNames = Annotated[list[str] | None, _reading("ROLE=COLUMN, such as claim_id=Ref or state=ST.")]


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
    with _status("Writing"):
        Export(sample_claims(rows, seed)).save(out)
    _say(f"Wrote {rows:,} synthetic claims to {out}.")


@commands.command()
def inspect(
    context: typer.Context,
    file: File,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    label: Label = None,
    positive: Positive = None,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    header_line: HeaderLine = None,
    decimal: Decimal = None,
    date_order: DateOrder = None,
    kind: Kinds = None,
    missing: Missing = None,
    role: RoleNames = None,
) -> None:
    """Show how a file is read: its rows, its columns' kinds, and what is left out."""
    from engine.output.profile import file_profile

    profile = file_profile(_open(context, guess_label=True))
    if as_json:
        print(json.dumps(profile, indent=2))
        return
    fields = ("name", "kind", "missing", "min", "max", "excluded")
    table = Table(*fields, title=f"{profile['rows']:,} rows")
    for column in profile["columns"]:
        table.add_row(*(Text(_printable("" if column[f] is None else column[f])) for f in fields))
    Console().print(table)
    print("\n".join(map(_printable, profile["checks"])))


@commands.command()
def flag(
    context: typer.Context,
    file: File,
    out: Out,
    label: Label = None,
    positive: Positive = None,
    every_claim: Annotated[bool, Option("--all", help="Write every claim, in file order.")] = False,
    clusters: Annotated[
        int | None, Option(min=2, max=100, help="The number of clusters, k.")
    ] = None,
    beta: Annotated[float | None, Option(help="The weight of the leading features.")] = None,
    partition: Annotated[int | None, Option(help="How many features lead.")] = None,
    include: Annotated[
        list[str] | None, Option(help="A column to use although it is left out.")
    ] = None,
    exclude: Annotated[list[str] | None, Option(help="A column to leave out.")] = None,
    seed: Seed = 0,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    header_line: HeaderLine = None,
    decimal: Decimal = None,
    date_order: DateOrder = None,
    kind: Kinds = None,
    missing: Missing = None,
    role: RoleNames = None,
) -> None:
    """Write the flagged claims, riskiest first. Without --label, the unusual ones."""
    from engine.output.results import Results, flagged_totals
    from engine.output.tables import check_destination

    check_destination(out, file)
    analysis = _open(context).with_columns(include or [], exclude or [])
    analysis = analysis.with_clustering(n_clusters=clusters, beta=beta, partition=partition)
    results = Results(analysis, _follow("Scoring claims", analysis.score_claims()))
    with _status("Writing"):
        rows = results.all_rows() if every_claim else results.riskiest_first()
        results.export(rows).save(out)
    _warn(analysis)
    totals = flagged_totals(analysis)
    _say(
        f"Flagged {totals.claims:,} of {len(analysis.claims):,} claims; wrote {len(rows):,} to "
        f"{out}."
    )
    if analysis.outcome is not None and (quality := results.quality) is not None:
        _say(quality.sentence(analysis.outcome.noun).replace("**", ""))


@commands.command()
def hotspots(
    context: typer.Context,
    file: File,
    out: Annotated[Path, Option(help="The file to write: .csv, .xlsx, .parquet or .geojson.")],
    label: Label = None,
    positive: Positive = None,
    areas: Annotated[str | None, Option(help="cells, states or countries.")] = None,
    resolution: Annotated[int | None, Option(min=1, max=9, help="Of the H3 cells.")] = None,
    radius: Annotated[float, Option(min=0, help="The largest hotspot's radius, in km.")] = 100,
    seed: Seed = 0,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    header_line: HeaderLine = None,
    decimal: Decimal = None,
    date_order: DateOrder = None,
    kind: Kinds = None,
    missing: Missing = None,
    role: RoleNames = None,
) -> None:
    """Write a row per area, with its fraud rate tested against chance."""
    from engine.geo.areas import MapSettings
    from engine.output.hotspots import find_hotspots, to_geojson
    from engine.output.survey import survey_of
    from engine.output.tables import FORMATS, Export, check_destination, whole_file

    check_destination(out, file, (*FORMATS, "geojson"))
    analysis = _open(context).changed(map_settings=MapSettings(areas, resolution, radius))
    with _status("Placing claims"):
        survey = survey_of(analysis)
    found = _follow("Scanning", find_hotspots(survey))
    if out.suffix.lower() == ".geojson":
        with whole_file(out) as stream:
            stream.write(to_geojson(found.report))
    else:
        Export(found.report, "Areas").save(out)
    _warn(analysis)
    _say(survey.coverage)
    _say(found.sentence)


def _open(context: typer.Context, guess_label: bool = False) -> "Analysis":
    """The default analysis of the command's file, under its reading and label options."""
    from engine.analysis import Analysis
    from engine.claims.reader import read_claims
    from engine.claims.roles import propose_roles, with_named_roles

    given = context.params
    try:
        missing = {name: float(number) for name, number in _pairs(given["missing"], "--missing")}
    except ValueError as error:
        raise InputError("--missing takes COLUMN=NUMBER, such as Age=0.") from error
    options = {
        name: given[name] for name in ("sheet", "delimiter", "header_line", "decimal", "date_order")
    }
    with _status("Reading"):
        claims = read_claims(
            given["file"], kinds=_pairs(given["kind"], "--kind"), missing=missing, **options
        )
    roles = with_named_roles(propose_roles(claims), claims, _pairs(given["role"], "--role"))
    label = claims[given["label"]].name if given["label"] is not None else None
    if label is None and guess_label:
        label = roles.label
    if label is None and given["positive"] is not None:
        raise InputError("--positive names a value of the label: give --label too.")
    return Analysis.start(claims, roles.labelled(label, given["positive"]), given.get("seed", 0))


def _warn(analysis: "Analysis") -> None:
    from engine.claims.roles import propose_roles

    for finding in analysis.findings:
        if finding.serious:
            _say(str(finding))
    if analysis.outcome is None and (label := propose_roles(analysis.claims).label):
        _say(
            f'Column "{label}" looks like a label and was not used: to learn from it, give --label.'
        )


def _pairs(values: list[str] | None, option: str) -> list[tuple[str, str]]:
    if wrong := [value for value in values or [] if "=" not in value]:
        raise InputError(f'{option} got "{wrong[0]}": write it as COLUMN=VALUE.')
    return [(name, value) for name, _, value in (pair.rpartition("=") for pair in values or [])]


def _status(title: str) -> Any:
    return Console(stderr=True).status(title)


def _follow(title: str, steps: Iterator[Step[Result]]) -> Result:
    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(title, total=1)

        def shown(step: Step[Result]) -> Step[Result]:
            bar.update(task, completed=step.done)
            return step

        return finish(map(shown, steps))


def _printable(text: object) -> str:
    """A file's text must not move the cursor or recolour the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))


def _say(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def main() -> None:
    try:
        sys.exit(commands(prog_name="claimscope", standalone_mode=False))
    except InputError as error:
        _say(str(error))
    except typer.TyperException as error:
        _say(f"{error.format_message().rstrip('.')}: see claimscope --help.")
    except typer.Abort:
        sys.exit(130)
    sys.exit(2)
