"""`seamgate promote`: judge the last run, and publish, hold and quarantine."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from seamgate.assess.assessment import Assessment, assess, require_journal
from seamgate.assess.candidates import is_rewritten
from seamgate.assess.hold_rows import hold_key
from seamgate.assess.judged_run import Artifacts, read_artifacts
from seamgate.commit.change import Change, StepFailed
from seamgate.commit.session import Session, locked, open_ledger
from seamgate.commit.steps import Copy, Store
from seamgate.errors import NoUsableRun, WarehouseError
from seamgate.ledger.journal import events_since, project_vars
from seamgate.ledger.limits import read_limits, stray_vars
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ChangeRow, DeclarationRow
from seamgate.plan.promotion import Promotion, plan
from seamgate.plan.retention import expire
from seamgate.progress import OnStep
from seamgate.project.artifacts.run_results import RunResults
from seamgate.project.connection import declared_vars
from seamgate.project.settings import Settings
from seamgate.relation import Relation
from seamgate.verdict.judge import Outcome

_MOST_OVERTAKES = 5


class Overtaken(WarehouseError):
    """A dbt run began or ended on a model between its verdict and its swap."""


def promote(
    settings: Settings,
    *,
    adopt: bool = False,
    dry_run: bool = False,
    earlier: Sequence[RunResults] = (),
    on_step: OnStep = lambda doing, done, total: None,
) -> Promotion:
    artifacts = read_artifacts(settings, earlier)
    with open_ledger(settings) as ledger:
        require_journal(settings, ledger)
        if dry_run:
            report = _dry_run(settings, ledger, artifacts, adopt)
        else:
            with locked(ledger) as session:
                report = _promote(settings, session, artifacts, adopt, on_step)
    notices = [*report.notices, *stray_vars(declared_vars(settings))]
    return replace(report, notices=notices, flags=settings.flags)


def _dry_run(settings: Settings, ledger: Ledger, artifacts: Artifacts, adopt: bool) -> Promotion:
    read_limits(project_vars(ledger))
    assessment = assess(settings, ledger, artifacts)
    change, report = plan(assessment, artifacts.run_ids[-1], adopt=adopt, quarantine_rows=None)
    _refuse_repeat(assessment, change, report)
    return replace(report, is_dry_run=True)


def _promote(
    settings: Settings, session: Session, artifacts: Artifacts, adopt: bool, on_step: OnStep
) -> Promotion:
    ledger, run_id = session.ledger, artifacts.run_ids[-1]
    limits = read_limits(project_vars(ledger))
    unreadable: dict[Relation, str] = {}
    unkept: dict[str, str] = {}
    overtakes = 0
    while True:
        on_step("Judging", 0, 1)
        assessment = assess(settings, ledger, artifacts, unreadable)
        change, report = plan(
            assessment, run_id, adopt=adopt, quarantine_rows=limits.quarantine_rows, failed=unkept
        )
        if session.recovered and session.recovered.invocation_id == run_id and not report.release:
            report = _as_finished(report, session.recovered)
        else:
            _refuse_repeat(assessment, change, report)
        try:
            session.make(change, on_step, partial(_refuse_if_overtaken, assessment))
        except Overtaken:
            overtakes += 1
            if overtakes == _MOST_OVERTAKES:
                raise
        except StepFailed as failure:
            # A query that fails on its rows must not stop the models that have no part in it.
            step = failure.step
            if isinstance(step, Store):
                unkept[step.subject] = str(failure)
            elif isinstance(step, Copy) and assessment.standing[step.source].kind == "view":
                unreadable[step.source] = failure.reason
            else:
                raise
            ledger.engine.now()  # If it is the connection that failed, the query is not to blame.
        else:
            notices = [*unkept.values(), *expire(assessment, limits, change.header, report.holds)]
            return replace(report, notices=[*report.notices, *notices])


def _as_finished(report: Promotion, finished: ChangeRow) -> Promotion:
    """The report of a promotion that was interrupted, and has now been finished."""
    models = [
        replace(model, outcome=Outcome.PUBLISHED)
        if model.served and model.served.change_id == finished.change_id
        else model
        for model in report.models
    ]
    return replace(report, release=finished.release, models=models)


def _refuse_repeat(assessment: Assessment, change: Change, report: Promotion) -> None:
    ledger, run_id = assessment.ledger, change.header.invocation_id
    if report.release or any(isinstance(row, DeclarationRow) for row in change.rows):
        return
    if ledger.last_change("promote", run_id=run_id):
        last = ledger.last_change("promote")
        recorded = ledger.holds([last.change_id] if last else [])
        is_held = {model.unique_id for model in report.models if model.outcome == Outcome.HELD}
        now, before = (
            {hold_key(row) for row in rows if row.unique_id in is_held}
            for rows in (report.holds, recorded)
        )
        if now == before:
            raise NoUsableRun(
                "This run has been promoted already, and nothing is left to do. If dbt ran "
                "since, it stopped before it wrote results. `seamgate status` shows what is served."
            )


def _refuse_if_overtaken(assessment: Assessment) -> None:
    ledger = assessment.ledger
    published = assessment.judgement.having(Outcome.PUBLISHED)
    if not published:
        return
    new = events_since(ledger, assessment.since, assessment.events)
    watched = {key for verdict in published for key in verdict.version.live_nodes()}
    watched |= {check.id for key in set(watched) for check in assessment.manifest.guarding[key]}
    timeline = assessment.judgement.assessor.timeline
    if (new and watched & ledger.journaled_nodes(event.invocation_id for event in new)) or any(
        is_rewritten(ledger, timeline, verdict.version) for verdict in published
    ):
        raise Overtaken("dbt keeps starting on these models, so nothing was published. Try again.")
