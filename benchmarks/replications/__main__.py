"""`python -m benchmarks.replications [PART]`. docs/replications.md sets these beside the papers."""

import sys

from benchmarks.replications import classifiers, clusterers, narratives

for module in (clusterers, classifiers, narratives):
    if "".join(sys.argv[1:]) in module.__name__:
        module.main()
