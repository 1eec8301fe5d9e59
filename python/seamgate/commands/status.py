"""What is served, how old it is, and what is held. It needs only the ledger."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from seamgate.commands.chain import Link, chain
from seamgate.commands.narrowing import names_in
from seamgate.errors import EXIT_HELD
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import RETIRED, HoldRow, ReleaseRow, VerdictRow
from seamgate.verdict.judge import Outcome


@dataclass(frozen=True)
class ModelStatus:
    verdict: VerdictRow
    served: ReleaseRow | None
    age: timedelta | None
    """Since what is served was built."""
    chain: Sequence[Link]

    @property
    def is_held(self) -> bool:
        return self.verdict.outcome == Outcome.HELD

    @property
    def is_retired(self) -> bool:
        """It is no longer published. Its view stays, and goes on ageing."""
        return self.verdict.outcome == RETIRED

    @property
    def is_stale(self) -> bool:
        limit = self.verdict.max_age_seconds
        return limit is not None and self.age is not None and self.age.total_seconds() > limit

    @property
    def holds(self) -> list[HoldRow]:
        return [link.hold for link in self.chain if link.depth == 0]


@dataclass(frozen=True)
class Status:
    target: str
    now: datetime
    models: Sequence[ModelStatus]

    @property
    def exit_code(self) -> int:
        return EXIT_HELD if any(model.is_held or model.is_stale for model in self.models) else 0


def status(ledger: Ledger) -> Status:
    now, names = ledger.now(), names_in(ledger)
    names.sort(key=lambda n: (n.verdict.model, n.verdict.view_schema, n.verdict.view_name or ""))
    holds: dict[int, list[HoldRow]] = defaultdict(list)
    for hold in ledger.holds(row.change_id for row, _ in names if row.outcome == Outcome.HELD):
        holds[hold.change_id].append(hold)
    models = []
    for verdict, served in names:
        is_held = verdict.outcome == Outcome.HELD
        links = chain(holds[verdict.change_id], verdict.unique_id) if is_held else []
        models.append(
            ModelStatus(verdict, served, now - served.built_at if served else None, links)
        )
    return Status(ledger.engine.connection.target, now, models)
