"""The commands that make and inspect files."""

import json
from typing import Annotated

from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text
from typer import Option

from engine.cli.claims_file import AnalysedFile, takes_file
from engine.cli.options import Out, Seed
from engine.cli.terminal import printable, say, status
from engine.core.wording import counted
lazy from engine.claims.sample import sample_claims
lazy from engine.export.profile import file_profile
lazy from engine.export.tables import Export, check_destination


def sample(
    out: Out, rows: Annotated[int, Option(help="How many claims.")] = 20_000, seed: Seed = 0
) -> None:
    """Write synthetic claims."""

    check_destination(out)
    with status("Writing"):
        Export(sample_claims(rows, seed)).save(out)
    say(f"Wrote {counted(rows, 'synthetic claim')} to {out}.")


@takes_file
def inspect(
    source: AnalysedFile,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show how a file is read: its rows, its columns' kinds, and what is left out."""

    profile = file_profile(analysis := source.analysis(guess_label=True))
    if analysis.outcome is not None:
        profile["checks"].insert(0, analysis.outcome.sentence)
    if as_json:
        print(json.dumps(profile, indent=2))
        return
    fields = ("name", "kind", "missing", "min", "max", "excluded")
    table = Table(
        *(Column(field, overflow="fold") for field in fields), title=counted(profile["rows"], "row")
    )
    for column in profile["columns"]:
        table.add_row(*(Text(printable("" if column[f] is None else column[f])) for f in fields))
    # A name is to be copied into another command, so it is never cut or broken.
    table.columns[0].min_width = max(cell_len(column["name"]) for column in profile["columns"])
    Console(width=max(Console().width, table.columns[0].min_width + 90)).print(table)
    print("\n".join(map(printable, profile["checks"])))
