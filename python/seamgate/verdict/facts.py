"""What the verdict is told. Every time is UTC on the warehouse's clock."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from seamgate.contract import Contract
from seamgate.graph import Check
from seamgate.relation import Relation

BEFORE_JOURNAL = "before-journal"
"""The run of a build that predates the journal."""

BuildKey = tuple[str, str]
"""A node's unique id, and the id of the run that built it."""
Batch = tuple[str, str]
"""A microbatch's start and end, as ISO text."""


@dataclass(frozen=True, slots=True)
class Stamp:
    """The warehouse's word on a relation. Its value changes whenever the rows may have."""

    value: str
    era: str = field(default="", compare=False)
    """Shared by the stamps between which rows were only added."""
    rows: int = field(default=0, compare=False)
    reads: tuple[str, ...] = field(default=(), compare=False)
    """For a view, whose own stamp is of its definition: the keys of what it selects from."""
    query: str = field(default="", compare=False)
    """SQL that reads it again. The hooks give it for what is published."""

    def is_within(self, other: "Stamp") -> bool:
        """Whether all of these rows are among the other's."""
        return self == other or (
            bool(self.era) and self.era == other.era and self.rows <= other.rows
        )

    def has_rows_of(self, other: "Stamp") -> bool:
        return self.is_within(other) and other.is_within(self)


MISSING = Stamp("missing")


@dataclass(frozen=True, slots=True)
class Writes:
    """What an engine can tell of the writes between one stamp and the next."""

    first_at: datetime | None = None
    last_at: datetime | None = None
    transactions: int | None = None
    rows: int | None = None
    newest: int | None = None
    """The id of the last of those transactions."""
    are_dbts: bool = False
    """No other program can write to it while dbt runs."""
    may_be_upkeep: bool = False
    """The engine's own work on the table counts among them."""


class Test(NamedTuple):
    on: str
    """The id of the model that it is declared on, if dbt says."""
    type: str
    """Without its package."""
    column: str


@dataclass(frozen=True, slots=True)
class Details:
    """How a node was defined when it ran. The project may have changed since."""

    relation: Relation | None = None
    materialized: str | None = None
    parents: tuple[str, ...] | None = None
    full_refresh: bool = False
    contract: Contract | None = None
    deferred: tuple[str, ...] = ()
    """The parents that it read from another environment, or under other vars."""
    reads: tuple[tuple[str, str], ...] = ()
    """Each parent's id, with the key of the relation that it had then."""
    reaches: tuple[str, ...] = ()
    """The keys of the relations that its hooks may write to. `*` is any."""
    writes: Writes = Writes()
    """What dbt's own build comes to, as far as that is known."""
    batches: tuple[Batch, ...] = ()
    failed_batches: tuple[Batch, ...] = ()
    """Of an attempt that was skipped: the window that it was given; or else no start, and now."""
    test: Test | None = None
    """Of a test that did not pass."""
    question: str | None = None
    """A digest of a test's compiled SQL, unless that can choose other rows on another day.
    For a unit test, of what it is given and expects."""
    other_inputs: tuple[str, ...] = ()
    """Of a retest: its variables that had other values in the run which it was to settle."""
    publish: str | None = None
    """The schema that it was to be published in, in lower case."""
    totals: tuple[tuple[str, Any], ...] = ()
    """What one of seamgate's checks had stored when its run ended, if it failed."""
    tested: str | None = None
    """Of a unit test: the fingerprint that its model had."""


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
    opening: Mapping[str, Stamp] = field(default_factory=dict)
    closing: Mapping[str, Stamp] = field(default_factory=dict)
    writes: Mapping[str, Writes] = field(default_factory=dict)
    """All by relation key. The writes go with the closing stamps."""
    start_reaches: tuple[str, ...] = ()
    end_reaches: tuple[str, ...] = ()
    """As in `Details`, of the run hooks that come between the two stampings."""
    is_opened: bool = True
    """False if dbt skipped its opening hook, after another hook's failure."""
    definitions: Mapping[str, str] = field(default_factory=dict)
    """By id, a digest of each test's declared vars, and of each macro that a test calls."""


@dataclass(frozen=True, slots=True)
class Freshness:
    """What `dbt source freshness` found of one source."""

    at: datetime
    status: str
    """dbt's: pass, warn, error or runtime error."""
    loaded_at: datetime | None = None
    """Of the newest row, if there is one."""
    age: timedelta | None = None
    """None if it could not be checked."""
    limit: timedelta | None = None
    """For a warning its `warn_after`, and else its `error_after`."""

    @property
    def is_error(self) -> bool:
        """A check that could not run counts as the worst that it could have found."""
        return self.status == "error" or (self.age is None and self.limit is not None)


@dataclass(frozen=True, slots=True)
class Reset:
    """A candidate was put back to the published build of `run_id`."""

    node_id: str
    run_id: str
    at: datetime
    stamp: Stamp | None = None
    """Of what it left. A reset that was interrupted has none, nor one of format 1."""
    lost: tuple[Batch, ...] = ()
    """The microbatches that it took out."""
    undone_at: datetime | None = None
    """When a rollback served again a build that it took out."""


@dataclass(frozen=True, slots=True)
class Accepted:
    """One hold, as it stood when it was overridden."""

    reason: str
    subject: str
    check_id: str | None = None
    failures: int | None = None
    extent: Sequence[int] = ()
    """How far those failures went, where their number does not say: see `CheckType.extent`."""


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
    subject: str
    check_id: str | None
    result_run_id: str | None
    at: datetime
    """When it was last found."""


@dataclass(frozen=True, slots=True)
class Taint:
    """A hold on an earlier build, whose rows are still in the table."""

    message: str
    subject: str = ""
    check_id: str | None = None
    """Set if it was the model's own check, which may yet pass over those rows."""
    fingerprint: str | None = None
    oldest_offending: str | None = None
    """How far back a check with a window has to reach. Empty if that was not measured."""
    is_untested: bool = False
    """The check did not fail on those rows: it never saw them."""
    batch: Batch | None = None
    """Set if it is a microbatch that is missing."""
    question: str | None = None
    """As in `Details`, of the result that failed, if its check may look at a window."""
    is_in_values: bool = False
    """The check does not look at what is wrong with those rows, so a pass says nothing of them."""
    newest_offending: str | None = None
    """How far forward its window has to reach, if that is known."""
    is_loss: bool = False
    """Rows were missing, and the check would pass if new ones had only made up for them."""

    def is_of_other(self, check: Check) -> bool:
        """Whether the check has been changed since."""
        return (self.check_id, self.fingerprint) != (check.id, check.fingerprint)


@dataclass(frozen=True)
class History:
    now: datetime
    runs: Sequence[Run]
    published: Mapping[BuildKey, datetime] = field(default_factory=dict)
    withdrawn: Mapping[BuildKey, datetime] = field(default_factory=dict)
    """Published, and then rolled back."""
    serves_rows: Mapping[str, bool] = field(default_factory=dict)
    """For each model with a release: whether what is served has any rows."""
    serves_history: Container[str] = ()
    """Those of them whose rows a snapshot built."""
    served_since: Mapping[str, datetime] = field(default_factory=dict)
    """When each one's stable view last moved, by a release or a rollback."""
    freshness: Mapping[str, Sequence[Freshness]] = field(default_factory=dict)
    """For each source that declares it, oldest first."""
    resets: Sequence[Reset] = ()
    overrides: Sequence[Override] = ()
    recorded_holds: Mapping[BuildKey, Sequence[RecordedHold]] = field(default_factory=dict)
    open_checks: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For each node: the identities of the checks that held it, and how many checks had each."""
    contracts: Mapping[str, Sequence[Contract]] = field(default_factory=dict)
    totals: Mapping[tuple[str, str], Mapping[str, Any]] = field(default_factory=dict)
    arguments: Mapping[tuple[str, str], Mapping[str, Any]] = field(default_factory=dict)
    """Both by check id and run id."""
    carried: Mapping[BuildKey, Sequence[Taint]] = field(default_factory=dict)
    """What earlier promotions found builds to have kept from those before them. Mostly nothing."""
    standing: Mapping[str, Stamp] = field(default_factory=dict)
    """By relation key: stamps that the command has just read."""
    had_batches: Mapping[BuildKey, Sequence[Batch]] = field(default_factory=dict)
    """For an attempt at a window that was not made: what its model had then, by the journal."""
    rowwise: Container[str] = ()
    """The ids of the views that only filter and map rows, and so only grow when their inputs do."""
    is_parsed: bool = False
    """Whether the manifest is from a checkout, which may not be one that dbt has run."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """What stands in the warehouse where dbt built a model."""

    has_rows: bool = True
    problem: str | None = None
    """Why it cannot be read."""
    rows: int | None = None
    """A view's, which no stamp counts."""
    breakage: str | None = None
    """How publishing its columns would break consumers' objects."""
    is_moving: bool = False
    """Its stamp has moved each time that it was frozen."""
    is_busy: bool = False
    """A reader keeps its stable view from being switched."""
