"""The options of every command that reads a claims file."""

import inspect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from engine.cli.options import Seed
from engine.cli.terminal import status
from engine.core.errors import InputError
from engine.reading.options import ReadOptions
lazy from engine.analysis.analysis import Analysis
lazy from engine.claims.roles import propose_roles, with_named_roles
lazy from engine.reading.reader import read_cells, type_columns


def _reading(help_text: str) -> Any:
    return Option(help=help_text, rich_help_panel="Reading the file", show_default=False)


@dataclass(frozen=True)
class ClaimsFile:
    file: Annotated[Path, Argument(help="Text, Excel, Parquet, JSON, SAS, SPSS or Stata.")]
    sheet: Annotated[str | None, _reading("The workbook's sheet.")] = None
    encoding: Annotated[str | None, _reading("Of the text, such as windows-1250.")] = None
    delimiter: Annotated[str | None, _reading("comma, semicolon, tab, pipe or space.")] = None
    header_line: Annotated[int | None, _reading("The line of the column names; 0 for none.")] = None
    decimal: Annotated[str | None, _reading("point (1,234.50) or comma (1.234,50).")] = None
    date_order: Annotated[str | None, _reading("day-first, month-first or year-first.")] = None

    def options(self, **columns: Any) -> ReadOptions:
        given = {field.name: getattr(self, field.name) for field in fields(ClaimsFile)[1:]}
        return ReadOptions.given(**given, **columns)


@dataclass(frozen=True)
class AnalysedFile(ClaimsFile):
    """A file to analyse."""

    label: Annotated[str | None, Option(help="The column that says which claims were fraud.")] = (
        None
    )
    positive: Annotated[str | None, Option(help="The label's value that means fraud.")] = None
    seed: Seed = 0
    kind: Annotated[list[str] | None, _reading("COLUMN=KIND, to overrule a column's kind.")] = None
    missing: Annotated[list[str] | None, _reading('COLUMN=NUMBER, where it means "unknown".')] = (
        None
    )
    role: Annotated[list[str] | None, _reading("ROLE=COLUMN, such as claim_id=Ref.")] = None

    def labelled_analysis(self) -> Analysis:
        if self.label is None:
            raise InputError("This command learns from a label: name its column with --label.")
        return self.analysis()

    def analysis(self, guess_label: bool = False) -> Analysis:
        """The file's default analysis."""

        try:
            missing = {name: float(number) for name, number in _pairs(self.missing, "--missing")}
        except ValueError as error:
            raise InputError("--missing takes COLUMN=NUMBER, such as Age=0.") from error
        options = self.options(kinds=_pairs(self.kind, "--kind"), missing=missing)
        # The rest of the engine takes a second to load, which a large file hides.
        with status("Reading"), ThreadPoolExecutor(1) as loader:
            loader.submit(import_module, "engine.analysis.analysis")
            claims = type_columns(read_cells(self.file, options))

        roles = with_named_roles(propose_roles(claims), claims, _pairs(self.role, "--role"))
        label = roles.label if guess_label else None
        if self.label is not None:
            label = claims[self.label].name
        if label is None and self.positive is not None:
            raise InputError("--positive names a value of the label: give --label too.")
        return Analysis.start(claims, roles.labelled(label, self.positive), self.seed)


def takes_file(command: Callable[..., None]) -> Callable[..., None]:
    """Typer reads options from a signature: put the first parameter's fields in its place."""
    first, *own = inspect.signature(command).parameters.values()
    source = first.annotation

    @wraps(command)
    def run(**given: Any) -> None:
        command(source(**{field.name: given.pop(field.name) for field in fields(source)}), **given)

    file, *shared = inspect.signature(source).parameters.values()
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (file, *own, *shared)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _pairs(values: list[str] | None, option: str) -> list[tuple[str, str]]:
    if wrong := [value for value in values or [] if "=" not in value]:
        raise InputError(f'{option} got "{wrong[0]}": write it as COLUMN=VALUE.')
    return [(name, value) for name, _, value in (pair.rpartition("=") for pair in values or [])]
