"""`python -m benchmarks [WORDS]` runs every job, or those whose name holds WORDS."""

import sys

from benchmarks import (
    classifiers,
    hotspots,
    kmeans,
    narratives,
    other_clusterers,
    ranking,
    reading,
    sliders,
)

print("| Job | Ours, s | Peer | Peer, s | Ratio | Target | Result |\n" + "|---" * 7 + "|")
for module in (
    kmeans,
    other_clusterers,
    hotspots,
    ranking,
    classifiers,
    narratives,
    reading,
    sliders,
):
    for name, run in module.JOBS.items():
        if " ".join(sys.argv[1:]).lower() in name.lower():
            run(name)
