"""A saved model: one JSON file."""

from contextlib import suppress
from pathlib import Path

from engine.core.errors import InputError
from engine.export.tables import check_destination, whole_file
from engine.scoring.model import Model
from engine.storage.documents import from_json, to_json


def model_json(model: Model) -> bytes:
    return to_json("model", model)


def check_model_destination(path: Path, *others: Path) -> None:
    """A model's name is free, so a slip of the hand could aim it at any file."""
    check_destination(path, *others, formats=None)
    if path.is_file() and path.stat().st_size:
        with suppress(OSError), path.open("rb") as stream:
            if b'"claimscope model"' in stream.read(100):
                return
        raise InputError(f'"{path}" is not a model, and would be lost: choose another name.')


def save_model(model: Model, path: Path) -> None:
    with whole_file(path) as stream:
        stream.write(model_json(model))


def model_from_json(text: bytes, source: str) -> Model:
    return from_json("model", Model, text, source)
