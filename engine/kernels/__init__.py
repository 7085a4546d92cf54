"""Numba kernels: arrays in, arrays out.

Numba's cache does not notice an edit to a function in another file, so run `make clean` after
changing `lanes.py` or `tiles.py`.
"""
