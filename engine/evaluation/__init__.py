"""Metrics, the sweep, the held-out tuning grid and significance tests."""
