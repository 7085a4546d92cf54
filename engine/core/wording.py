"""Counts and lists in sentences."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share_in_words(part: int, whole: int, noun: str) -> str:
    """Such as "3 of 40 claims were"."""
    return f"{part:,} of {counted(whole, noun)} {'was' if part == 1 else 'were'}"


def listed(items: list[str], most: int, total: int | None = None) -> str:
    """The first few, and how many more of the `total` there are."""
    more = (len(items) if total is None else total) - most
    return ", ".join(items[:most]) + f" and {more:,} more" * (more > 0)
