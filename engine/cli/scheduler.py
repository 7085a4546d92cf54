"""`--scheduler`: the same tasks, on the user's Dask cluster."""

import logging
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Annotated, Any

from typer import Option

from engine import __version__
from engine.core.errors import InputError
lazy from engine.core.threads import Workers

Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Send the claims to this Dask cluster, and work there."),
]
_PATIENCE_SECONDS = 15


@contextmanager
def workers_at(address: str | None) -> Iterator[Workers | None]:
    if address is None:
        yield None
        return

    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError(
            '--scheduler needs the Dask extra: in a clone, pip install ".[dask]".'
        ) from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    # Each task carries its claims, so that a lost worker takes nothing with it.
    warnings.filterwarnings("ignore", "Sending large graph")
    warnings.filterwarnings("ignore", "Mismatched versions")
    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f'No Dask scheduler answers at "{address}": check the address.') from error
    with client:
        try:
            client.wait_for_workers(1, _PATIENCE_SECONDS)
        except TimeoutError as error:
            raise InputError(f'The cluster at "{address}" has no workers: start some.') from error

        _check_installs(client)
        is_deserted = threading.Event()
        threading.Thread(target=_watch, args=(client, is_deserted), daemon=True).start()
        try:
            yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))
        except (KilledWorker, CancelledError) as error:
            lost = (
                "every worker"
                if is_deserted.is_set()
                else "its scheduler, or several workers on one task"
            )
            raise InputError(f"The cluster lost {lost}: check its memory and logs.") from error


def _check_installs(client: Any) -> None:
    # This comes first, and runs no code of ours: another Python's would crash the workers.
    versions, ours = client.get_versions(), "{}.{}".format(*sys.version_info)
    for each in (versions["scheduler"], *versions["workers"].values()):
        if (theirs := ".".join(each["host"]["python"].split(".")[:2])) != ours:
            raise InputError(f"The cluster runs Python {theirs}: start it under Python {ours}.")

    def installed() -> object:
        from importlib import import_module, util

        return util.find_spec("engine") and getattr(import_module("engine"), "__version__", None)

    if set(client.run(installed).values()) != {__version__}:
        raise InputError(f"Every Dask worker needs Claimscope {__version__}: install it there.")


def _watch(client: Any, is_deserted: threading.Event) -> None:
    """Dask would wait for ever for a new worker."""
    last_seen = time.monotonic()
    with suppress(Exception):  # the client has closed
        while time.monotonic() < last_seen + _PATIENCE_SECONDS:
            time.sleep(1)
            if client.nthreads():
                last_seen = time.monotonic()
        is_deserted.set()
        client.close()
