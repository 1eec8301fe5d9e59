"""A change: steps in the warehouse and rows in the ledger, made whole or not at all."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from seamgate.commit.steps import Step
from seamgate.errors import StatementError
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ChangeRow, Row


@dataclass
class Change:
    header: ChangeRow
    stage: list[Step] = field(default_factory=list)
    switch: list[Step] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def id(self) -> int:
        return self.header.change_id

    def stamped(self, now: datetime) -> "Change":
        rows = [replace(row, change_id=self.id, recorded_at=now) for row in self.rows]
        return Change(replace(self.header, recorded_at=now), self.stage, self.switch, rows)


class StepFailed(StatementError):
    def __init__(self, step: Step, error: StatementError) -> None:
        super().__init__(f"{step.doing} failed, and nothing was lost: {error}")
        self.step = step
        self.reason = str(error)


def next_change_id(ledger: Ledger) -> int:
    tables = ("changes", "intents")
    newest = " union all ".join(
        f"select max(change_id) as id from {ledger.table(t)}" for t in tables
    )
    return int(
        ledger.engine.driver.scalar(f"select coalesce(max(id), 0) + 1 from ({newest}) as ids")
    )


def next_release(ledger: Ledger) -> int:
    query = f'select coalesce(max("release"), 0) + 1 from {ledger.table("changes")}'
    return int(ledger.engine.driver.scalar(query))


def apply_steps(
    ledger: Ledger, steps: Iterable[Step], on_step: Callable[[Step], None] = lambda step: None
) -> None:
    for step in steps:
        on_step(step)
        try:
            step.apply(ledger.engine)
        except StatementError as error:
            raise StepFailed(step, error) from error


def append(ledger: Ledger, rows: Iterable[Row]) -> None:
    ledger.append(rows)
