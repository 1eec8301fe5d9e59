"""Counts in words."""

from collections.abc import Sequence


def amount(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def at_most(items: Sequence[str], most: int) -> list[str]:
    """The first so many, and then how many more there are."""
    return [*items[:most], *([f"and {len(items) - most:,} more"] if len(items) > most else [])]
