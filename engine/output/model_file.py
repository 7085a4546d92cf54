"""A saved model: one JSON file."""

from pathlib import Path

from engine.errors import InputError
from engine.output.documents import from_json, to_json
from engine.output.tables import whole_file
from engine.review.model import Model

# A model's size grows with its features and categories, never with its claims.
_MOST_BYTES = 512 * 1024**2


def model_json(model: Model) -> bytes:
    return to_json("model", model)


def save_model(model: Model, path: Path) -> None:
    with whole_file(path) as stream:
        stream.write(model_json(model))


def load_model(path: Path) -> Model:
    try:
        with path.open("rb") as stream:
            text = stream.read(_MOST_BYTES)
    except OSError as error:
        raise InputError(f'Cannot read "{path}" ({error.strerror}): check the path.') from error
    return from_json("model", Model, text, f'"{path}"')
