"""Scoring a file, or a folder of parts one at a time, so that no more than a part is in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product
from pathlib import Path

from engine.claims.checks import check_reading
from engine.core.arrays import Array
from engine.core.errors import InputError, NoClaimsError
from engine.core.files import whole_file
from engine.core.progress import Step, finish
from engine.core.threads import Workers, long_tasks
from engine.core.wording import listed
from engine.export.results import ADDED_COLUMNS
from engine.export.scored_claims import export_scored
from engine.export.tables import Export, format_of, table_writer
from engine.reading.folders import Folder, with_partitions
from engine.reading.notations import ambiguity
from engine.reading.options import ReadOptions
from engine.reading.reader import file_bytes, parse_cells
from engine.scoring.drift import Drift
from engine.storage.model_file import model_from_json

_NAMED_PARTS = 5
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
    notations: dict[str, str] = field(default_factory=dict)
    assumed: frozenset[str] = frozenset()


@dataclass(frozen=True)
class ScoringSummary:
    n_claims: int
    notes: list[str]


def _score(task: _Task) -> _Done:
    model, prefix = _model(*task.model), f"{task.name}: " if task.is_part else ""
    try:
        cells = parse_cells(task.content, task.name, model.schema.options(task.options))
        claims = model.schema.read(with_partitions(cells))
    except InputError as error:
        if task.is_part and isinstance(error, NoClaimsError):
            return _Done(task.name, [])
        raise InputError(f"{prefix}{error}") from error
    table = model.schema.transform(claims)
    notes = [
        f"{prefix}{finding}"
        for finding in check_reading(claims)
        if finding.serious or finding.counts_rows
    ]
    if claims.sha256 == model.origin.sha256:
        notes.append(
            "The model learned from this very file: for scores that saw no label, use flag."
        )
    export = export_scored(model, claims, finish(model.score(table)))
    return _Done(
        task.name, notes, export, Drift.of(model, table).counts, claims.notations, claims.assumed
    )


def _check_destination(out: Path, folder: Path) -> None:
    if out.resolve().is_relative_to(folder.resolve()):
        raise InputError(f'"{out}" would become a part of "{folder}": write it somewhere else.')
    if format_of(out) == "xlsx":
        raise InputError("A folder is written part by part: end --out in .csv or .parquet.")


def _with_columns(done: _Done, export: Export, columns: list[str]) -> Export:
    """In the first part's order and spelling, with blanks for those that it lacks."""
    n_added = len(ADDED_COLUMNS)
    spellings = {name.casefold(): name for name in columns[:-n_added]}
    own = export.table.columns[:-n_added]
    if extra := [name for name in own if name.casefold() not in spellings]:
        raise InputError(
            f'{done.name} has a column "{extra[0]}" that the first part lacks: give every part the '
            "same columns."
        )
    names = [*(spellings[name.casefold()] for name in own), *columns[-n_added:]]
    table = export.table.set_axis(names, axis=1).reindex(columns=columns, fill_value="")
    return replace(export, table=table)


class _Notations:
    """A part that showed no notation was read in the model's, which another may then disprove."""

    def __init__(self) -> None:
        self._seen: dict[str, dict[tuple[str, bool], str]] = {}

    def check(self, done: _Done) -> None:
        for column, notation in done.notations.items():
            seen = self._seen.setdefault(column.casefold(), {})
            seen.setdefault((notation, column in done.assumed), done.name)
            assumed = ((each, part) for (each, is_assumed), part in seen.items() if is_assumed)
            for (earlier, part), ((shown, _), other) in product(assumed, seen.items()):
                if shown != earlier:
                    raise ambiguity(
                        f'Column "{column}" is written {shown} in {other}, but in {part} it could '
                        f"be {earlier}, as the model's was",
                        (shown, earlier),
                    )


def score_files(
    source: Path, model: Path, options: ReadOptions, out: Path, workers: Workers | None = None
) -> Iterator[Step[ScoringSummary]]:
    """Write every claim to `out` in order, whole or not at all."""
    model_json = file_bytes(model)
    saved = _model(model_json, f'"{model}"')
    if is_folder := source.is_dir():
        _check_destination(out, source)
    folder = Folder.at(source) if is_folder else Folder([source.name], [])
    root = source if is_folder else source.parent
    tasks = (
        _Task((model_json, f'"{model}"'), name, file_bytes(root / name), options, is_folder)
        for name in folder.parts
    )
    # Here each part already keeps every core busy.
    results = map(_score, tasks) if workers is None else long_tasks(_score, tasks, workers)
    columns: list[str] = []
    levels: dict[str, Array] = {}
    notes, empty, notations = list[str](), list[str](), _Notations()
    n_claims = n_parts = 0
    with whole_file(out) as stream, table_writer(stream, format_of(out)) as write:
        for done in results:
            notes += done.notes
            notations.check(done)
            if done.export is None:
                empty.append(done.name)
            else:
                columns = columns or list(done.export.table)
                write(_with_columns(done, done.export, columns))
                levels = {name: levels.get(name, 0) + n for name, n in done.levels.items()}
                n_claims += len(done.export.table)
            # Otherwise this part would stay in memory while the next is scored.
            del done
            n_parts += 1
            yield Step(n_parts / len(folder.parts))
        if not n_claims:
            raise InputError(f'No part in "{source}" has any claims: export them again.')
    skipped = {
        "Parts with no claims": empty,
        "Not scored, as only .csv, .tsv, .jsonl and Parquet files are": folder.others,
    }
    notes += [f"{why}: {listed(names, _NAMED_PARTS)}." for why, names in skipped.items() if names]
    yield Step(1.0, ScoringSummary(n_claims, [*notes, Drift(saved, levels).sentence]))
