"""A saved model: one JSON file."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine.core.errors import InputError
from engine.core.files import check_writable, whole_file
from engine.scoring.model import Model
from engine.storage.documents import Format, compact
from engine.storage.schemas import MODEL_KEYS, converter_for


def _to_version_2(model: dict[str, Any]) -> None:
    """Version 1 flagged only clusters, which were BPW K-means'."""
    model |= {"flags_by_hand": {}, "high_risks": {}}
    for centres in (model["clusters"], model["ensemble"]["cluster_model"]["clusters"]):
        centres |= {"by_angle": False, "noise": None}
    for column in (*model["schema"]["needed"], *model["schema"]["optional"]):
        column["date_code"] = None


MODEL = Format("model", [_to_version_2])
_converter = converter_for(MODEL_KEYS)


def model_document(model: Model) -> dict[str, Any]:
    return MODEL.pack(_converter.unstructure(model))


def model_from_document(document: dict[str, Any], source: str) -> Model:
    return _converter.structure(MODEL.unpack(document, source), Model)


def model_json(model: Model) -> bytes:
    return compact(model_document(model))


def check_model_destination(path: Path, *others: Path) -> None:
    """A model's name is free, so a slip of the hand could aim it at any file."""
    check_writable(path, *others)
    if path.is_file() and path.stat().st_size:
        with suppress(OSError), path.open("rb") as stream:
            if b'"claimscope model"' in stream.read(100):
                return
        raise InputError(f'"{path}" is not a model, and would be lost: choose another name.')


def save_model(model: Model, path: Path) -> None:
    with whole_file(path) as stream:
        stream.write(model_json(model))


def model_from_json(text: bytes, source: str) -> Model:
    with MODEL.reading(source):
        return model_from_document(json.loads(text), source)
