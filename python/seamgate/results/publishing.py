"""The results of the commands that judge, publish and look back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING

from seamgate.checks.finding import Finding, Row
from seamgate.ledger import rows
from seamgate.ledger.rows import ReleaseRow
from seamgate.results.base import CommandResult

if TYPE_CHECKING:
    from seamgate.plan.promotion import Promotion
    from seamgate.plan.replacing import ColumnChange
    from seamgate.project.artifacts.exposures import Exposure


@dataclass(frozen=True)
class ModelHold:
    reason: str
    check: str | None
    message: str
    evidence: str | None
    failures: int | None
    upstream: str | None

    @classmethod
    def of(cls, row: rows.HoldRow) -> "ModelHold":
        return cls(
            row.reason, row.check_id, row.message, row.evidence, row.failures, row.upstream_id
        )


@dataclass(frozen=True)
class NamedHold(ModelHold):
    model: str


@dataclass(frozen=True)
class MeasuredCheck:
    check: str
    name: str
    type: str
    model: str
    status: str
    failures: int | None
    measured_at: datetime
    declared: str
    measured: Sequence[str]
    totals: Row
    evidence: Sequence[Row]
    advice: str | None
    note: str | None
    fitting_yaml: str | None
    """The declaration under which this data would pass, and worse data would not."""
    _finding: Finding = field(repr=False)


@dataclass(frozen=True)
class PromotedModel:
    name: str
    unique_id: str
    outcome: str
    owner: str | None
    warnings: Sequence[str]
    holds: Sequence[ModelHold]
    causes: Sequence[NamedHold]
    """The holds at the root of those."""
    in_this_run: bool
    """Whether the judged run built, skipped or tested it."""
    rows: int | None
    """Of what is served afterwards."""
    column_changes: Sequence["ColumnChange"]
    """The served columns that this release drops or retypes."""
    exposures: Sequence["Exposure"]


@dataclass(frozen=True)
class RetestedCheck:
    check: str
    name: str
    why: str


@dataclass(frozen=True)
class PromoteResult(CommandResult):
    release: int | None
    dry_run: bool
    models: Sequence[PromotedModel]
    retests: Sequence[RetestedCheck]
    """The stale tests that it ran again; in a dry run, those that it would."""
    _promotion: "Promotion" = field(repr=False)


@dataclass(frozen=True)
class ServedModel:
    name: str
    unique_id: str
    view: str | None
    release: int | None
    rows: int | None
    built_at: datetime | None
    published_at: datetime | None
    age_seconds: int | None
    max_age_seconds: int | None
    stale: bool
    held: bool
    retired: bool
    owner: str | None
    grain: str | None
    warnings: Sequence[str]
    holds: Sequence[ModelHold]
    _served: ReleaseRow | None = field(repr=False)
    _chain_length: int = field(repr=False)
    _is_gone: bool = field(repr=False)


@dataclass(frozen=True)
class StatusResult(CommandResult):
    target: str
    models: Sequence[ServedModel]


@dataclass(frozen=True)
class ChainedHold(NamedHold):
    depth: int


@dataclass(frozen=True)
class RootCause(NamedHold):
    remedy: str
    measurement: MeasuredCheck | None
    quarantine: Sequence[rows.ObjectRow]


@dataclass(frozen=True)
class ExplainResult(CommandResult):
    name: str
    unique_id: str
    held: bool
    owner: str | None
    served: rows.ReleaseRow | None
    quarantine: rows.ObjectRow | None
    warnings: Sequence[str]
    holds: Sequence[ModelHold]
    chain: Sequence[ChainedHold]
    causes: Sequence[RootCause]
    overrides: Sequence[rows.OverrideRow]
    """Those that accept a hold of its newest build, and those that last."""
    measurements: Sequence[MeasuredCheck]
    """If it is not held: its newest, and those behind what is served."""
    next: Sequence[str]
    diff: str | None
    """The command that shows how its held rows differ from those that are served."""
    _occasions: Sequence[str] = field(repr=False)
    """When to run each of `next`."""
    _now: datetime = field(repr=False)
    _is_published: bool = field(repr=False)
    _is_ready: bool = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class PastRelease(rows.ReleaseRow):
    is_kept: bool
    """Whether its table has not expired."""
    rows: int | None


@dataclass(frozen=True)
class HistoryResult(CommandResult):
    changes: Sequence[rows.ChangeRow]
    """Oldest first, like the rest."""
    releases: Sequence[PastRelease]
    holds: Sequence[rows.HoldRow]
    overrides: Sequence[rows.OverrideRow]
    declarations: Sequence[rows.DeclarationRow]
    resets: Sequence[rows.ObjectRow]
    measurements: Sequence[rows.MeasurementRow]
    purged: Sequence[rows.ObjectRow]
    """One for each node of each purge."""


@dataclass(frozen=True)
class OverriddenModel:
    name: str
    unique_id: str
    accepted: Sequence[ModelHold]
    """Empty if its overrides were ended."""
    open: Sequence[ModelHold]
    """What still holds it."""


@dataclass(frozen=True)
class OverrideResult(CommandResult):
    override: int
    name: str
    unique_id: str
    """Both are of the first of `models`."""
    by: str
    reason: str | None
    until: datetime | None
    accepted: Sequence[ModelHold]
    next: Sequence[str]
    models: Sequence[OverriddenModel]


@dataclass(frozen=True)
class RolledBackModel:
    name: str
    unique_id: str
    to: int
    rows: int | None
    built_at: datetime
    age_seconds: int
    replaces: int
    """The release that made the table which was served."""
    replaced_rows: int | None
    dropped_columns: Sequence[str]
    """Those that readers lose, as the earlier table lacks them."""
    warnings: Sequence[str]
    """Those with which that table was published."""
    _served: ReleaseRow = field(repr=False)
    _keeps_rows: bool = field(repr=False)


@dataclass(frozen=True)
class RollbackResult(CommandResult):
    release: int | None
    """None in a dry run."""
    models: Sequence[RolledBackModel]
    left: Sequence[str]
    """Models that had no release yet at that point, and are served as before."""
    dry_run: bool
    ended_overrides: Sequence[str]
    """The models and sources whose `override --until` it ends."""


@dataclass(frozen=True)
class ResetResult(CommandResult):
    name: str
    unique_id: str
    release: int
    kept: str
    kept_rows: int | None
    missing_batches: Sequence[tuple[str, str]]
    """Of a microbatch model: the start and the end of each stretch that has to be built again."""
    dropped_columns: Sequence[str]
    """Those that the candidate has gained since the release."""
    next: Sequence[str]
    _served: rows.ReleaseRow = field(repr=False)
    _kept: rows.ObjectRow = field(repr=False)


@dataclass(frozen=True)
class PurgeResult(CommandResult):
    models: Sequence[str]
    """Those that were named, and their unpublished ancestors."""
    dropped: Sequence[str]
    cleared: Mapping[str, int]
    """For each table of the ledger, the rows that lost their evidence or their error."""
    remaining: Sequence[str]
    """Where the rows can still be, in words."""
    dry_run: bool


@dataclass(frozen=True)
class OverriddenCheck:
    check: str
    name: str
    model: str
    times: int
    failures: Sequence[int | None]
    """One for each build, oldest first."""
    overrides: Sequence[rows.OverrideRow]
    measurement: MeasuredCheck | None
    """The worst."""


@dataclass(frozen=True)
class StableCheck:
    check: str
    name: str
    model: str
    runs: int
    consider: str


@dataclass(frozen=True)
class IncompleteModel:
    name: str
    unique_id: str
    lacks: Sequence[str]


@dataclass(frozen=True)
class ReviewResult(CommandResult):
    overridden: Sequence[OverriddenCheck]
    stable: Sequence[StableCheck]
    incomplete: Sequence[IncompleteModel]


@dataclass(frozen=True)
class ChartedRun:
    measured_at: datetime
    status: str
    totals: Row


@dataclass(frozen=True)
class ChartedChange:
    run: int
    """The place, in `runs`, of the first run after the change."""
    summary: str


@dataclass(frozen=True)
class ChartedCheck:
    name: str
    type: str
    model: str
    runs: Sequence[ChartedRun]
    changes: Sequence[ChartedChange]


@dataclass(frozen=True)
class ReportResult(StatusResult):
    file: str
    checks: Sequence[ChartedCheck]
