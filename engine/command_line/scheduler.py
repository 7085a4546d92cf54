"""`--scheduler`: the same tasks, on the user's Dask cluster."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Option

from engine import __version__
from engine.errors import InputError
lazy from engine.threads import Workers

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
        from distributed.client import FutureCancelledError
    except ImportError as error:
        raise InputError(
            '--scheduler needs the Dask extra: in a clone, pip install ".[dask]".'
        ) from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    # Each task carries its claims, so that a lost worker takes nothing with it.
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f'No Dask scheduler answers at "{address}": check the address.') from error
    with client:
        try:
            client.wait_for_workers(1, _PATIENCE_SECONDS)
        except TimeoutError as error:
            raise InputError(f'The cluster at "{address}" has no workers: start some.') from error

        def installed() -> object:
            from importlib import import_module, util

            return util.find_spec("engine") and getattr(
                import_module("engine"), "__version__", None
            )

        if set(client.run(installed).values()) != {__version__}:
            raise InputError(f"Every Dask worker needs Claimscope {__version__}: install it there.")
        try:
            yield Workers(client.get_executor(pure=False), sum(client.nthreads().values()))
        except (KilledWorker, FutureCancelledError) as error:
            raise InputError(
                "The cluster lost its scheduler, or several workers on one task: check its memory "
                "and logs."
            ) from error
