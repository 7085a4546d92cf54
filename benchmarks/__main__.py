"""`python -m benchmarks [WORDS]` runs every job, or those whose name holds WORDS."""

import sys
from importlib import import_module

_MODULES = (
    "kmeans other_clusterers hotspots ranking classifiers narratives reading flagging sliders"
)

print("| Job | Ours, s | Peer | Peer, s | Ratio | Target | Result |\n" + "|---" * 7 + "|")
for module in _MODULES.split():
    for name, run in import_module(f"benchmarks.{module}").JOBS.items():
        if " ".join(sys.argv[1:]).lower() in name.lower():
            run(name)
