"""Read the runs that the package's hooks journaled."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from seamgate.ledger.reader import Ledger
from seamgate.project.contracts import read_contract
from seamgate.relation import Relation
from seamgate.verdict.facts import Details, Result, Run
from seamgate.verdict.horizon import Horizon

_COMMIT_DELAY = timedelta(minutes=10)
"""How long after its timestamp a run's first row may become visible."""
_EPOCH = datetime(1970, 1, 1)
_NO_DETAILS = Details()


@dataclass(frozen=True)
class Event:
    """A row of `runs`: a run began, or it ended."""

    invocation_id: str
    event: str
    command: str
    target_name: str
    partial_kind: str | None
    machine_at: datetime
    recorded_at: datetime

    def on_warehouse_clock(self, time: datetime) -> datetime:
        return time + (self.recorded_at - self.machine_at)


def events(ledger: Ledger, where: str) -> list[Event]:
    columns = ", ".join(Event.__dataclass_fields__)
    rows = ledger.engine.driver.query(
        f"select {columns} from {ledger.sql.table('runs')} where {where}"
    ).rows
    return [Event(*row) for row in rows]


def needed_events(ledger: Ledger, horizon: Horizon | None, run_ids: Collection[str]) -> list[Event]:
    """The events of the runs within the horizon, and of `run_ids`."""
    if horizon is None:
        return events(ledger, "true")
    recent = f"recorded_at >= {ledger.engine.dialect.literal(horizon.seen_until - _COMMIT_DELAY)}"
    named = {*horizon.runs, *run_ids}
    found = events(
        ledger,
        f"invocation_id in (select invocation_id from {ledger.sql.table('runs')} where {recent}) "
        f"or {ledger.sql.matching(invocation_id=named)}",
    )
    early = {e.invocation_id for e in found if e.recorded_at < horizon.seen_until}
    if any(e.invocation_id in early and e.recorded_at >= horizon.seen_until for e in found):
        return events(ledger, "true")  # A run that was taken for dead has ended after all.
    over = early & {e.invocation_id for e in found if e.event == "ended"}
    return [event for event in found if event.invocation_id not in over - named]


def events_since(ledger: Ledger, since: datetime, seen: Collection[Event]) -> list[Event]:
    """What has been journaled after `seen` was read."""
    recent = events(ledger, f"recorded_at >= {ledger.engine.dialect.literal(max(since, _EPOCH))}")
    return list(set(recent).difference(seen))


def read_runs(ledger: Ledger, found: Collection[Event]) -> list[Run]:
    began = {event.invocation_id: event for event in found if event.event == "began"}
    ended = {event.invocation_id: event.recorded_at for event in found if event.event == "ended"}
    results: dict[str, dict[str, Result]] = defaultdict(dict)
    for row in ledger.engine.driver.query(
        "select invocation_id, unique_id, status, started_at, completed_at, failures, message, "
        f"fingerprint, details from {ledger.sql.table('node_results')} "
        f"where {ledger.sql.matching(invocation_id=began)}"
    ).rows:
        run_id, node_id, status, started_at, completed_at, *rest, details = row
        at_start = status in ("began", "ephemeral")
        if node_id in results[run_id] if at_start else run_id not in ended:
            continue  # A result replaces `began`, once its whole event is there.
        times = timing(began[run_id], ended.get(run_id), status, started_at, completed_at)
        failures, message, fingerprint = rest
        results[run_id][node_id] = Result(
            node_id, run_id, status, *times, failures, message, fingerprint, _details(details)
        )
    return [
        Run(key, start.recorded_at, ended.get(key), results[key], start.command, start.partial_kind)
        for key, start in began.items()
    ]


def timing(
    began: Event,
    ended_at: datetime | None,
    status: str,
    started_at: datetime | None,
    completed_at: datetime | None,
) -> tuple[datetime, datetime]:
    """A node's time within its run. Machines' clocks differ, so the warehouse's rules."""
    start = began.recorded_at
    if status in ("began", "ephemeral", "skipped"):
        return start, start
    end = max(ended_at or start, start)
    if started_at is None or completed_at is None:
        return start, end
    first, last = (began.on_warehouse_clock(time) for time in (started_at, completed_at))
    return min(max(first, start), end), min(max(last, start), end)


def last_built_as(ledger: Ledger, unique_id: str) -> Details:
    """How a model was defined on this target, the last time that dbt built it."""
    found = ledger.engine.driver.query(
        f"select details from {ledger.sql.table('node_results')} "
        f"where {ledger.sql.matching(unique_id=[unique_id])} and completed_at is not null "
        "order by completed_at desc limit 1"
    )
    return _details(found.rows[0][0] if found.rows else None)


def project_vars(ledger: Ledger) -> Mapping[str, Any]:
    """The project's `seamgate_*` vars as the newest run saw them."""
    query = f"select settings from {ledger.sql.table('runs')} order by recorded_at desc limit 1"
    return next((json.loads(text) for (text,) in ledger.engine.driver.query(query).rows), {})


@lru_cache(maxsize=65536)
def _details(text: str | None) -> Details:
    if not text:
        return _NO_DETAILS
    stored = json.loads(text)
    return Details(
        Relation(*stored["relation"]) if "relation" in stored else None,
        stored.get("materialized"),
        tuple(stored["parents"]) if "parents" in stored else None,
        stored.get("full_refresh", False),
        read_contract(stored),
        tuple(stored.get("deferred", ())),
    )
