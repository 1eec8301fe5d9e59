"""How long work tells of its progress, without knowing who listens."""

from collections.abc import Callable

OnStep = Callable[[str, int, int], None]
"""Told what is being done, how many steps are finished, and how many there are.

With no steps at all, the work writes to the log until the next call.
"""


def unwatched(doing: str, done: int, total: int) -> None:
    """The `OnStep` of a caller who does not listen."""
