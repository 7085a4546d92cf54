import platform
import subprocess
import sys
from pathlib import Path

import pytest

LARGE_ARRAY_IS_ON_THE_HEAP = """
import sys
import numpy as np
from engine.cli.process import prepare_for_a_batch
if sys.argv[1] == "prepared":
    prepare_for_a_batch()
large = np.ones(10**7)
heap = next(line for line in open("/proc/self/maps") if "[heap]" in line)
low, high = (int(end, 16) for end in heap.split()[0].split("-"))
print(low <= large.ctypes.data < high)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="The settings are glibc's.")
def test_a_command_keeps_large_arrays_on_the_one_heap():
    answers = [
        subprocess.check_output(
            [sys.executable, "-c", LARGE_ARRAY_IS_ON_THE_HEAP, how], cwd=Path(__file__).parents[2]
        ).strip()
        for how in ("plain", "prepared")
    ]
    assert answers == [b"False", b"True"]
