"""Counts and lists in sentences."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: list[str], most: int, total: int | None = None) -> str:
    """The first few, and how many more of the `total` there are."""
    more = (len(items) if total is None else total) - most
    return ", ".join(items[:most]) + f" and {more:,} more" * (more > 0)
