"""The two ways to make a change whole or not at all."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from seamgate.commit import intents
from seamgate.commit.change import Change, apply_steps
from seamgate.commit.steps import Step
from seamgate.engines.standing import Standing
from seamgate.errors import WarehouseError
from seamgate.ledger.reader import Ledger
from seamgate.relation import Relation


@dataclass(frozen=True)
class Commit:
    ledger: Ledger
    change: Change
    on_step: Callable[[Step], None]
    before_switch: Callable[[], None]
    patience: timedelta

    def make(self) -> None:
        here = self.ledger.database.lower()
        is_near = all(relation.database.lower() == here for relation in self.change.altered)
        if self.ledger.engine.capabilities.has_transactions and is_near:
            self._in_one_transaction()
        else:
            self._by_intent()

    def _apply(
        self, steps: Iterable[Step], known: Mapping[Relation, Standing] | None = None
    ) -> None:
        apply_steps(self.ledger.engine, steps, known, self.on_step)

    def _in_one_transaction(self) -> None:
        """Readers are kept out only at its end."""
        ledger, change, altered = self.ledger, self.change, set(self.change.altered)
        # A copy of what is about to be altered must miss no write, so it waits for the locks.
        late = [step for step in change.stage if altered.intersection(step.relations())]

        def switch() -> None:
            self._apply(late)
            self._apply(change.switch)
            self._seal()
            ledger.append([change.header])

        try:
            with ledger.engine.transaction():
                self._apply(s for s in change.stage if not altered.intersection(s.relations()))
                self.before_switch()
                ledger.append(change.rows)
                ledger.engine.exclusively(switch, change.altered, self.patience)
        finally:
            ledger.refresh()

    def _by_intent(self) -> None:
        ledger, change = self.ledger, self.change
        try:
            if change.stage:
                intents.write_intent(ledger, change, intents.STAGE)
                self._apply(change.stage, change.seen)
            self._seal()
            self.before_switch()
            intents.write_intent(ledger, change, intents.SWITCH)
            self._apply(change.switch)
            ledger.append([*change.rows, change.header])
        except Exception as error:
            if not self._is_finished_after(error):
                raise

    def _is_finished_after(self, error: Exception) -> bool:
        """Settle what the error interrupted, if the warehouse lets us."""
        try:
            return intents.recover(self.ledger) is not None
        except intents.GrantsRefused:
            raise
        except WarehouseError:
            raise WarehouseError(
                "The change was interrupted, and the next seamgate command finishes or undoes it. "
                f"{error}"
            ) from error

    def _seal(self) -> None:
        ledger = self.ledger
        ledger.engine.seal(ledger.own_tables(), [ledger.releases_schema, ledger.quarantine_schema])
