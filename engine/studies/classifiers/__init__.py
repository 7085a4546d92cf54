"""Discretise, select, resample, classify; and triage."""
