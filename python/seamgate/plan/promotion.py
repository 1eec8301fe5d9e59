"""Turn an assessment into the change that carries it out, and the report of it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from seamgate.assess.assessment import Assessment
from seamgate.assess.hold_rows import hold_rows
from seamgate.assess.measuring import ResultKey, total_rows
from seamgate.commit.change import Change
from seamgate.errors import EXIT_HELD, WarehouseError
from seamgate.ledger.chain import chain, root_holds
from seamgate.ledger.horizons import stored_horizon
from seamgate.ledger.rows import HoldRow, MeasurementRow, ObjectRow, ReleaseRow
from seamgate.plan.declarations import declaration_rows
from seamgate.plan.grants import plan_grants
from seamgate.plan.ownership import claim_schemas
from seamgate.plan.quarantine import plan_quarantine
from seamgate.plan.releases import plan_release
from seamgate.plan.replacing import ColumnChange, replacement_warnings, replacements
from seamgate.plan.verdict_rows import Retired, retired_names, verdict_rows
from seamgate.project.artifacts.exposures import Exposure
from seamgate.verdict.builds import UNFINISHED
from seamgate.verdict.holds import Retest
from seamgate.verdict.horizon import horizon
from seamgate.verdict.judge import Outcome
from seamgate.verdict.warnings import warnings


@dataclass(frozen=True)
class ModelReport:
    name: str
    unique_id: str
    outcome: Outcome
    owner: str | None
    warnings: Sequence[str]
    holds: Sequence[HoldRow]
    is_touched: bool
    """Whether the judged run built, skipped or tested it, or ended the job that built it."""
    served: ReleaseRow | None
    """After the promotion."""
    is_first: bool = False
    """Whether this is the first release at its published name."""
    column_changes: Sequence[ColumnChange] = ()
    exposures: Sequence[Exposure] = ()
    is_news: bool = False
    """Whether it is touched, or has a hold or a warning that no promotion has told of."""


@dataclass(frozen=True)
class Promotion:
    project: str
    target: str
    at: datetime
    release: int | None
    models: Sequence[ModelReport]
    holds: Sequence[HoldRow]
    """All of them, upstream too: `ledger.chain` follows them to their causes."""
    measurements: Mapping[ResultKey, MeasurementRow]
    quarantined: Sequence[ObjectRow]
    is_dry_run: bool = False
    notices: Sequence[str] = field(default_factory=list)
    flags: str = ""
    """As in `Settings`."""
    retests: Sequence[Retest] = ()
    """The tests that it ran again; in a dry run, those that it would."""

    @property
    def waiting(self) -> list[ModelReport]:
        """Those that passed, and that an open reader kept from being published."""
        return [model for model in self.models if model.outcome == Outcome.WAITING]

    @property
    def exit_code(self) -> int:
        if self.waiting:
            return WarehouseError.exit_code
        is_held = any(m.outcome == Outcome.HELD and m.is_touched for m in self.models)
        return EXIT_HELD if is_held else 0


def plan(
    assessment: Assessment,
    *,
    adopt: bool,
    quarantine_rows: int | None,
    failed: Container[str] = (),
    is_retry: bool = False,
) -> tuple[Change, Promotion]:
    """With no `quarantine_rows`, nothing is quarantined."""
    ledger, judgement = assessment.ledger, assessment.judgement
    header = ledger.new_change(
        "promote",
        assessment.now,
        is_release=bool(judgement.published),
        invocation_id=assessment.run_id,
        horizon=stored_horizon(ledger, assessment.manifest, horizon(judgement)),
    )
    change = Change(header, seen=assessment.standing)
    objects = claim_schemas(change, assessment, adopt=adopt)
    quarantined = []
    if quarantine_rows:
        quarantined = plan_quarantine(change, assessment, objects, quarantine_rows, failed)
    replaced = replacements(assessment)
    released = plan_release(change, assessment, objects, replaced, adopt=adopt, is_retry=is_retry)
    ungranted = plan_grants(change, assessment, released)

    declarations = declaration_rows(assessment)
    changes: dict[str, list[str]] = defaultdict(list)
    for row in declarations:
        changes[row.unique_id] += [row.summary] if row.summary else []
    for key, warning in ungranted.items():
        changes[key].append(warning)
    for key, new in replaced.items():
        changes[key] += replacement_warnings(assessment, assessment.manifest.nodes[key], new)
    warned = warnings(judgement, changes, assessment.candidates)
    holds = hold_rows(judgement, kept_evidence([*objects, *quarantined]))
    measured = [new.row for new in assessment.measured.values()]
    totals = [total for row in measured for total in total_rows(row)]
    retired = list(retired_names(assessment))
    change.rows += [name.row for name in retired]
    change.rows += [*verdict_rows(assessment, warned), *holds, *declarations, *measured, *totals]
    change.rows = [ledger.scope.signed(row) for row in change.rows]

    served = {**assessment.served, **{row.unique_id: row for row in released}}
    views = {ledger.view_of(row) for row in assessment.served.values()}
    first = {row.unique_id for row in released if ledger.view_of(row) not in views}
    open_holds: dict[str, list[HoldRow]] = defaultdict(list)
    for hold in holds:
        open_holds[hold.unique_id] += [hold] if hold.is_latest and not hold.override_id else []
    # A test or a retry ends the job that another command began, also for a model it leaves alone.
    # And a job that is judged from the ledger may have had a process that was killed.
    command = judgement.assessor.timeline.runs[assessment.run_id].command
    ends_a_job = command in ("test", "retry") or assessment.is_from_ledger
    models, untold = [], _with_untold_causes(assessment, holds)
    for verdict in judgement.verdicts:
        key, is_held = verdict.node.id, verdict.outcome == Outcome.HELD
        last = assessment.last_verdicts.get(key)
        told = last and (last.outcome, last.invocation_id)
        is_newly_held = is_held and told != (Outcome.HELD, verdict.version.build.run.id)
        is_touched = verdict.is_touched or (ends_a_job and (is_newly_held or key in untold))
        is_newly_warned = bool(set(warned[key]).difference(last.warnings if last else ()))
        models.append(
            ModelReport(
                verdict.node.name,
                key,
                verdict.outcome,
                verdict.node.policy.owner,
                warned[key],
                open_holds[key] if is_held else [],
                is_touched,
                served.get(key),
                key in first,
                replaced[key].changes if key in replaced else (),
                assessment.exposures.get(key, ()),
                is_touched or key in untold or (is_newly_warned and not is_held),
            )
        )
    where = (assessment.manifest.project, ledger.engine.connection.target, assessment.now)
    notices = list(_notices(assessment, retired))
    return change, Promotion(
        *where, header.release, models, holds, assessment.measurements, quarantined, notices=notices
    )


def _notices(assessment: Assessment, retired: Sequence[Retired]) -> Iterator[str]:
    for call in assessment.manifest.orphans:
        yield f"dbt disabled the tests of {call}, which it cannot find. They gate nothing."
    for new in assessment.measured.values():
        if new.unread:
            yield f"The evidence of {new.row.check_identity} could not be read: {new.unread}"
    for view, key in sorted((view, row.unique_id) for row, view in retired if view):
        # A new tenant of an environment variable looks like a move.
        move = "Unless it is another tenant's, move" if key in assessment.manifest.nodes else "Move"
        yield f"No model here publishes {view} any more. {move} its readers, and drop it."


def _with_untold_causes(assessment: Assessment, holds: Sequence[HoldRow]) -> set[str]:
    """The held models that the run left alone, and whose last verdicts lack one of their causes.
    A build or a test that another job has yet to finish is none."""

    def causes(rows: Iterable[HoldRow], key: str) -> set[tuple[str, ...]]:
        roots = root_holds(chain(rows, key))
        settled = (h for h in roots if h.reason != "not_tested" and h.build_status != UNFINISHED)
        return {(h.unique_id, h.invocation_id, h.reason, h.subject) for h in settled}

    keys = {v.node.id for v in assessment.judgement.having(Outcome.HELD) if not v.is_touched}
    last = {key: row.change_id for key, row in assessment.last_verdicts.items() if key in keys}
    recorded = assessment.ledger.holds(last.values()) if last else []
    return {
        key
        for key in keys
        if causes(holds, key) - causes((h for h in recorded if h.change_id == last.get(key)), key)
    }


def kept_evidence(objects: Sequence[ObjectRow]) -> dict[ResultKey, str]:
    kept = (row for row in objects if row.kind == "evidence")
    return {(row.check_id or "", row.invocation_id or ""): row.address for row in kept}
