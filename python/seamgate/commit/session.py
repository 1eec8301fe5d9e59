"""Open the ledger for a command, and make changes through it."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from seamgate.commit import intents
from seamgate.commit.change import Change, StepFailed
from seamgate.commit.protocols import Commit
from seamgate.commit.steps import Step
from seamgate.engines import open_engine
from seamgate.errors import ConfigError, WarehouseError
from seamgate.ledger.journal import project_vars
from seamgate.ledger.limits import Limits, read_limits
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ChangeRow, ObjectRow
from seamgate.progress import OnStep, unwatched
from seamgate.project.settings import Settings


@dataclass(frozen=True)
class Session:
    """The ledger, while this command has its lock."""

    ledger: Ledger
    recovered: ChangeRow | None
    """The interrupted change that was finished on the way in."""
    patience: timedelta

    def make(
        self,
        change: Change,
        on_step: OnStep = unwatched,
        before_switch: Callable[[], None] = lambda: None,
    ) -> None:
        """`before_switch` is called once, after the copies. If it raises, nothing has changed."""
        begun: set[int] = set()
        telling, total = threading.Lock(), len(change.stage) + len(change.switch)

        def tell(step: Step) -> None:
            with telling:
                begun.add(id(step))
                on_step(step.doing, len(begun) - 1, total)

        Commit(self.ledger, change.dated(), tell, before_switch, self.patience).make()


def drop_objects(
    ledger: Ledger, change: ChangeRow, rows: Iterable[ObjectRow]
) -> list[tuple[ObjectRow, WarehouseError]]:
    """Drop tables that nothing serves, once `change` is whole, and return those that stay.

    The record follows the drops. After a kill in between, they are dropped again to no effect.
    """

    def drop(row: ObjectRow) -> WarehouseError | None:
        try:
            ledger.engine.expire(ledger.object_of(row))
        except WarehouseError as error:
            return error
        return None

    rows = list(rows)
    tried = list(zip(rows, ledger.engine.driver.each(drop, rows), strict=True))
    ledger.append(
        replace(row, event="dropped", change_id=change.change_id, recorded_at=change.recorded_at)
        for row, error in tried
        if not error
    )
    return [(row, error) for row, error in tried if error]


@contextmanager
def open_ledger(settings: Settings) -> Iterator[Ledger]:
    with open_engine(settings, is_lazy=True) as engine:
        ledger = Ledger(engine)
        engine.lock(ledger.database, ledger.schema)  # A warehouse without one is refused here.
        yield ledger


@contextmanager
def locked(ledger: Ledger) -> Iterator[Session]:
    ledger.require()
    patience = partial(_patience, ledger)
    with ledger.engine.lock(ledger.database, ledger.schema).held(patience) as abandoned:
        try:
            finished = intents.recover(ledger)
        except StepFailed as failure:
            raise WarehouseError(
                f"An interrupted change has to be finished first, so mend this. {failure}"
            ) from failure
        if abandoned and not finished:  # Its command may have died with only the lock left to drop.
            finished = ledger.last_change_since(abandoned)
        yield Session(ledger, finished, patience())


def _patience(ledger: Ledger) -> timedelta:
    with suppress(ConfigError):  # A wrong var stops a promotion, but never a rollback.
        return read_limits(project_vars(ledger)).lock_timeout
    return Limits.lock_timeout


@contextmanager
def reading(settings: Settings) -> Iterator[Ledger]:
    """For a command that only reads. It still settles a change whose command has died."""
    with open_ledger(settings) as ledger:
        ledger.require()
        if ledger.unfinished_intents():
            lock = ledger.engine.lock(ledger.database, ledger.schema).held()
            with suppress(WarehouseError), lock:
                intents.recover(ledger)
        yield ledger
