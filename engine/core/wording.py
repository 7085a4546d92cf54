"""Counts and lists in sentences."""

import itertools
from collections.abc import Container


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share_in_words(part: int, whole: int, noun: str) -> str:
    """Such as "3 of 40 claims were"."""
    return f"{part:,} of {counted(whole, noun)} {'was' if whole == 1 else 'were'}"


def listed(items: list[str], most: int, total: int | None = None) -> str:
    """The first few, and how many more of the `total` there are."""
    more = (len(items) if total is None else total) - most
    shown = ", ".join(items[:most])
    return f"{shown} and {more:,} more" if more > 0 else shown


def unused_name(name: str, taken: Container[str]) -> str:
    """Such as "claims (2)"."""
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    return next(each for each in names if each not in taken)
