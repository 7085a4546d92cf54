"""Scoring a file, or a folder of parts one at a time, so that no more than a part is in memory."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from engine.claims.checks import check_reading
from engine.claims.options import ReadOptions
from engine.claims.reader import file_bytes, parse_cells
from engine.errors import InputError, NoClaimsError
from engine.kernels.tiles import Array
from engine.output.model_file import model_from_json
from engine.output.scored_claims import export_scored
from engine.output.tables import Export, format_of, table_writer, whole_file
from engine.progress import Step, finish
from engine.review.drift import Drift
from engine.threads import Workers, long_tasks

_PART_NAME = re.compile(r"\.(parquet|pq|[ct]sv|[ct]sv\.gz)$", re.IGNORECASE)
_model = lru_cache(maxsize=1)(model_from_json)


@dataclass(frozen=True, eq=False)
class _Task:
    """All that another machine needs to score one part."""

    model: tuple[bytes, str]  # its JSON, and what to call it
    name: str
    content: bytes
    options: ReadOptions
    is_part: bool


@dataclass(frozen=True, eq=False)
class _Done:
    name: str
    notes: list[str]
    export: Export | None = None  # None for a part with no claims
    levels: dict[str, Array] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    n_claims: int
    notes: list[str]


def _score(task: _Task) -> _Done:
    model, prefix = _model(*task.model), f"{task.name}: " * task.is_part
    try:
        cells = parse_cells(task.content, task.name, model.schema.options(task.options))
        claims = model.schema.read(cells)
    except InputError as error:
        if task.is_part and isinstance(error, NoClaimsError):
            return _Done(task.name, [f"{prefix}It has no claims."])
        raise InputError(f"{prefix}{error}") from error
    table = model.schema.table(claims)
    notes = [f"{prefix}{finding}" for finding in check_reading(claims) if finding.serious]
    if claims.sha256 == model.origin.sha256:
        notes.append(
            "The model learned from this very file: for scores that saw no label, use flag."
        )
    export = export_scored(model, claims, finish(model.score(table)))
    return _Done(task.name, notes, export, Drift.of(model, table).counts)


def _find_parts(folder: Path, out: Path) -> tuple[list[Path], list[str]]:
    """The parts in the order of their names, 2 before 10; and a note on any other file."""
    if out.resolve().is_relative_to(folder.resolve()):
        raise InputError(f'"{out}" would become a part of "{folder}": write it somewhere else.')
    if format_of(out) == "xlsx":
        raise InputError("A folder is written part by part: end --out in .csv or .parquet.")
    names = [
        str(path.relative_to(folder))
        for path in folder.rglob("*")
        # Spark and Dask keep their bookkeeping under such names.
        if path.is_file() and not any(n[0] in "._" for n in path.relative_to(folder).parts)
    ]
    names.sort(key=lambda name: (re.sub(r"\d+", lambda n: n[0].zfill(20), name), name))
    if not (parts := [folder / name for name in names if _PART_NAME.search(name)]):
        raise InputError(f'"{folder}" holds no .csv or .parquet file: check the path.')
    others = [name for name in names if not _PART_NAME.search(name)]
    return parts, [f"{name}: Not scored, as it is neither CSV nor Parquet." for name in others]


def _with_columns(done: _Done, export: Export, columns: list[str]) -> Export:
    """In the first part's order and spelling, with blanks for those that it lacks."""
    spellings = {name.casefold(): name for name in columns}
    if extra := [name for name in export.table if name.casefold() not in spellings]:
        raise InputError(
            f'{done.name} has a column "{extra[0]}" that the first part lacks: give every part the '
            "same columns."
        )
    table = export.table.rename(columns=lambda name: spellings[name.casefold()])
    return replace(export, table=table.reindex(columns=columns, fill_value=""))


def score_files(
    source: Path, model: Path, options: ReadOptions, out: Path, workers: Workers | None = None
) -> Iterator[Step[Outcome]]:
    """Write every claim to `out` in order, whole or not at all."""
    model_json = file_bytes(model)
    saved = _model(model_json, f'"{model}"')
    is_folder = source.is_dir()
    parts, notes = _find_parts(source, out) if is_folder else ([source], [])
    names = [str(part.relative_to(source)) if is_folder else part.name for part in parts]
    tasks = (
        _Task((model_json, f'"{model}"'), name, file_bytes(part), options, is_folder)
        for name, part in zip(names, parts, strict=True)
    )
    # Here each part already keeps every core busy.
    results = map(_score, tasks) if workers is None else long_tasks(_score, tasks, workers)
    columns: list[str] = []
    levels: dict[str, Array] = {}
    n_claims = n_parts = 0
    with whole_file(out) as stream, table_writer(stream, format_of(out)) as write:
        for done in results:
            notes += done.notes
            if done.export is not None:
                columns = columns or list(done.export.table)
                write(_with_columns(done, done.export, columns))
                levels = {name: levels.get(name, 0) + n for name, n in done.levels.items()}
                n_claims += len(done.export.table)
            # Otherwise this part would stay in memory while the next is scored.
            del done
            n_parts += 1
            yield Step(n_parts / len(parts))
        if not n_claims:
            raise InputError(f'No part in "{source}" has any claims: export them again.')
    yield Step(1.0, Outcome(n_claims, [*notes, Drift(saved, levels).sentence]))
