"""The results of `doctor` and `state`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from seamgate.results.base import CommandResult


@dataclass(frozen=True)
class TriedPart:
    name: str
    status: str
    """passed, failed or skipped."""
    message: str


@dataclass(frozen=True)
class DoctorResult(CommandResult):
    target: str
    adapter: str
    parts: Sequence[TriedPart]


@dataclass(frozen=True)
class StateResult(CommandResult):
    path: str
    views: Mapping[str, str]
    """Each published model's stable view, by unique id."""
