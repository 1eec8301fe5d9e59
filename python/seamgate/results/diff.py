"""The result of `diff`."""

from collections.abc import Sequence
from dataclasses import dataclass

from seamgate.checks.finding import Row
from seamgate.results.base import CommandResult


@dataclass(frozen=True)
class DiffedTable:
    kind: str
    """release, candidate or quarantine."""
    release: int | None
    table: str
    rows: int


@dataclass(frozen=True)
class DiffedColumn:
    name: str
    change: str | None
    """added, dropped or retyped."""
    before_type: str | None
    after_type: str | None
    compared_as: str | None = None
    """value or text. None if it was not compared."""
    rows_changed: int | None = None
    """With keys, for a compared column that is not one of them."""


@dataclass(frozen=True)
class SampledRow:
    values: Row
    times: int


@dataclass(frozen=True)
class ChangedRow:
    key: Row
    before: Row
    after: Row
    """Both have only the columns that changed."""


@dataclass(frozen=True)
class DiffResult(CommandResult):
    name: str
    unique_id: str
    before: DiffedTable
    after: DiffedTable
    keys: Sequence[str]
    columns: Sequence[DiffedColumn]
    rows_added: int
    rows_removed: int
    rows_changed: int | None
    """None without keys, where a row that changed is one removed and one added."""
    added: Sequence[SampledRow]
    removed: Sequence[SampledRow]
    changed: Sequence[ChangedRow]
    notes: Sequence[str]
    """What was left out, and why."""
