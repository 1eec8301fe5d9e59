"""Open the ledger for a command, and make changes through it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from seamgate.commit import intents
from seamgate.commit.change import Change, StepFailed, append, apply_steps
from seamgate.commit.steps import Copy, Move, Serve, Step, Store
from seamgate.engines import open_engine
from seamgate.engines.base import Engine
from seamgate.errors import ConfigError, WarehouseError
from seamgate.ledger.journal import project_vars
from seamgate.ledger.limits import Limits, read_limits
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ChangeRow
from seamgate.progress import OnStep
from seamgate.project.settings import Settings
from seamgate.relation import Relation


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
        on_step: OnStep = lambda doing, done, total: None,
        before_switch: Callable[[], None] = lambda: None,
    ) -> None:
        """If `before_switch` raises, nothing has changed."""
        ledger, engine = self.ledger, self.ledger.engine
        change = change.stamped(change.header.recorded_at)
        early, late = _split_stage(engine, change)
        places = {id(step): n for n, step in enumerate([*early, *late, *change.switch])}

        def apply(steps: Iterable[Step]) -> None:
            apply_steps(ledger, steps, lambda s: on_step(s.doing, places[id(s)], len(places)))

        def switch() -> None:
            apply(late)
            before_switch()
            if not engine.has_transactions:
                intents.write_intent(ledger, change, intents.SWITCH)
            apply(change.switch)
            append(ledger, [*change.rows, change.header])

        try:
            if early:
                with engine.transaction():
                    intents.write_intent(ledger, replace(change, stage=early), intents.STAGE)
                    apply(early)
            if tables := _to_be_served(change):
                engine.outwait_snapshots(tables)
            altered = [relation for step in (*late, *change.switch) for relation in step.altered()]
            engine.atomically(switch, altered, self.patience)
        except Exception as error:
            if not _is_finished_after(ledger, error):
                raise


def _is_finished_after(ledger: Ledger, error: Exception) -> bool:
    """Settle what the error interrupted, if the warehouse lets us. Else the next command does."""
    try:
        return intents.recover(ledger) is not None
    except intents.GrantsRefused:
        raise
    except WarehouseError:
        if ledger.engine.has_transactions:
            return False
        raise WarehouseError(
            "The change was interrupted, and the next seamgate command finishes or undoes it. "
            f"{error}"
        ) from error


def _split_stage(engine: Engine, change: Change) -> tuple[list[Step], list[Step]]:
    """The staging that is done ahead, under an intent; and that which is one with the switch."""
    if not engine.has_transactions:
        return change.stage, []
    # Readers would wait for a copy that is one with the switch, and then might find it empty.
    has_copies = any(isinstance(step, Copy | Store) for step in change.stage)
    if engine.copies_ahead and has_copies and _to_be_served(change):
        early = [step for step in change.stage if not step.altered()]
        return early, [step for step in change.stage if step.altered()]
    return [], change.stage


def _to_be_served(change: Change) -> list[Relation]:
    """Where the tables are until the switch."""
    moved = {step.table: step.source for step in change.stage if isinstance(step, Move)}
    return [moved.get(step.table, step.table) for step in change.switch if isinstance(step, Serve)]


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
    with ledger.engine.lock(ledger.database, ledger.schema, patience) as abandoned:
        try:
            finished = intents.recover(ledger)
        except StepFailed as failure:
            raise WarehouseError(
                f"An interrupted change has to be finished first, so mend this. {failure}"
            ) from failure
        if abandoned and not finished:  # Its command may have died with only the lock left to drop.
            finished = ledger.last_change(since=abandoned)
        yield Session(ledger, finished, patience)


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
