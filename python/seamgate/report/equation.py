"""A reconciliation's totals as the two sides of its equation."""

from dataclasses import dataclass

from seamgate.checks.finding import Row
from seamgate.checks.keys import count


@dataclass(frozen=True)
class Equation:
    identifiers: int
    states: dict[str, int]

    @property
    def is_balanced(self) -> bool:
        return self.identifiers == sum(self.states.values())


def equation(totals: Row) -> Equation:
    columns = [name for name in totals if name.endswith("_identifiers")]
    states = {name.removesuffix("_identifiers"): count(totals, name) for name in columns}
    return Equation(count(totals, "identifiers"), states)
