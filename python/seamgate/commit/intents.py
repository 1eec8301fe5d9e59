"""Write down the plan of each phase of a change that no transaction covers.

The next command undoes a change that stopped while staging, and finishes one that stopped while
switching. Staging cannot be finished later: dbt may have rebuilt the candidates by then.
"""

import json
from collections import Counter
from contextlib import suppress
from datetime import datetime
from typing import Any

from seamgate.commit.change import Change, StepFailed, append, apply_steps
from seamgate.commit.steps import Grant, step_from
from seamgate.engines.base import Outdated
from seamgate.errors import WarehouseError
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import TABLES, ChangeRow, IntentRow, Row

STAGE, SWITCH, UNDONE = "stage", "switch", "undone"
_PART = 300_000


class GrantsRefused(WarehouseError):
    """A change was finished, but for some of its grants."""


def write_intent(ledger: Ledger, change: Change, phase: str) -> None:
    plan: dict[str, Any] = {}
    if phase == STAGE:
        plan = {"steps": [step.as_data() for step in change.stage]}
    elif phase == SWITCH:
        rows = [[row.TABLE, row.stored()] for row in (*change.rows, change.header)]
        plan = {"steps": [step.as_data() for step in change.switch], "rows": rows}
    text = json.dumps(plan, default=lambda time: {"time": time.isoformat()})
    parts = [text[start : start + _PART] for start in range(0, len(text), _PART)]
    stamp: dict[str, Any] = {"change_id": change.id, "recorded_at": change.header.recorded_at}
    append(
        ledger,
        (
            IntentRow(**stamp, phase=phase, part=number, parts=len(parts), plan=part)
            for number, part in enumerate(parts, 1)
        ),
    )


def unfinished(ledger: Ledger) -> list[IntentRow]:
    """The intents of a change that was neither finished nor undone."""
    if ledger.engine.has_transactions and not ledger.engine.copies_ahead:
        return []
    intents = ledger.table("intents")
    return ledger.select(
        IntentRow,
        f"change_id > (select coalesce(max(change_id), 0) from {ledger.table('changes')}) and "
        f"change_id > (select coalesce(max(change_id), 0) from {intents} where phase = '{UNDONE}')",
    )


def recover(ledger: Ledger) -> ChangeRow | None:
    """Settle an interrupted change, and return it if it was finished. Needs the lock."""
    intents = unfinished(ledger)
    if not intents:
        return None
    if plan := _plan(intents, SWITCH):
        with suppress(Outdated):
            return _finish(ledger, plan)
    header = ChangeRow(change_id=intents[0].change_id, recorded_at=ledger.engine.now(), kind="")
    steps = [step_from(step) for step in (_plan(intents, STAGE) or {}).get("steps", ())]
    for step in reversed(steps):
        step.undo(ledger.engine)
    write_intent(ledger, Change(header), UNDONE)
    return None


def _finish(ledger: Ledger, plan: dict[str, Any]) -> ChangeRow:
    *rows, header = [_row(table, values) for table, values in plan["rows"]]
    assert isinstance(header, ChangeRow)
    refused = []
    for step in map(step_from, plan["steps"]):
        try:
            apply_steps(ledger, [step])
        except StepFailed as failure:
            # A grant may never succeed, and must not keep every later command from working.
            if not isinstance(step, Grant):
                raise
            refused.append(f"{step.view}: {failure.reason}")
    append(ledger, [*_missing(ledger, header.change_id, rows), header])
    if refused:
        raise GrantsRefused(
            f"Release {header.release} is served, but the warehouse refused its grants. Make them "
            f"yourself, or correct the models' `grants`. {'; '.join(refused)}"
        )
    return header


def _plan(intents: list[IntentRow], phase: str) -> dict[str, Any] | None:
    parts = sorted((row for row in intents if row.phase == phase), key=lambda row: row.part)
    if not parts or len(parts) < parts[0].parts:
        return None
    plan: dict[str, Any] = json.loads("".join(row.plan for row in parts), object_hook=_revived)
    return plan


def _revived(data: dict[str, Any]) -> Any:
    return datetime.fromisoformat(data["time"]) if data.keys() == {"time"} else data


def _row(table: str, values: list[Any]) -> Row:
    return TABLES[table].from_stored(values)


def _missing(ledger: Ledger, change_id: int, rows: list[Row]) -> list[Row]:
    """Rows are appended in order, so those that arrived are the first of each table."""
    counts = " union all ".join(
        f"select '{table}', count(*) from {ledger.table(table)} where change_id = {change_id}"
        for table in sorted({row.TABLE for row in rows})
    )
    arrived = Counter(dict(ledger.engine.driver.query(counts).rows) if rows else {})
    missing = []
    for row in rows:
        arrived[row.TABLE] -= 1
        missing += [row] if arrived[row.TABLE] < 0 else []
    return missing
