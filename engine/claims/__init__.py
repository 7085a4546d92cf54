"""Roles, labels, checks, and which rows are one claim."""
