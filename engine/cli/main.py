"""The `claimscope` command: the dashboard, and the batch commands.

Commands import the engine's heavy parts lazily, so that help and mistakes come back at once.
"""

import signal
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from engine import __version__
from engine.cli import evaluate, explore, models, prepare
from engine.cli.process import prepare_for_a_batch
from engine.cli.terminal import say
from engine.core.errors import InputError

commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
for command in (
    prepare.sample,
    prepare.inspect,
    explore.flag,
    explore.hotspots,
    explore.narratives,
    evaluate.compare,
    evaluate.experiment,
    models.fit,
    models.score,
):
    commands.command()(command)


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
    if context.invoked_subcommand is not None:
        prepare_for_a_batch()
    else:
        package = Path(__file__).parents[1]
        # A wheel carries the dashboard inside the package; a checkout has it alongside.
        folder = package / "dashboard" if (package / "dashboard").is_dir() else package.parent
        options = [] if port is None else ["--server.port", str(port)]
        launch = [sys.executable, "-m", "streamlit", "run", "app.py", *options]
        with subprocess.Popen(launch, cwd=folder) as server:
            signal.signal(signal.SIGTERM, lambda *_: server.terminate())
            raise typer.Exit(server.wait())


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
