"""Write down the plan of each phase of a change that no transaction covers.

The next command undoes a change that stopped while staging, and finishes one that stopped while
switching. Staging cannot be finished later: dbt may have rebuilt the candidates by then.
"""

import json
from contextlib import suppress
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import Any

from seamgate.commit.change import Change, StepFailed, apply_steps
from seamgate.commit.steps import ACCESS, Copy, Store, step_from
from seamgate.engines.base import Outdated
from seamgate.errors import WarehouseError
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import TABLES, ChangeRow, IntentRow
from seamgate.ledger.state import UNDONE
from seamgate.relation import Relation

STAGE, SWITCH = "stage", "switch"
_PART = 300_000


class GrantsRefused(WarehouseError):
    """A change was finished, but for some of its grants."""


def write_intent(ledger: Ledger, change: Change, phase: str) -> None:
    plan: dict[str, Any]
    if phase == STAGE:
        plan = {"steps": [step.as_data() for step in change.stage]}
    elif phase == SWITCH:
        rows = [[row.TABLE, row.stored()] for row in (*change.rows, change.header)]
        plan = {"steps": [step.as_data() for step in change.switch], "rows": rows}
    else:
        plan = {"tables": [step.table for step in change.stage if isinstance(step, Copy | Store)]}
    text = json.dumps(plan, default=lambda time: {"time": time.isoformat()})
    parts = [text[start : start + _PART] for start in range(0, len(text), _PART)]
    stamp: dict[str, Any] = {"change_id": change.id, "recorded_at": change.header.recorded_at}
    ledger.append(
        (
            IntentRow(**stamp, phase=phase, part=number, parts=len(parts), plan=part)
            for number, part in enumerate(parts, 1)
        ),
    )


def recover(ledger: Ledger) -> ChangeRow | None:
    """Settle an interrupted change, and return it if it was finished. Needs the lock."""
    intents = ledger.unfinished_intents()
    if not intents:
        return None
    if plan := _plan(intents, SWITCH):
        with suppress(Outdated):
            return _finish(ledger, plan)
    header = ChangeRow(change_id=intents[0].change_id, recorded_at=ledger.engine.now(), kind="")
    steps = [step_from(step) for step in (_plan(intents, STAGE) or {}).get("steps", ())]
    ledger.engine.driver.each(lambda step: step.undo(ledger.engine), steps)
    write_intent(ledger, Change(header, steps), UNDONE)
    return None


def abandoned(ledger: Ledger) -> list[Relation]:
    """The copies that have landed after their change was undone, as a dead command's can."""
    changes = groupby(ledger.undone_intents(), attrgetter("change_id"))
    plans = (_plan(list(intents), UNDONE) or {} for _, intents in changes)
    staged = (Relation(*table) for plan in plans for table in plan.get("tables", ()))
    return sorted(ledger.engine.kinds(staged))


def _finish(ledger: Ledger, plan: dict[str, Any]) -> ChangeRow:
    rows = [TABLES[table].from_stored(values) for table, values in plan["rows"]]
    header, steps = rows[-1], [step_from(step) for step in plan["steps"]]
    assert isinstance(header, ChangeRow)
    apply_steps(ledger.engine, (step for step in steps if step.WAVE != ACCESS))
    refused = []
    for step in (step for step in steps if step.WAVE == ACCESS):
        try:
            apply_steps(ledger.engine, [step])
        except StepFailed as failure:
            refused.append(f"{step.doing}: {failure.reason}")
    ledger.append_missing(rows)
    if refused:
        done = f"Release {header.release} is served" if header.release else "The run is promoted"
        raise GrantsRefused(
            f"{done}, but the warehouse refused its grants. Make them yourself, "
            f"or correct the models' `grants`. {'; '.join(refused)}"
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
