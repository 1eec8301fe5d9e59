"""The result of `suggest`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from seamgate.results.base import CommandResult


@dataclass(frozen=True)
class SurveyedJoin:
    model: str
    yaml_file: str | None
    join: str
    status: str
    reason: str | None
    fan_out: str | None
    counts: Sequence[Mapping[str, int]]
    trial: Mapping[str, int] | None
    error: str | None
    notes: Sequence[str]
    data_tests: Sequence[Mapping[str, Any]]
    _title: str = field(repr=False)


@dataclass(frozen=True)
class UnreadModel:
    model: str
    reason: str
    _title: str = field(repr=False)


@dataclass(frozen=True)
class UnguardedTable:
    """A repeated row of it would change `reader`. With no `data_test`, `reason` says why not."""

    table: str
    yaml_file: str | None
    reader: str
    keys: Sequence[str]
    data_test: Mapping[str, Any] | None
    reason: str | None
    _title: str = field(repr=False)


@dataclass(frozen=True)
class UnwrittenFile:
    file: str
    reason: str


@dataclass(frozen=True)
class SuggestResult(CommandResult):
    coverage: Mapping[str, int]
    joins: Sequence[SurveyedJoin]
    unread: Sequence[UnreadModel]
    notices: Sequence[str]
    yaml: str
    """With `write`, only what could not be written."""
    unique_tests: Sequence[UnguardedTable] = ()
    written: Sequence[str] = ()
    not_written: Sequence[UnwrittenFile] = ()
