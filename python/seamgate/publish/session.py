"""Open the ledger for a command, and make changes through it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import count

from seamgate.engines import open_engine
from seamgate.errors import ConfigError, WarehouseError
from seamgate.ledger.journal import project_vars
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ChangeRow
from seamgate.publish import intents
from seamgate.publish.change import Change, OnStep, append, apply_steps
from seamgate.publish.limits import Limits, read_limits
from seamgate.publish.steps import Step
from seamgate.settings import Settings


@dataclass(frozen=True)
class Session:
    """The ledger, while this command has its lock."""

    ledger: Ledger
    recovered: ChangeRow | None
    """The interrupted change that was finished on the way in."""

    def make(
        self,
        change: Change,
        on_step: OnStep = lambda doing, done, total: None,
        before_switch: Callable[[], None] = lambda: None,
    ) -> None:
        """If `before_switch` raises, nothing has changed."""
        ledger, engine = self.ledger, self.ledger.engine
        done, total = count(), len(change.stage) + len(change.switch)

        def report(step: Step) -> None:
            on_step(step.doing, next(done), total)

        needs_intent = not engine.has_transactions
        change = change.stamped(change.header.recorded_at)
        with engine.transaction():
            if needs_intent and change.stage:
                intents.write_intent(ledger, change, intents.STAGE)
            try:
                apply_steps(ledger, change.stage, report)
                before_switch()
            except Exception:
                if needs_intent and change.stage:
                    with suppress(WarehouseError):  # Else the next command undoes it.
                        intents.undo(ledger, change)
                raise
            if needs_intent:
                intents.write_intent(ledger, change, intents.SWITCH)
            apply_steps(ledger, change.switch, report)
            append(ledger, [*change.rows, change.header])


@contextmanager
def open_ledger(settings: Settings) -> Iterator[Ledger]:
    with open_engine(settings) as engine:
        yield Ledger(engine)


@contextmanager
def locked(ledger: Ledger) -> Iterator[Session]:
    ledger.require()
    patience = Limits.lock_timeout
    with suppress(ConfigError):  # A wrong var stops a promotion, but never a rollback.
        patience = read_limits(project_vars(ledger)).lock_timeout
    with ledger.engine.lock(ledger.database, ledger.schema, patience):
        yield Session(ledger, intents.recover(ledger))


@contextmanager
def reading(settings: Settings) -> Iterator[Ledger]:
    """For a command that only reads. It still settles a change whose command has died."""
    with open_ledger(settings) as ledger:
        ledger.require()
        if intents.unfinished(ledger):
            lock = ledger.engine.lock(ledger.database, ledger.schema, timedelta(0))
            with suppress(WarehouseError), lock:
                intents.recover(ledger)
        yield ledger
