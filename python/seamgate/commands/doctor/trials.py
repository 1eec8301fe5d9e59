"""Each thing that seamgate relies on, tried on a small project in scratch schemas."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from seamgate.commands.promote import promote
from seamgate.commit.change import apply_steps
from seamgate.commit.session import open_ledger
from seamgate.commit.steps import Admit, Copy, Grant, Serve
from seamgate.engines import open_engine
from seamgate.engines.base import Engine
from seamgate.engines.duckdb import FileLock
from seamgate.errors import WarehouseError
from seamgate.ledger.stamps import read_stamps
from seamgate.project.artifacts.run_results import RunResults, read_run_results
from seamgate.project.dbt_process import run_dbt
from seamgate.project.settings import Settings
from seamgate.relation import Relation
from seamgate.verdict.judge import Outcome

FAILURES = {
    "cardinality": 3,
    "reconciliation": 1,
    "source_count": 2,
    "volume_band": 1,
    "rule_failures": 1,
    "drift": 0,
}
"""What each check counts on the project's data."""
_ORDERS = 2


class Failed(WarehouseError):
    pass


class Skipped(Exception):
    pass


@dataclass
class Trials:
    settings: Settings
    """Of the scratch project."""
    roles: Sequence[str]
    run: RunResults = field(default_factory=lambda: RunResults("", {}))

    def each(self) -> Iterator[tuple[str, str | None, Callable[[], str]]]:
        """A name, the trial that must have passed before it, and the trial."""
        yield "rights", None, self._rights
        yield "hooks", "rights", self._hooks
        for name in FAILURES:
            yield name, "hooks", partial(self._check, name)
        yield "lock", "hooks", self._lock
        yield "promote", "lock", self._promote
        yield "stamp", "promote", self._stamp
        yield "freeze", "stamp", self._freeze
        yield "switch", "freeze", self._switch
        yield "grants", "promote", self._grants

    def _rights(self) -> str:
        with open_engine(self.settings, create=True) as engine:
            table = _at(engine, "", "first")
            engine.lock(table.database, table.schema)
            engine.create_schema(table.database, table.schema)
            engine.store(table, "select 1 as id")
            engine.drop(table)
        return "it can create a schema and a table"

    def _hooks(self) -> str:
        exited = run_dbt(self.settings, ["build", "--quiet", "--no-use-colors", "--write-json"])
        with suppress(Exception):
            self.run = read_run_results(self.settings.target_path)
        with open_ledger(self.settings) as ledger:
            run_id = self.run.invocation_id
            if not (ledger.exists and read_stamps(ledger, [run_id])[run_id].closing):
                raise Failed(exited.output.strip() or "the journal has no stamps of the run")
        return "dbt built a project, and the journal has the run"

    def _check(self, name: str) -> str:
        found = next((r for key, r in self.run.results.items() if key.split(".")[2] == name), None)
        if found is None or found.status not in ("pass", "warn"):
            errors = (r.message for r in self.run.results.values() if r.status == "error")
            raise Failed((found and found.message) or next(errors, None) or "it did not run")
        if (found.failures or 0) != FAILURES[name]:
            raise Failed(f"it counted {found.failures}, where the data has {FAILURES[name]}")
        return f"it counted {FAILURES[name]}, as the data has"

    def _lock(self) -> str:
        with open_ledger(self.settings) as ledger:
            lock = ledger.engine.lock(ledger.database, ledger.schema)
            if isinstance(lock, FileLock):
                return "one process at a time has the file"
            with lock.held(), open_engine(self.settings) as rival:
                try:
                    with rival.lock(ledger.database, ledger.schema).held():
                        pass
                except WarehouseError as error:
                    if type(error) is not WarehouseError:
                        raise
                    return "a second command was kept out"
        raise Failed("two commands had the lock at once")

    def _promote(self) -> str:
        done = promote(self.settings)
        [model] = done.models
        if model.outcome != Outcome.PUBLISHED:
            raise Failed("; ".join(hold.message for hold in model.holds) or model.outcome)
        if done.retests:
            raise Failed(f"a good build had to be tested twice: {done.retests[0].why}")
        return self._expect_served(_ORDERS, "a tested table was published")

    def _stamp(self) -> str:
        with open_ledger(self.settings) as ledger:
            engine, run_id = ledger.engine, self.run.invocation_id
            orders = _at(engine, "", "orders")
            stamp = read_stamps(ledger, [run_id])[run_id].closing[orders.key]
            engine.insert(
                orders, ["id", "customer", "amount", "ordered_at"], [(1, 7, 10, engine.now())]
            )
            now = engine.stamps([stamp.query])[stamp.query]
        if not isinstance(now, str) or now == stamp.value:
            raise Failed(f"after a row was added, the stamp is {now}; before, {stamp.value}")
        return "it moved when a row was added"

    def _freeze(self) -> str:
        return self._expect_served(_ORDERS, "the release did not get that row")

    def _switch(self) -> str:
        with open_engine(self.settings) as engine:
            table = _at(engine, "_seamgate_releases", "second")
            with engine.transaction():
                apply_steps(engine, [Copy("Freezing", _at(engine, "", "orders"), table)])
                apply_steps(engine, [Serve("Serving", _view(engine), table)])
        return self._expect_served(_ORDERS + 1, "the stable view moved to another release")

    def _grants(self) -> str:
        with open_engine(self.settings) as engine:
            if not engine.capabilities.has_grants:
                raise Skipped(f"{engine.connection.adapter} has none")
            if not self.roles:
                raise Skipped("no published model has `grants`: name a role with --role")
            if absent := engine.absent_roles(self.roles):
                raise Failed(f"there is no role {', '.join(absent)}")
            view, readers = _view(engine), {engine.dialect.reading: self.roles}
            admit = Admit("Granting", view.database, view.schema, self.roles)
            grant = Grant("Granting", view, readers, {})
            with engine.transaction():
                apply_steps(engine, [admit, grant])
                apply_steps(engine, [replace(grant, grants={}, previous=readers)])
        return f"it can grant to {', '.join(self.roles)}, and revoke"

    def _expect_served(self, rows: int, told: str) -> str:
        with open_engine(self.settings) as engine:
            found = engine.driver.scalar(
                f"select count(*) from {engine.dialect.name(_view(engine))}"
            )
        if found != rows:
            raise Failed(f"readers get {found} rows, and should get {rows}")
        return told


def _at(engine: Engine, suffix: str, name: str) -> Relation:
    return Relation(engine.connection.database, engine.connection.schema + suffix, name)


def _view(engine: Engine) -> Relation:
    return _at(engine, "_published", "orders")
