"""`python -m benchmarks.visitors`: five visitors at once, and memory as files come and go."""

import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.browser import Visitor, chromium, serve
from benchmarks.files import claims_file
from benchmarks.timing import print_table

_VISITORS, _ROWS, _ROUNDS = 5, 200_000, 4


def tune_at_once(visitors: list[Visitor]) -> float:
    """Each moves k on the Tune page. The seconds until every heatmap is whole again."""
    started = time.perf_counter()
    for visitor in visitors:
        visitor.slider("clusters").press("ArrowLeft")
    for visitor in visitors:
        visitor.settle()
    return time.perf_counter() - started - sum(visitor.calm_seconds for visitor in visitors)


def main() -> None:
    rounds = []
    with tempfile.TemporaryDirectory() as folder, serve() as server, chromium() as browser:
        for number in range(_ROUNDS):
            visitors = [Visitor(browser, server.address) for _ in range(_VISITORS)]
            for place, visitor in enumerate(visitors):
                visitor.upload(
                    claims_file(Path(folder), "narrow", _ROWS, number * _VISITORS + place)
                )
                visitor.go_to("Tune")
            seconds, busy = tune_at_once(visitors), psutil.Process(server.pid).memory_info().rss
            for visitor in visitors:
                visitor.page.context.close()
            time.sleep(6)
            rounds.append(
                {
                    "files so far": (number + 1) * _VISITORS,
                    "seconds until all are answered": round(seconds, 1),
                    "GB, tabs open": round(busy / 1e9, 2),
                    "GB, tabs closed": round(psutil.Process(server.pid).memory_info().rss / 1e9, 2),
                }
            )
    print_table(f"{_VISITORS} visitors at a time, each with a new file of {_ROWS:,} claims", rounds)


if __name__ == "__main__":
    main()
