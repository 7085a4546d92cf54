"""Claimscope's own JSON files: a format's name and version, a checksum, and the content.

The content is a dataclass, field by field. So renaming a stored field changes the format, and
needs a new version with a migration; tests/stored holds files of each version.
"""

import hashlib
import json
from typing import Any, get_origin

import numpy as np
import pandas as pd
from cattrs import BaseValidationError
from cattrs.preconf.json import make_converter

from engine import __version__
from engine.core.errors import InputError
from engine.reading.column import Column
from engine.scoring.cluster_model import Centres, ClusterModel

VERSION = 2

_converter = make_converter()


def _is_array(kind: Any) -> bool:
    return np.ndarray in (kind, get_origin(kind))


def _stored_apart(_document: Any, _kind: type) -> Any:
    raise ValueError("Columns are stored in Parquet.")


_converter.register_unstructure_hook_func(
    _is_array, lambda array: {"type": array.dtype.name, "values": array.tolist()}
)
_converter.register_structure_hook_func(
    _is_array, lambda document, _: np.array(document["values"], document["type"])
)
_converter.register_unstructure_hook(pd.Index, pd.Index.tolist)
_converter.register_structure_hook(pd.Index, lambda names, _: pd.Index(names, dtype="str"))
_converter.register_structure_hook(Column, _stored_apart)
_converter.register_structure_hook(
    ClusterModel | Centres, lambda document, _: _converter.structure(document, Centres)
)


def _compact(document: Any) -> bytes:
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode()


def to_json(name: str, content: Any) -> bytes:
    """`name` says what it is, as in "model"."""
    body = _compact(_converter.unstructure(content))
    head = {"format": f"claimscope {name}", "version": VERSION, "written_by": __version__}
    head["sha256"] = hashlib.sha256(body).hexdigest()
    return _compact(head).removesuffix(b"}") + b',"content":' + body + b"}"


def from_json[Content](name: str, kind: type[Content], text: bytes | str, source: str) -> Content:
    """`source` names the file in a message."""
    try:
        document = json.loads(text)
        if document["format"] != f"claimscope {name}":
            raise KeyError("format")
        if document["version"] > VERSION:
            raise newer(source)
        if hashlib.sha256(_compact(document["content"])).hexdigest() != document["sha256"]:
            raise KeyError("sha256")
        return _converter.structure(document["content"], kind)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError, BaseValidationError) as error:
        raise InputError(
            f"{source} is damaged or is not a Claimscope {name}, and was left as it is: restore "
            "a copy, or make it again."
        ) from error


def version_of(text: bytes) -> int:
    """Of a document that `from_json` has read."""
    return int(json.loads(text)["version"])


def newer(source: str) -> InputError:
    return InputError(
        f"{source} was written by a newer Claimscope, and was left as it is: upgrade to open it."
    )
