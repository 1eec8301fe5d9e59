"""What the verdict is told. Every time is UTC on the warehouse's clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from seamgate.contract import Contract
from seamgate.relation import Relation

BEFORE_JOURNAL = "before-journal"
"""The run of a build that predates the journal."""

BuildKey = tuple[str, str]
"""A node's unique id, and the id of the run that built it."""


@dataclass(frozen=True, slots=True)
class Details:
    """How a node was defined when it ran. The project may have changed since."""

    relation: Relation | None = None
    materialized: str | None = None
    parents: tuple[str, ...] | None = None
    full_refresh: bool = False
    contract: Contract | None = None
    deferred: tuple[str, ...] = ()
    """The parents that it read from another environment."""


@dataclass(frozen=True, slots=True)
class Result:
    """What one run did with one model or test."""

    node_id: str
    run_id: str
    status: str
    """dbt's; or `began`, if the run selected the model and has not reported on it."""
    started_at: datetime
    completed_at: datetime
    failures: int | None = None
    message: str | None = None
    fingerprint: str | None = None
    details: Details = Details()


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    began_at: datetime
    ended_at: datetime | None
    results: Mapping[str, Result]
    command: str = "build"
    partial: str | None = None
    """`empty` or `sample`."""


@dataclass(frozen=True, slots=True)
class Reset:
    """A candidate was put back to the published build of `run_id`."""

    node_id: str
    run_id: str
    at: datetime


@dataclass(frozen=True, slots=True)
class Accepted:
    """One hold, as it stood when it was overridden."""

    reason: str
    subject: str
    check_id: str | None = None
    failures: int | None = None


@dataclass(frozen=True, slots=True)
class Override:
    id: int
    node_id: str
    run_id: str
    author: str
    reason: str
    at: datetime
    until: datetime | None
    accepted: tuple[Accepted, ...]


@dataclass(frozen=True, slots=True)
class RecordedHold:
    """A hold that an earlier promotion found on evidence which may be gone by now."""

    reason: str
    message: str
    subject: str = ""
    check_id: str | None = None
    result_run_id: str | None = None


@dataclass(frozen=True, slots=True)
class Taint:
    """A hold on an earlier build, whose rows are still in the table."""

    message: str
    subject: str = ""
    check_id: str | None = None
    """Set if the model's own check failed, which may yet pass over those rows."""
    fingerprint: str | None = None
    oldest_offending: str | None = None
    """How far back a check with a window has to reach. Empty if that was not measured."""


@dataclass(frozen=True)
class History:
    now: datetime
    runs: Sequence[Run]
    published: Mapping[BuildKey, datetime] = field(default_factory=dict)
    withdrawn: Mapping[BuildKey, datetime] = field(default_factory=dict)
    """Published, and then rolled back."""
    serves_rows: Mapping[str, bool] = field(default_factory=dict)
    """For each model with a release: whether what is served has any rows."""
    resets: Sequence[Reset] = ()
    overrides: Sequence[Override] = ()
    recorded_holds: Mapping[BuildKey, Sequence[RecordedHold]] = field(default_factory=dict)
    open_checks: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For each node: the identities of the checks that held it, and how many checks had each."""
    contracts: Mapping[str, Sequence[Contract]] = field(default_factory=dict)
    totals: Mapping[tuple[str, str], Mapping[str, Any]] = field(default_factory=dict)
    """By check id and run id."""
    carried: Mapping[BuildKey, Sequence[Taint]] = field(default_factory=dict)
    """What earlier promotions found builds to have kept from those before them. Mostly nothing."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """What stands in the warehouse where dbt built a model."""

    has_rows: bool = True
    problem: str | None = None
    """Why it cannot be read."""
    dependents: tuple[str, ...] = ()
    """Consumers' objects that publishing its columns would break."""
    is_rewritten: bool = False
    """Another run, which has not reported yet, has written to it since."""
