"""A saved analysis's folder: its claims in Parquet, and its settings and model in JSON."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from engine.analysis.analysis import Analysis
from engine.cases.fitting import Fit
from engine.claims.roles import Roles
from engine.core.errors import InputError
from engine.features.space import Preparation, Weighting
from engine.geo.areas import MapSettings
from engine.reading.claims import Claims
from engine.reading.column import Column
from engine.reading.options import ReadOptions
from engine.reading.reader import type_columns
from engine.scoring.backtest import Backtest
from engine.scoring.cluster_model import ClusterSettings
from engine.scoring.flags import FlagRule
from engine.scoring.model import Model
from engine.scoring.workload import ReviewSettings
from engine.storage.documents import Format, compact
from engine.storage.model_file import MODEL, model_document, model_from_document
from engine.storage.schemas import MODEL_KEYS, converter_for

# No column of claims has an empty name.
_LINES, _FACTS = "", b"claimscope"
SETTINGS = (
    "roles features pools_rare_values preparation clustering flag_rule map_settings review "
    "n_topics seed book"
).split()
_converter = converter_for(
    {
        Roles: MODEL_KEYS[Roles],
        Preparation: "encoding ranking own_order top_n",
        ClusterSettings: "n_clusters weighting method option",
        Weighting: "beta partition learned",
        FlagRule: "false_discovery_rate least_lift riskiest_share small_share fence overrides",
        MapSettings: "level resolution largest_radius_km dates clusters",
        ReviewSettings: "capacity by_loss cost recovery typical_amount ranker",
        Fit: "model backtest learned decisions_sentence last_decision",
        Backtest: "method chosen risks is_fraud amounts design_effect",
        Claims: "name columns lines sha256 options header_line set_aside uneven_lines has_header "
        "sheets delimiter machine_numbers notations assumed synthetic encoding namesakes",
        ReadOptions: "sheet encoding delimiter header_line decimal date_order kinds missing",
    }
)
# A model is a document of its own, with its own version. Columns are stored in Parquet.
_converter.register_unstructure_hook(Model, model_document)
_converter.register_structure_hook(Model, lambda model, _: model_from_document(model, "Its model"))
_converter.register_unstructure_hook(Column, lambda _column: None)
_converter.register_structure_hook(Column, lambda _column, _: None)


def _analysis_to_version_2(work: dict[str, Any]) -> None:
    """The rest needs the claims: see `_with_version_1_choices`."""
    work["settings"] |= {"pools_rare_values": False, "book": None}
    work["settings"]["flag_rule"]["riskiest_share"] = 0.05
    if (fit := work["fit"]) is not None:
        fit["model"] = MODEL.pack(fit["model"]) | {"version": 1}
        fit["backtest"]["design_effect"] = 1.0
        # It was a checksum, and 0 for none. Any other value offers a refit.
        fit["last_decision"] = -fit.pop("decisions_seen")


def _claims_to_version_2(claims: dict[str, Any]) -> None:
    claims |= {"encoding": None, "namesakes": []}
    claims["options"]["encoding"] = None


_ANALYSIS = Format("analysis", [_analysis_to_version_2])
_CLAIMS = Format("claims", [_claims_to_version_2])


def write_folder(folder: Path, analysis: Analysis, fit: Fit | None) -> None:
    """It is on the disk when this returns."""
    settings = {name: _converter.unstructure(getattr(analysis, name)) for name in SETTINGS}
    work = {"settings": settings, "fit": _converter.unstructure(fit)}
    work["has_new_claims"] = analysis.new_claims is not None
    folder.parent.mkdir(0o700, exist_ok=True)
    folder.mkdir(0o700)
    for file, claims in (("claims", analysis.claims), ("new_claims", analysis.new_claims)):
        if claims is not None:
            _store(folder / f"{file}.parquet", _to_parquet(claims))
    _store(folder / "analysis.json", compact(_ANALYSIS.pack(work)))
    for directory in (folder, folder.parent):
        _flush(directory)


def read_folder(folder: Path, source: str) -> tuple[Analysis, Fit | None]:
    """`source` names it in a message."""
    try:
        with _ANALYSIS.reading(source):
            document = json.loads((folder / "analysis.json").read_bytes())
            work, kinds = _ANALYSIS.unpack(document, source), get_type_hints(Analysis)
            settings = {n: _converter.structure(work["settings"][n], kinds[n]) for n in SETTINGS}
            fit = work["fit"] and _converter.structure(work["fit"], Fit)
        claims = type_columns(read_claims_file(folder / "claims.parquet", source))
        new = (
            read_claims_file(folder / "new_claims.parquet", source)
            if work["has_new_claims"]
            else None
        )
    except (OSError, pa.ArrowException, UnicodeError) as error:
        raise InputError(
            f"{source} has a damaged or missing file, and was left as it is: restore a copy of "
            f'"{folder}", or upload the claims again.'
        ) from error
    analysis = Analysis(claims=claims, new_claims=new, **settings)
    return _with_version_1_choices(analysis) if document["version"] == 1 else analysis, fit


def _with_version_1_choices(analysis: Analysis) -> Analysis:
    """It took the rarer of two values for fraud, knew clusters by number, and read some columns
    as other kinds."""
    analysis = analysis.with_features(analysis.features)
    if (outcome := analysis.outcome) and analysis.n_classes == 2 and outcome.positive is None:
        analysis = replace(analysis, roles=replace(analysis.roles, positive=outcome.classes[1]))
    rule, mapped = analysis.flag_rule, map(int, analysis.map_settings.clusters)
    overrides = tuple((analysis.cluster_keys[int(number)], on) for number, on in rule.overrides)
    return analysis.changed(flag_rule=replace(rule, overrides=overrides)).with_mapped_clusters(
        mapped
    )


def _store(path: Path, content: bytes | pa.Buffer) -> None:
    path.touch(0o600)
    with path.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _flush(directory: Path) -> None:
    """So that its entries outlast a power cut. Windows cannot open a folder, and has no need to."""
    if os.name == "posix":
        descriptor = os.open(directory, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)


def _to_parquet(claims: Claims) -> pa.Buffer:
    """The cells as written and their lines, with how the file was read in the metadata."""
    cells = {name: column.written for name, column in claims.columns.items()}
    bare = replace(claims, columns={}, lines=np.empty(0, np.int64))
    facts = compact(_CLAIMS.pack(_converter.unstructure(bare)))
    stream = pa.BufferOutputStream()
    table = pa.table(cells | {_LINES: claims.lines}, metadata={_FACTS: facts})
    pyarrow.parquet.write_table(table, stream, write_page_checksum=True)
    return stream.getvalue()


def read_claims_file(path: Path, source: str) -> Claims:
    with pyarrow.parquet.ParquetFile(path, page_checksum_verification=True) as file:
        table = file.read()
    with _CLAIMS.reading(source):
        document = json.loads((table.schema.metadata or {})[_FACTS])
        facts = _converter.structure(_CLAIMS.unpack(document, source), Claims)
    columns = {name: Column.unread(name, table[name]) for name in table.column_names[:-1]}
    return replace(facts, columns=columns, lines=table.columns[-1].to_numpy())
