"""Measuring settings and methods against each other."""
