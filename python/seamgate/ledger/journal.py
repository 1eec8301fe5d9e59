"""Read the runs that the package's hooks journaled."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from seamgate.graph import Manifest
from seamgate.ledger.reader import Ledger
from seamgate.ledger.sql import Read, Values
from seamgate.ledger.stamps import read_stamps, stamps_read
from seamgate.ledger.state import settings
from seamgate.project.artifacts.run_results import REUSED, plain_status
from seamgate.project.contracts import read_contract
from seamgate.relation import Relation
from seamgate.verdict.facts import Details, Result, Run, Test, Writes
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
    details: str | None

    @property
    def said(self) -> dict[str, Any]:
        """Its `details`, read."""
        return dict(json.loads(self.details or "{}"))

    @property
    def inputs(self) -> Mapping[str, str]:
        """Of an end: a digest of each variable that the project's tests read."""
        return dict(self.said.get("inputs", {}))

    @property
    def strictness(self) -> list[str]:
        """The flags under which its tests' warnings were failures."""
        given = self.said.get("warn_error")
        if isinstance(given, dict):
            return ["--warn-error-options", json.dumps(given)]
        return ["--warn-error"] if given else []

    @property
    def zone(self) -> str:
        return str(self.said.get("zone", ""))

    def on_warehouse_clock(self, time: datetime, pace: float = 1.0) -> datetime:
        return self.recorded_at + (time - self.machine_at) * pace


def events(ledger: Ledger, where: str) -> list[Event]:
    columns = ", ".join(Event.__dataclass_fields__)
    rows = ledger.sql.query(f"select {columns} from {ledger.sql.table('runs')} where {where}")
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


def newest_run(ledger: Ledger) -> str | None:
    ended = f"select invocation_id from {ledger.sql.table('runs')} where event = 'ended'"
    found = ledger.sql.query(f"{ended} order by recorded_at desc limit 1")
    return str(found[0][0]) if found else None


def has_run(ledger: Ledger, node_ids: Collection[str], before: datetime) -> bool:
    """Whether a run that began before this time has selected any of these nodes."""
    time = ledger.engine.dialect.literal(before)
    early = f"select invocation_id from {ledger.sql.table('runs')} where recorded_at < {time}"
    return bool(
        ledger.sql.query(
            f"select 1 from {ledger.sql.table('node_results')} "
            f"where {ledger.sql.matching(unique_id=node_ids)} "
            f"and invocation_id in ({early}) limit 1"
        )
    )


def journal_stamp(ledger: Ledger, since: datetime, seen: Collection[Event]) -> tuple[str, str]:
    """A query for `Engine.stamps`, and what it gives while `events_since` has nothing new."""
    count = ledger.engine.dialect.cast("count(*)", "text")
    query = f"select {count} as stamp from {ledger.sql.table('runs')} where {_from(ledger, since)}"
    return query, str(sum(event.recorded_at >= since for event in seen))


def events_since(ledger: Ledger, since: datetime, seen: Collection[Event]) -> list[Event]:
    """What has been journaled after `seen` was read."""
    ledger.refresh()
    return list(set(events(ledger, _from(ledger, since))).difference(seen))


def _from(ledger: Ledger, since: datetime) -> str:
    return f"recorded_at >= {ledger.engine.dialect.literal(max(since, _EPOCH))}"


def journal_reads(ledger: Ledger, run_ids: Collection[str]) -> tuple[Read[Values], Read[Values]]:
    """These runs' results, and their stamps."""
    results = ledger.sql.columns(
        "node_results",
        "invocation_id unique_id status started_at completed_at failures message "
        "fingerprint details",
        ledger.sql.matching(invocation_id=run_ids),
    )
    return results, stamps_read(ledger, run_ids)


def read_runs(ledger: Ledger, found: Collection[Event], manifest: Manifest) -> list[Run]:
    """The runs as far as they are about this manifest's relations, and under its ids."""
    began = {event.invocation_id: event for event in found if event.event == "began"}
    ended = {event.invocation_id: event for event in found if event.event == "ended"}
    rows: dict[str, list[Values]] = defaultdict(list)
    for values in ledger.sql.get(*journal_reads(ledger, began | ended)):
        rows[values[0]].append(values[1:])
    stamps = read_stamps(ledger, began | ended)
    runs = []
    for run_id, event in (ended | began).items():
        start = began.get(run_id) or _as_start(event, (row[2] for row in rows[run_id]))
        end = ended.get(run_id)
        ended_at, pace = (end.recorded_at, _pace(start, end)) if end else (None, 1.0)
        results: dict[str, Result] = {}
        for node_id, status, started_at, completed_at, *rest, details in rows[run_id]:
            if node_id in results if status in ("began", "ephemeral") else end is None:
                continue  # A result replaces `began`, once its whole event is there.
            failures, message, fingerprint = rest
            status = plain_status(node_id, status, message)
            if status == "fail" and node_id.startswith("unit_test."):
                failures = 1  # As dbt 1 says. 2.0 gives no count.
            times = timing(start, ended_at, status, started_at, completed_at, pace)
            results[node_id] = Result(
                node_id,
                run_id,
                status,
                *times,
                failures,
                message,
                fingerprint,
                read_details(details),
            )
        reaches, unrun = end.said if end else {}, {REUSED}
        if reaches.get("has_all_results") and any(r.status == "began" for r in results.values()):
            unrun |= {"began", "ephemeral"}  # A retry sees what its process last selected.
        ran = (result for result in results.values() if result.status not in unrun)
        own = filter(None, (_as_own(result, manifest) for result in ran))
        if reaches.get("are_hooks_hidden") and manifest.has_other_end_hooks:
            reaches["end_reaches"] = ["*"]
        opening, closing, writes = stamps[run_id]
        if end and pace < 1:
            writes = {key: _among_nodes(made, start, end) for key, made in writes.items()}
        runs.append(
            Run(
                run_id,
                start.recorded_at,
                ended_at,
                {result.node_id: result for result in own},
                start.command,
                start.partial_kind,
                opening,
                closing,
                writes,
                tuple(reaches.get("start_reaches", ())),
                tuple(reaches.get("end_reaches", ())),
                run_id in began,
                reaches.get("definitions", {}),
            )
        )
    return runs


def _as_start(end: Event, times: Iterable[datetime | None]) -> Event:
    """For a run whose opening hook was skipped: it began no later than its first node."""
    first = min(filter(None, times), default=end.machine_at) - timedelta(microseconds=1)
    return replace(end, machine_at=first, recorded_at=end.on_warehouse_clock(first))


def _pace(start: Event, end: Event) -> float:
    """A first row that was slow to arrive makes each node seem later than it was. Fitted between
    the two rows, the nodes keep their order, and all come before the closing stamps."""
    ours, theirs = end.machine_at - start.machine_at, end.recorded_at - start.recorded_at
    return theirs / ours if ours > theirs > timedelta(0) else 1.0


def _among_nodes(writes: Writes, start: Event, end: Event) -> Writes:
    """Where the last row was the quicker to arrive, it tells best what dbt's clock showed at a
    write. By the first, one that came just after a build would seem to be part of it."""

    def fitted(time: datetime | None) -> datetime | None:
        ahead = end.recorded_at - end.machine_at
        return time and start.on_warehouse_clock(time - ahead, _pace(start, end))

    return replace(writes, first_at=fitted(writes.first_at), last_at=fitted(writes.last_at))


def _as_own(result: Result, manifest: Manifest) -> Result | None:
    """A build is of whichever node has its relation now. Other vars may move a node."""
    details, nodes = result.details, manifest.nodes
    moved = {
        node_id: manifest.built_at.get(key)
        for node_id, key in details.reads
        if node_id not in nodes or nodes[node_id].relation.key != key
    }
    check = manifest.checks.get(result.node_id)
    if check and (known := check.synonyms.get(result.fingerprint or "")):
        result = replace(result, fingerprint=known)
    if details.relation is None:
        return None if moved.keys() & nodes.keys() else result
    node_id = manifest.built_at.get(details.relation.key)
    if node_id is None:
        return None
    if moved:
        elsewhere = (old for old, new in moved.items() if new is None and old in nodes)
        parents = tuple(moved.get(parent) or parent for parent in details.parents or ())
        details = replace(details, parents=parents, deferred=(*details.deferred, *elsewhere))
    is_same = node_id == result.node_id and not moved
    return result if is_same else replace(result, node_id=node_id, details=details)


def timing(
    began: Event,
    ended_at: datetime | None,
    status: str,
    started_at: datetime | None,
    completed_at: datetime | None,
    pace: float = 1.0,
) -> tuple[datetime, datetime]:
    """A node's time within its run. Machines' clocks differ, so the warehouse's rules."""
    start = began.recorded_at
    if status in ("began", "ephemeral", "skipped"):
        return start, start
    end = max(ended_at or start, start)
    if started_at is None or completed_at is None:
        return start, end
    first, last = (began.on_warehouse_clock(time, pace) for time in (started_at, completed_at))
    return min(max(first, start), end), min(max(last, start), end)


def project_vars(ledger: Ledger, run_id: str | None = None) -> Mapping[str, Any]:
    """The `seamgate_*` vars as that run saw them, or else as the newest run did."""
    return next((json.loads(text) for (text,) in ledger.sql.get(settings(ledger.sql, run_id))), {})


@lru_cache(maxsize=65536)
def read_details(text: str | None) -> Details:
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
        tuple(stored.get("reads", {}).items()),
        tuple(stored.get("reaches", ())),
        Writes(transactions=stored.get("transactions"), rows=stored.get("rows")),
        tuple(map(tuple, stored.get("batches", ()))),
        tuple(map(tuple, stored.get("failed_batches", ()))),
        Test(*stored["test"]) if "test" in stored else None,
        stored.get("question"),
        tuple(stored.get("other_inputs", ())),
        stored.get("publish"),
        tuple((name, _total(value)) for name, value in stored.get("totals", {}).items()),
        stored.get("tested"),
    )


def _total(value: object) -> object:
    """Each engine has its own way to write a time."""
    if isinstance(value, str) and ":" in value:
        with suppress(ValueError):
            return str(datetime.fromisoformat(value))
    return value
