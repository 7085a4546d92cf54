"""Errors, progress, threads, array types and wording."""
