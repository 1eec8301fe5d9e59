"""`seamgate promote`: judge the last run, and publish, hold and quarantine."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from seamgate.assess.assessment import Assessment, assess, require_journal
from seamgate.assess.from_ledger import journaled
from seamgate.assess.hold_rows import hold_key
from seamgate.assess.judged_run import Artifacts, read_artifacts
from seamgate.assess.measuring import ResultKey
from seamgate.assess.stamps import moved, stamp_queries, watched
from seamgate.commit.change import Change, StepFailed
from seamgate.commit.session import Session, locked, open_ledger
from seamgate.commit.steps import Copy, Store
from seamgate.engines.base import Busy
from seamgate.errors import ConfigError, NoUsableRun, WarehouseError
from seamgate.ledger.journal import Event, events_since, journal_stamp, project_vars
from seamgate.ledger.limits import read_limits, stray_vars
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ChangeRow, DeclarationRow, MeasurementRow
from seamgate.ledger.scope import digest
from seamgate.plan.promotion import Promotion, plan
from seamgate.plan.repeat import refuse_other_checkout
from seamgate.plan.retention import expire
from seamgate.progress import OnStep, unwatched
from seamgate.project.artifacts.run_results import RunResults
from seamgate.project.connection import declared_vars
from seamgate.project.retesting import run_tests
from seamgate.project.settings import Settings, cli_vars
from seamgate.relation import Relation
from seamgate.verdict.holds import Reason, Retest
from seamgate.verdict.judge import Outcome

_MOST_OVERTAKES = 5
_MOST_FREEZES = 3
_MOST_UNCOPIED = 3
_MOST_RETESTS = 2
"""Of one test. A write may land between a retest and the freeze, but a stream never ends."""


class _Due(NamedTuple):
    """The tests that have to run again first, and the judged run's last row in the journal."""

    retests: list[Retest]
    asked: Event
    measured: Mapping[ResultKey, MeasurementRow]


class Overtaken(WarehouseError):
    """A model changed between its verdict and its switch."""

    def __init__(self, moved: Collection[str] = ()) -> None:
        super().__init__("dbt keeps starting on these models, so nothing was published. Try again.")
        self.moved = moved


def promote(
    settings: Settings,
    *,
    adopt: bool = False,
    dry_run: bool = False,
    from_ledger: bool = False,
    earlier: Sequence[RunResults] = (),
    on_step: OnStep = unwatched,
) -> Promotion:
    artifacts = journaled(settings) if from_ledger else read_artifacts(settings, earlier)
    if not earlier and _is_of_other_vars(artifacts, settings):
        artifacts = journaled(settings)
    retested: list[Retest] = []
    notices: list[str] = []
    while True:
        with open_ledger(settings) as ledger:
            require_journal(settings, ledger)
            if dry_run:
                done: Promotion | _Due = _dry_run(settings, ledger, artifacts, adopt)
            else:
                with locked(ledger) as session:
                    done = _promote(settings, session, artifacts, adopt, on_step, retested)
        if isinstance(done, Promotion):
            break
        # With the connection closed, as dbt needs a DuckDB file to itself.
        on_step(f"Running {len(done.retests)} test(s) again", 0, 1)
        retested += done.retests
        tests = {r.check.id: r.arguments if r.is_whole else None for r in done.retests}
        try:
            ran, left_out = run_tests(
                settings, tests, artifacts.runs[-1], done.asked.inputs, done.asked.strictness
            )
            artifacts = replace(
                artifacts, retests=[*artifacts.retests, ran], measured=done.measured
            )
            if left_out and any(one.status in ("error", "fail") for one in ran.results.values()):
                notices.append(
                    f"The tests ran again without {', '.join(left_out)}, as hooks that write are "
                    "left out. If they need that, run `dbt test`, and promote again."
                )
        except (ConfigError, NoUsableRun) as error:
            notices.append(f"The stale tests could not be run again, so they hold. {error}")
            retested += done.retests * _MOST_RETESTS
    notices += [*done.notices, *stray_vars(declared_vars(settings))]
    distinct = {(retest.check.id, retest.is_whole): retest for retest in reversed(retested)}
    retests = sorted((*done.retests, *distinct.values()), key=lambda retest: retest.check.label)
    return replace(done, notices=notices, flags=settings.flags, retests=retests)


def _is_of_other_vars(artifacts: Artifacts, settings: Settings) -> bool:
    """Then dbt's last run may be another tenant's than the one that is meant."""
    given, ran = cli_vars(settings), artifacts.runs[-1].vars
    return digest(given) != digest({name: ran[name] for name in given if name in ran})


def _dry_run(settings: Settings, ledger: Ledger, artifacts: Artifacts, adopt: bool) -> Promotion:
    assessment = assess(settings, ledger, artifacts)
    refuse_other_checkout(assessment)
    read_limits(project_vars(ledger, assessment.run_id))
    change, report = plan(assessment, adopt=adopt, quarantine_rows=None)
    retests = assessment.judgement.retests()
    if not retests:
        _refuse_repeat(assessment, change, report)
    return replace(report, is_dry_run=True, retests=retests)


def _due(assessment: Assessment, retested: Sequence[Retest]) -> list[Retest]:
    """One of each test: with its `where` first, as that may make the other needless."""
    times = Counter((retest.check.id, retest.is_whole) for retest in retested)
    wanted = sorted(assessment.judgement.retests(), key=lambda retest: not retest.is_whole)
    due = (r for r in wanted if times[r.check.id, r.is_whole] < _MOST_RETESTS)
    return list({retest.check.id: retest for retest in due}.values())


def _promote(
    settings: Settings,
    session: Session,
    artifacts: Artifacts,
    adopt: bool,
    on_step: OnStep,
    retested: Sequence[Retest],
) -> Promotion | _Due:
    ledger = session.ledger
    unreadable: dict[Relation, str] = {}
    uncopied: list[StepFailed] = []
    unkept: dict[str, str] = {}
    busy: dict[Relation, str] = {}
    moves: Counter[str] = Counter()
    overtakes, is_retry = 0, False
    while True:
        on_step("Judging", 0, 1)
        moving = {key for key in moves if moves[key] >= _MOST_FREEZES}
        assessment = assess(settings, ledger, artifacts, unreadable, moving, busy)
        refuse_other_checkout(assessment)
        run_id = assessment.run_id
        limits = read_limits(project_vars(ledger, run_id))
        if due := _due(assessment, retested):
            own = (event for event in assessment.events if event.invocation_id == run_id)
            measured = {key: new.row for key, new in assessment.measured.items()}
            return _Due(due, max(own, key=lambda event: event.event == "ended"), measured)
        change, report = plan(
            assessment,
            adopt=adopt,
            quarantine_rows=limits.quarantine_rows,
            failed=unkept,
            is_retry=is_retry,
        )
        if uncopied and not any(isinstance(step, Copy) for step in change.stage):
            raise uncopied[0]  # If no table can be copied, the warehouse may be to blame.
        if session.recovered and session.recovered.invocation_id == run_id and not report.release:
            report = _as_finished(report, session.recovered)
        elif not artifacts.retests:
            _refuse_repeat(assessment, change, report)
        try:
            session.make(change, on_step, partial(_refuse_if_overtaken, assessment))
        except Overtaken as error:
            moves.update(error.moved)
            overtakes += not error.moved
            if overtakes == _MOST_OVERTAKES:
                raise
        except Busy as error:
            if error.uses.keys() <= busy.keys():
                raise
            busy |= error.uses
        except StepFailed as failure:
            # A query that fails on its rows must not stop the models that have no part in it.
            step = failure.step
            if isinstance(step, Store):
                unkept[step.subject] = str(failure)
            elif isinstance(step, Copy) and not is_retry:
                is_retry = True  # dbt may have been replacing its table just then.
            elif isinstance(step, Copy) and len(uncopied) < _MOST_UNCOPIED:
                unreadable[step.source] = failure.reason
                if assessment.standing[step.source].kind == "table":
                    uncopied.append(failure)
            else:
                raise
            ledger.engine.now()  # If it is the connection that failed, the query is not to blame.
        else:
            notices = [*unkept.values(), *expire(assessment, limits, change.header, report.holds)]
            return replace(report, notices=[*report.notices, *notices, *_waits(report, busy)])


def _waits(report: Promotion, busy: Mapping[Relation, str]) -> Iterator[str]:
    if report.waiting:
        yield (
            f"Not published yet: {', '.join(model.name for model in report.waiting)}. "
            f"{'; '.join(busy.values())}. Promote again when that has ended; the var "
            "seamgate_lock_timeout sets how long a promotion waits for a reader."
        )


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
    ledger, run_id = assessment.ledger, assessment.run_id
    if (
        report.release
        or report.waiting
        or any(isinstance(row, DeclarationRow) for row in change.rows)
    ):
        return
    if last := ledger.last_promotion(run_id):
        recorded = ledger.holds([last.change_id])
        is_held = {model.unique_id for model in report.models if model.outcome == Outcome.HELD}
        now, before = (
            {hold_key(row) for row in rows if row.unique_id in is_held}
            for rows in (report.holds, recorded)
        )
        if now == before:
            raise NoUsableRun(
                "This run has been promoted already, and nothing is left to do. If dbt ran "
                "since, it selected nothing, or stopped before it wrote results. "
                "`seamgate status` shows what is served."
            )


def _refuse_if_overtaken(assessment: Assessment) -> None:
    """Once the tables are frozen: a copy is served only if its stamps are still those judged."""
    ledger, assessor = assessment.ledger, assessment.judgement.assessor
    published = assessment.judgement.published
    if not published:
        return
    frozen = [
        version
        for version in published
        if version.node.id not in assessment.same_as_served
        # Whoever accepted that it keeps changing has taken it as it comes.
        and not any(
            hold.reason == Reason.CHANGED_SINCE_TESTED
            for part in version.parts()
            for hold in assessor.holds(part)
        )
    ]
    queries = stamp_queries(assessor.timeline, frozen)
    journal, as_read = journal_stamp(ledger, assessment.since, assessment.events)
    read = ledger.engine.stamps([journal, *queries.values()])
    if read[journal] != as_read and (
        new := events_since(ledger, assessment.since, assessment.events)
    ):
        ids = {part.node.id for version in published for part in version.parts()}
        ids |= {check.id for key in set(ids) for check in assessment.manifest.guarding[key]}
        if ids & ledger.journaled_nodes(event.invocation_id for event in new):
            raise Overtaken
    if keys := moved(assessor.timeline, frozen, queries, read).keys():
        raise Overtaken([v.node.id for v in frozen if keys & watched(assessor.timeline, v).keys()])
