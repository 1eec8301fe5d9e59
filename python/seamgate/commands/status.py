"""What is served, how old it is, and what is held. It needs no artifacts."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from seamgate.commands.narrowing import names_in
from seamgate.engines.base import Engine
from seamgate.errors import EXIT_HELD, StatementError
from seamgate.ledger.chain import Link, chain
from seamgate.ledger.reader import Ledger, PublishedName
from seamgate.ledger.rows import RETIRED, HoldRow, ReleaseRow, VerdictRow
from seamgate.relation import Relation
from seamgate.verdict.judge import Outcome


@dataclass(frozen=True)
class ModelStatus:
    verdict: VerdictRow
    served: ReleaseRow | None
    age: timedelta | None
    """Since what is served was built."""
    chain: Sequence[Link]
    is_gone: bool = False
    """Whether its view was not found."""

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
    gone = _gone([ledger.view_of(served) for _, served in names if served], ledger.engine)
    models = []
    for (verdict, served), warnings in zip(names, standing_warnings(ledger, names), strict=True):
        is_held = verdict.outcome == Outcome.HELD
        links = chain(holds[verdict.change_id], verdict.unique_id) if is_held else []
        is_gone = bool(served and ledger.view_of(served) in gone)
        verdict = replace(verdict, warnings=warnings + ["its view was not found"] * is_gone)
        age = now - served.built_at if served else None
        models.append(ModelStatus(verdict, served, age, links, is_gone))
    return Status(ledger.engine.connection.target, now, models)


def standing_warnings(ledger: Ledger, names: Sequence[PublishedName]) -> list[list[str]]:
    """After a rollback: those of the table that is served, and not of the one withdrawn."""
    again = [served for _, served in names if served and served.kind == "rollback"]
    earlier, found = ledger.warned_at_release(again), []
    for verdict, served in names:
        warnings = verdict.warnings
        if served and served.kind == "rollback" and verdict.outcome != RETIRED:
            is_over = verdict.change_id < served.change_id and verdict.outcome != Outcome.HELD
            warnings = [*earlier.get(served.table_name, ()), *(() if is_over else warnings)]
        found.append(list(dict.fromkeys(warnings)))
    return found


def _gone(views: Sequence[Relation], engine: Engine) -> set[Relation]:
    """A monitor's role may see the ledger alone, so these never decide the exit code."""
    with suppress(StatementError):
        return set(views) - engine.kinds(views).keys()
    return set()
