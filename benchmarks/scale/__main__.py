"""`python -m benchmarks.scale`: a table of seconds and peak memory for each interface."""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pandas as pd

from benchmarks.files import SHAPES, claims_file
from benchmarks.scale import commands, pages, python
from benchmarks.scale.meter import Cost
from benchmarks.timing import print_table

_INTERFACES = {"commands": commands.costs, "pages": pages.costs, "python": python.costs}


def _cell(costs: list[Cost]) -> str:
    times = " / ".join(
        f"{cost.seconds:.2g}" if cost.seconds < 10 else f"{cost.seconds:.0f}" for cost in costs
    )
    return f"{times} s, {costs[-1].gigabytes:.1f} GB" if costs else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--interfaces", nargs="+", choices=_INTERFACES, default=_INTERFACES)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES)
    parser.add_argument("--rows", nargs="+", type=int, default=[1_000, 100_000, 1_000_000])
    parser.add_argument("--seed", type=int, default=0, help="Another seed gives other files.")
    parser.add_argument("--folder", type=Path, help="Keep the generated files here.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = given.folder or Path(temporary)
        for interface in given.interfaces:
            found: dict[str, dict[str, list[Cost]]] = defaultdict(lambda: defaultdict(list))
            for shape in given.shapes:
                for n_rows in given.rows:
                    path = claims_file(folder, shape, n_rows, given.seed)
                    for name, cost in _INTERFACES[interface](
                        path, list(pd.read_csv(path, nrows=0))
                    ):
                        found[name][shape].append(cost)
                        print(f"{path.name}, {name}: {_cell([cost])}", file=sys.stderr)
            print_table(
                f"At {' / '.join(f'{n:,}' for n in given.rows)} claims; peak memory at the last",
                (
                    {interface: name, **{shape: _cell(row[shape]) for shape in given.shapes}}
                    for name, row in found.items()
                ),
            )


if __name__ == "__main__":
    main()
