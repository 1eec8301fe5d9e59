"""The results of `probe` and `compare-rules`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from seamgate.results.base import CommandResult


@dataclass(frozen=True)
class ProbedSource:
    source: str
    control_table: str
    target: str
    table: str
    intervals: int
    source_rows: int
    first_interval: str | None
    last_interval: str | None
    probed_at: str
    _unit: str = field(repr=False)


@dataclass(frozen=True)
class ProbeResult(CommandResult):
    probes: Sequence[ProbedSource]


@dataclass(frozen=True)
class Decisions:
    """The identifiers in each state, under one version of the rules."""

    version: str
    accepted: int
    rejected: int
    pending: int


@dataclass(frozen=True)
class MovedIdentifiers:
    """Those that share a decision and a reason before, and share them after."""

    before: str
    before_reason: str | None
    after: str
    after_reason: str | None
    identifiers: int
    rule: str | None


@dataclass(frozen=True)
class CompareRulesResult(CommandResult):
    model: str
    published: Decisions
    declared: Decisions
    rules_changed: bool
    changed: Sequence[str]
    moved: int | None
    moves: Sequence[MovedIdentifiers] | None
    """None under different keys, where no identifier can be followed."""
