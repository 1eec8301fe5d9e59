"""How long work tells of its progress, without knowing who listens."""

from collections.abc import Callable

OnStep = Callable[[str, int, int], None]
"""Told what is being done, how many steps are finished, and how many there are."""
