"""The workspace's folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from engine.core.errors import InputError


def home() -> Path:
    named = os.environ.get("CLAIMSCOPE_HOME")
    return Path(named).expanduser() if named else user_data_path("claimscope", appauthor=False)


def analyses_folder() -> Path:
    return home() / "analyses"


def database_path() -> Path:
    return home() / "workspace.sqlite"


def marker_path() -> Path:
    """An empty file that is made once the database is, and tells a lost one from a new one."""
    return home() / "in-use"


def is_in_use() -> bool:
    """Whether anything was ever stored. Asking creates nothing."""
    with explained():
        # `Path.exists` would also say no for a folder that cannot be read.
        try:
            if database_path().stat().st_size:
                return True
        except FileNotFoundError:
            pass
        if marker_path().exists() or any(analyses_folder().glob("*/claims.parquet")):
            # Another tab may have made all three since.
            if database_path().exists() and database_path().stat().st_size:
                return True
            raise damaged()
        return False


def damaged() -> InputError:
    return InputError(
        f'The workspace "{database_path()}" is damaged, and was left as it is: restore a copy, or '
        "set CLAIMSCOPE_HOME to another folder."
    )


def unusable(cause: object) -> InputError:
    return InputError(
        f'Cannot use the workspace in "{home()}" ({cause}): check its permissions and free space, '
        "or set CLAIMSCOPE_HOME to another folder."
    )


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unusable(error.strerror) from error
