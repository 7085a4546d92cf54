"""Writing a file whole or not at all, and never over the input."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from engine.core.errors import InputError


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A stream that replaces `path` only once it has been written to the end."""
    try:
        with tempfile.TemporaryDirectory(prefix=".claimscope-", dir=path.parent) as folder:
            with (draft := Path(folder) / "draft").open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f'Cannot write "{path}" ({error.strerror}): choose another place.'
        ) from error


def check_writable(path: Path, *others: Path) -> None:
    """Refuse before the work what would fail, or destroy the input, after it."""
    if not path.parent.is_dir() or path.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f'Cannot write "{path}": name a file in a folder that you can write to.')
    for other in others:
        both_exist = path.exists() and other.exists()
        if path.samefile(other) if both_exist else path.resolve() == other.resolve():
            raise InputError(f'"{path}" is the input file or another output: choose another name.')
