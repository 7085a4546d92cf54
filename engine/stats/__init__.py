"""Intervals, tests, metrics and folds."""
