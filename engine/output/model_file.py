"""A saved model: one JSON file."""

from pathlib import Path

from engine.output.documents import from_json, to_json
from engine.output.tables import whole_file
from engine.review.model import Model


def model_json(model: Model) -> bytes:
    return to_json("model", model)


def save_model(model: Model, path: Path) -> None:
    with whole_file(path) as stream:
        stream.write(model_json(model))


def model_from_json(text: bytes, source: str) -> Model:
    return from_json("model", Model, text, source)
