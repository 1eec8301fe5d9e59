"""Read what the checks stored, before the next dbt run overwrites it."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from seamgate.assess.judged_run import Artifacts
from seamgate.assess.sampling import sample, totals_alone
from seamgate.checks.finding import OFFENDING_ROWS
from seamgate.checks.guard import guard_stop
from seamgate.durations import describe_duration
from seamgate.engines.base import Engine
from seamgate.engines.driver import QueryResult
from seamgate.errors import StatementError
from seamgate.graph import Check
from seamgate.ledger.rows import MeasurementRow, TotalRow
from seamgate.verdict.facts import Result, Run

ResultKey = tuple[str, str]
"""A check's id, and the id of the run that gave the result."""


@dataclass(frozen=True)
class Measured:
    row: MeasurementRow
    source: str | None = None
    """SQL, fit for a `from`, that gives all of its evidence."""
    unread: str | None = None
    """Why its evidence could not be read, where there should be some."""


def measure(
    engine: Engine,
    artifacts: Artifacts,
    runs: Sequence[Run],
    since: datetime,
    recorded: Container[ResultKey],
) -> dict[ResultKey, Measured]:
    """The results from the judged runs, or since `since`, that are not recorded yet."""
    manifest = artifacts.manifest
    recent = [run for run in runs if run.began_at >= since or run.id in artifacts.run_ids]
    last_ran: dict[str, Result] = {}
    for run in sorted(runs, key=lambda run: run.ended_at or run.began_at):
        last_ran |= {key: r for key, r in run.results.items() if r.status != "skipped"}
    sql = {
        (key, run.invocation_id): reported.sql
        for run in (*artifacts.runs, *artifacts.retests)
        for key, reported in run.results.items()
    }

    found: dict[ResultKey, Measured] = {}
    unread: dict[ResultKey, tuple[Check, Result, str | None]] = {}
    for result in (result for run in recent if not run.partial for result in run.results.values()):
        check = manifest.checks.get(result.node_id)
        stop = guard_stop(result.message) if result.status == "error" else None
        if stop and stop.check_id in manifest.checks:
            check = manifest.checks[stop.check_id]
            failures = int(stop.totals["failures"])
            row = _row(artifacts, check, result, "fail", failures, stop.totals, stop.evidence)
            if (check.id, result.run_id) not in recorded:
                source = _as_query(engine, [{**stop.totals, **item} for item in stop.evidence])
                found[check.id, result.run_id] = Measured(row, source)
        elif (
            check and _is_worth_keeping(check, result) and (check.id, result.run_id) not in recorded
        ):
            is_last = last_ran[check.id] is result
            source = _source(engine, check, result, sql.get((check.id, result.run_id)))
            if not is_last and (kept := artifacts.measured.get((check.id, result.run_id))):
                found[check.id, result.run_id] = Measured(kept)
            else:
                unread[check.id, result.run_id] = (check, result, source if is_last else None)
    passed = (c.stored_in for c, r, source in unread.values() if source and r.status == "pass")
    known = {
        engine.dialect.name(table): row
        for table, row in totals_alone(engine, filter(None, passed)).items()
    }
    read = engine.driver.each(lambda what: _read(engine, artifacts, *what, known), unread.values())
    return dict(zip(unread, read, strict=True)) | found


def total_rows(row: MeasurementRow) -> Iterator[TotalRow]:
    for measure, value in row.totals.items():
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        yield TotalRow(
            invocation_id=row.invocation_id,
            check_id=row.check_id,
            measure=measure,
            amount=float(value) if is_number else None,
            amount_text=None if value is None else str(value),
        )


def declaration(check: Check) -> dict[str, Any]:
    config = dict(check.config)
    if check.valid_for:
        config["meta"] = {"seamgate_valid_for": describe_duration(check.valid_for)}
    named = {"name": check.name} if check.is_named else {}
    return {**named, "arguments": dict(check.arguments), "config": config}


def _is_worth_keeping(check: Check, result: Result) -> bool:
    statuses = ("pass", "warn", "fail", "error") if check.is_seamgate else ("warn", "fail")
    # The totals of a pass without its `where` say which held rows it clears.
    is_whole = check.is_seamgate and result.status == "pass"
    forms = (check.fingerprint, check.whole_fingerprint) if is_whole else (check.fingerprint,)
    return result.status in statuses and (result.fingerprint or "") in forms


def _source(engine: Engine, check: Check, result: Result, sql: str | None) -> str | None:
    if result.status == "error":
        return None
    if check.stored_in:
        return engine.dialect.name(check.stored_in)
    if sql and check.may_store and result.status == "fail" and not check.is_unit:
        return f"(\n{sql.strip().rstrip(';')}\n)"
    return None


def _read(
    engine: Engine,
    artifacts: Artifacts,
    check: Check,
    result: Result,
    source: str | None,
    known: Mapping[str, QueryResult],
) -> Measured:
    journaled = dict(result.details.totals)
    bare = _row(artifacts, check, result, result.status, result.failures, journaled, [])
    if source is None:
        return Measured(bare)
    try:
        stored = known.get(source) or sample(engine, source)
    except StatementError as error:
        # Evidence explains a verdict, but the verdict does not wait for it.
        return Measured(bare, unread=str(error).splitlines()[0])
    names = [name.lower() for name in stored.columns] if check.is_seamgate else stored.columns
    rows = [dict(zip(names, row, strict=True)) for row in stored.rows]
    totals: Mapping[str, Any] = {}
    if check.is_seamgate:
        if not rows or "problem" not in names:
            return Measured(bare, unread=f"{source} does not hold the check's rows")
        split = names.index("problem")
        totals = {name: rows[0][name] for name in names[:split]}
        rows = [{name: row[name] for name in names[split:]} for row in rows if row["problem"]]
        is_comparable = result.status != "pass" and check.fail_calc == "max(failures)"
        if is_comparable and result.failures not in (None, totals.get("failures")):
            return Measured(bare, unread=f"another run has overwritten {source}")
    elif (column := check.kind.rows_column) and column in map(str.lower, names):
        with suppress(StatementError):
            query = f"select sum({column}) from {source} as evidence"
            totals = {OFFENDING_ROWS: int(engine.driver.scalar(query) or 0)}
    failures = totals.get("failures", result.failures)
    return Measured(_row(artifacts, check, result, result.status, failures, totals, rows), source)


def _row(
    artifacts: Artifacts,
    check: Check,
    result: Result,
    status: str,
    failures: int | None,
    totals: Mapping[str, Any],
    evidence: Sequence[Mapping[str, Any]],
) -> MeasurementRow:
    return MeasurementRow(
        measured_at=result.completed_at,
        invocation_id=result.run_id,
        check_id=check.id,
        check_identity=check.identity,
        check_type=check.type,
        unique_id=check.guards[0],
        model=artifacts.manifest.nodes[check.guards[0]].name,
        status=status,
        failures=failures,
        declaration=declaration(check) | ({"limit": check.limit} if check.limit else {}),
        totals=totals,
        evidence=[dict(item) for item in evidence],
    )


def _as_query(engine: Engine, rows: Sequence[Mapping[str, Any]]) -> str | None:
    def column(name: str, value: object) -> str:
        kind = "text" if name.startswith("key_") or name == "problem" else "int"
        typed = engine.dialect.cast(engine.dialect.literal(value), kind)
        return f"{typed} as {engine.dialect.quote(name)}"

    selects = ["select " + ", ".join(column(*item) for item in row.items()) for row in rows]
    return f"({' union all '.join(selects)})" if rows else None
