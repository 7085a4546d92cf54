"""Claimscope's own JSON files: a format's name and version, a checksum, and the content."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from cattrs import BaseValidationError

from engine import __version__
from engine.core.errors import InputError


@dataclass(frozen=True)
class Format:
    name: str
    # Each changes a version's content, in place, into the next one's. The first is from version 1.
    migrations: Sequence[Callable[[dict[str, Any]], None]]

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def pack(self, content: dict[str, Any]) -> dict[str, Any]:
        head = {
            "format": f"claimscope {self.name}",
            "version": self.version,
            "written_by": __version__,
        }
        return head | {"sha256": _checksum(content), "content": content}

    def unpack(self, document: dict[str, Any], source: str) -> dict[str, Any]:
        """The content, as the latest version has it. `source` names the file in a message."""
        if document["format"] != f"claimscope {self.name}" or document["version"] < 1:
            raise KeyError("format")
        if document["version"] > self.version:
            raise newer(source)
        content: dict[str, Any] = document["content"]
        if _checksum(content) != document["sha256"]:
            raise KeyError("sha256")
        for migrate in self.migrations[document["version"] - 1 :]:
            migrate(content)
        return content

    @contextmanager
    def reading(self, source: str) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, RecursionError, BaseValidationError) as error:
            raise InputError(
                f"{source} is damaged or is not a Claimscope {self.name}, and was left as it is: "
                "restore a copy, or make it again."
            ) from error


def compact(document: Any) -> bytes:
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode()


def _checksum(content: Any) -> str:
    return hashlib.sha256(compact(content)).hexdigest()


def newer(source: str) -> InputError:
    return InputError(
        f"{source} was written by a newer Claimscope, and was left as it is: upgrade to open it."
    )
