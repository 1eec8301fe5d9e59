"""Read the artifacts, the ledger and the candidates, and have them judged. It changes nothing."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from seamgate.assess.access import without_restricted
from seamgate.assess.candidates import inspect_candidates
from seamgate.assess.judged_run import Artifacts, as_reported, not_journaled
from seamgate.assess.measuring import Measured, ResultKey, measure
from seamgate.assess.refusals import check_addresses
from seamgate.engines.standing import Standing
from seamgate.errors import NoUsableRun
from seamgate.graph import Manifest
from seamgate.ledger.history import read_history, read_horizon
from seamgate.ledger.journal import Event, needed_events, read_runs
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import MeasurementRow, ReleaseRow, VerdictRow
from seamgate.ledger.scope import Scope
from seamgate.project.settings import Settings
from seamgate.relation import Relation
from seamgate.verdict.facts import Candidate
from seamgate.verdict.judge import Judgement, Outcome, judge
from seamgate.verdict.timeline import Timeline


@dataclass(frozen=True)
class Assessment:
    ledger: Ledger
    manifest: Manifest
    now: datetime
    """Taken before anything was read."""
    since: datetime
    events: list[Event]
    """The journal as it was read: all of it from `since` on."""
    judgement: Judgement
    candidates: Mapping[str, Candidate]
    standing: Mapping[Relation, Standing]
    """The candidates that await a verdict, and what has their views' names."""
    served: Mapping[str, ReleaseRow]
    last_verdicts: Mapping[str, VerdictRow]
    measured: Mapping[ResultKey, Measured]
    """New to the ledger."""
    measurements: Mapping[ResultKey, MeasurementRow]
    """Those too, and the earlier ones that are still of use."""
    same_as_served: Container[str] = ()
    """The nodes whose candidates hold what is served of them, and so need no new copy."""


def require_journal(settings: Settings, ledger: Ledger) -> None:
    if not ledger.exists:
        raise not_journaled(settings, ledger.engine.connection.target)


def assess(
    settings: Settings,
    ledger: Ledger,
    artifacts: Artifacts,
    unreadable: Mapping[Relation, str] | None = None,
) -> Assessment:
    engine, manifest = ledger.engine, artifacts.manifest
    require_journal(settings, ledger)
    ledger = ledger.within(Scope.of(manifest, artifacts.runs[-1].vars))
    now = ledger.now()
    horizon = read_horizon(ledger)
    events = needed_events(ledger, horizon, artifacts.run_ids)
    began = {event.invocation_id: event for event in events if event.event == "began"}
    runs = {run.id: run for run in read_runs(ledger, events)}
    for reported in artifacts.runs:
        key, target = reported.invocation_id, engine.connection.target
        if key not in runs:
            raise not_journaled(settings, target)
        runs[key] = as_reported(runs[key], began[key], reported, manifest, target)
    check_addresses(manifest, ledger)

    served, verdicts = ledger.served(), ledger.verdicts()
    history = read_history(ledger, now, list(runs.values()), horizon, served, verdicts)
    recorded = ledger.measurements(run_ids=runs)
    measurements = {(row.check_id, row.invocation_id): row for row in recorded}
    since = horizon.seen_until if horizon else datetime.min
    measured = measure(engine, artifacts, history.runs, since, measurements.keys())
    measured = without_restricted(engine, manifest, measured)
    measurements |= {key: new.row for key, new in measured.items()}
    totals = {key: row.totals for key, row in measurements.items()}

    timeline = Timeline(manifest, replace(history, totals=totals))
    candidates, standing = inspect_candidates(ledger, timeline, unreadable or {})
    judgement = judge(timeline, artifacts.run_ids, candidates)
    touched = [verdict for verdict in judgement.verdicts if verdict.is_touched]
    if touched and all(verdict.outcome == Outcome.SUPERSEDED for verdict in touched):
        raise NoUsableRun(
            "This run is superseded: a later one has begun on every published model in it. "
            "Promote that one when it ends."
        )
    facts = (candidates, standing, served, verdicts, measured, measurements)
    return Assessment(ledger, manifest, now, since, events, judgement, *facts)
