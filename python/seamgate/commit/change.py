"""A change: steps in the warehouse and rows in the ledger, made whole or not at all."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from operator import attrgetter

from seamgate.commit.steps import Step
from seamgate.engines.base import Engine
from seamgate.engines.standing import Inspection, Standing
from seamgate.errors import StatementError
from seamgate.ledger.rows import ChangeRow, Row
from seamgate.relation import Relation


@dataclass
class Change:
    header: ChangeRow
    stage: list[Step] = field(default_factory=list)
    switch: list[Step] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    seen: Mapping[Relation, Standing] = field(default_factory=dict)
    """What was inspected as it was planned."""

    @property
    def id(self) -> int:
        return self.header.change_id

    @property
    def altered(self) -> list[Relation]:
        return list(dict.fromkeys(r for step in self.switch for r in step.altered()))

    def dated(self) -> "Change":
        """With its rows marked as this change's."""
        at = self.header.recorded_at
        return replace(
            self, rows=[replace(r, change_id=self.id, recorded_at=at) for r in self.rows]
        )


class StepFailed(StatementError):
    def __init__(self, step: Step, error: StatementError) -> None:
        super().__init__(f"{step.doing} failed, and nothing was lost: {error}")
        self.step = step
        self.reason = str(error)


def apply_steps(
    engine: Engine,
    steps: Iterable[Step],
    known: Mapping[Relation, Standing] | None = None,
    on_step: Callable[[Step], None] = lambda step: None,
) -> None:
    """Wave by wave, and the steps of each on the profile's threads."""

    def apply(inspection: Inspection, step: Step) -> None:
        on_step(step)
        try:
            step.apply(engine, inspection)
        except StatementError as error:
            raise StepFailed(step, error) from error

    for _, alike in groupby(sorted(steps, key=attrgetter("WAVE")), attrgetter("WAVE")):
        wave = list(alike)
        relations = (relation for step in wave for relation in step.relations())
        inspection = Inspection(engine.inspect, relations, known or {})
        engine.driver.each(partial(apply, inspection), wave)
