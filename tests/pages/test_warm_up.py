import subprocess
import sys

from tests.app_support import ROOT

COUNT_WHAT_A_COLLECTION_WALKS = """
import gc
from pages.shared.warm_up import compile_in_background
compile_in_background().join()
print(len(gc.get_objects()), gc.get_freeze_count())
"""


def test_after_the_warm_up_a_collection_skips_the_libraries():
    printed = subprocess.check_output(
        [sys.executable, "-c", COUNT_WHAT_A_COLLECTION_WALKS], cwd=ROOT
    )
    n_walked, n_skipped = map(int, printed.split())
    assert n_walked < n_skipped / 100
