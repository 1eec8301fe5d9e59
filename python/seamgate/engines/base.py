"""What seamgate asks of a warehouse, in portable SQL. An engine overrides what differs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import Any, ClassVar, Literal

from seamgate.engines.dialect import Dialect
from seamgate.errors import StatementError, WarehouseError
from seamgate.project.connection import Connection, Result
from seamgate.relation import Relation

Kind = Literal["table", "view"]
Grants = Mapping[str, Sequence[str]]


class Outdated(WarehouseError):
    """dbt has written to a table since a change was planned, so the change must be given up."""


def another_command(schema: str) -> WarehouseError:
    return WarehouseError(
        f"Another seamgate command is changing the ledger in {schema}, so this one changed "
        "nothing. Try again when it has ended; the var seamgate_lock_timeout sets how long to wait."
    )


def pairs(grants: Grants) -> set[tuple[str, str]]:
    """Each privilege with each of its grantees."""
    return {(what.lower(), who) for what, whom in grants.items() for who in whom}


class Engine:
    has_transactions: ClassVar[bool] = True
    dialect: ClassVar[Dialect]
    copies_ahead: ClassVar[bool] = False
    """Whether copies are committed before the switch, because others read while it is made."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.driver = self

    # Reading

    def query(self, sql: str) -> Result:
        return self.connection.execute(sql)

    def scalar(self, sql: str) -> Any:
        return self.query(sql).rows[0][0]

    def now(self) -> datetime:
        now: datetime = self.scalar(f"select {self.dialect.utc_now}")
        return now

    def kinds(self, relations: Iterable[Relation]) -> dict[Relation, Kind]:
        """What stands at each address. An address with nothing at it is left out."""
        wanted = set(relations)
        found: dict[Relation, Kind] = {}
        for database in sorted({relation.database for relation in wanted}):
            schemas = sorted({self.dialect.key(r).schema for r in wanted if r.database == database})
            for schema, name, kind in self.query(self.listing(database, schemas)).rows:
                address = self.dialect.key(Relation(database, schema, name))
                found[address] = "view" if kind == "VIEW" else "table"
        return {r: found[self.dialect.key(r)] for r in wanted if self.dialect.key(r) in found}

    def listing(self, database: str, schemas: Sequence[str]) -> str:
        """SQL for the schema, name and `table_type` of all that is in these schemas."""
        return (
            "select table_schema, table_name, table_type "
            f"from {self.dialect.quote(database)}.information_schema.tables "
            f"where table_schema in ({self.dialect.literals(schemas)})"
        )

    def count(self, source: str, at_most: int) -> int:
        """The rows of a relation's name or a bracketed query, counted no further than needed."""
        some = f"select 1 as one from {source} as counted limit {at_most}"
        return int(self.scalar(f"select count(*) from ({some}) as some_rows"))

    def dependents_broken_by(self, view: Relation, table: Relation) -> tuple[str, ...]:
        """The consumers' objects that keep `view` from taking the columns of `table`."""
        return ()

    def why_unservable(self, table: Relation) -> str | None:
        """What makes it unsafe to show this table's rows through a view."""
        return None

    def is_rewritten(self, candidate: Relation, since: datetime, runs: Relation) -> bool:
        """Whether a run that has not reported yet has written to a candidate after this time.

        `runs` is the journal's table. For a stand-in view, it is the moved table that counts.
        """
        return False

    def can_move(self, candidate: Relation) -> bool:
        """Whether this table can itself become the release, so that no copy is needed."""
        return False

    # Changing things

    def execute(self, *statements: str) -> None:
        for statement in statements:
            self.query(statement)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, where the engine has transactions."""
        if not self.has_transactions:
            yield
            return
        self.execute("begin")
        try:
            yield
        except BaseException:
            with suppress(StatementError):
                self.execute("rollback")
            raise
        self.execute("commit")

    def atomically(
        self, work: Callable[[], None], altered: Sequence[Relation], patience: timedelta
    ) -> None:
        """Do `work` in a transaction. Where `altered` may be in use, it can take several tries."""
        with self.transaction():
            work()

    def outwait_snapshots(self, tables: Sequence[Relation]) -> None:
        """Let readers finish whose snapshots are too old for these tables."""

    @contextmanager
    def lock(self, database: str, schema: str, patience: timedelta) -> Iterator[datetime | None]:
        """Keep other seamgate commands from changing this ledger, or raise WarehouseError.

        If a dead command's lock had to be taken over, it gives the time when that one was taken.
        """
        yield None

    def create_schema(self, database: str, schema: str) -> None:
        self.execute(
            "create schema if not exists "
            f"{self.dialect.quote(database)}.{self.dialect.quote(schema)}"
        )

    def insert(
        self, table: Relation, columns: Sequence[str], rows: Iterable[Sequence[object]]
    ) -> None:
        """Append rows, in order, in as few statements as fit."""
        head = (
            f"insert into {self.dialect.name(table)} "
            f"({', '.join(map(self.dialect.quote, columns))}) values "
        )
        batch: list[str] = []
        length = 0
        for row in rows:
            values = f"({self.dialect.literals(row)})"
            if batch and length + len(values) > self.dialect.max_statement_length:
                self.execute(head + ", ".join(batch))
                batch, length = [], 0
            batch.append(values)
            length += len(values) + 2
        if batch:
            self.execute(head + ", ".join(batch))

    def store(self, table: Relation, query: str) -> None:
        self.execute(f"create table {self.dialect.name(table)} as {query}")

    def copy(self, source: Relation, table: Relation) -> None:
        """Make `table` hold all that `source` holds."""
        self.store(table, f"select * from {self.dialect.name(source)}")

    def move(self, candidate: Relation, table: Relation) -> None:
        """Make an audited table the release table, and leave a view over it in its place."""
        raise NotImplementedError

    def move_back(self, candidate: Relation, table: Relation) -> None:
        """Undo as much of `move` as was done. Only an engine without transactions needs it."""
        raise NotImplementedError

    def adopt(self, existing: Relation, kind: Kind, table: Relation) -> None:
        """Keep someone else's table or view as `table`, so that `serve` can take its name."""
        self.copy(existing, table)
        self.drop(existing, kind)

    def restore(self, candidate: Relation, table: Relation, since: datetime) -> None:
        """Make a candidate hold what a release table holds. Its rows were kept after `since`."""
        self.drop(candidate)
        self.copy(table, candidate)

    def replace_view(self, view: Relation, query: str) -> None:
        self.execute(f"create or replace view {self.dialect.name(view)} as {query}")

    def serve(self, view: Relation, table: Relation) -> None:
        """Point a stable view at a release table."""
        self.replace_view(view, f"select * from {self.dialect.name_in_view(table)}")

    def grant(self, view: Relation, grants: Grants, previous: Grants) -> None:
        """Apply a model's `grants`, and take back those of `previous` that are gone."""

    def compact(self, table: Relation) -> None:
        """Keep a table that gets many small inserts quick to read. Its rows stay as they are."""

    def expire(self, table: Relation) -> None:
        """Drop a release or quarantine table for good."""
        self.drop(table)

    def drop(self, relation: Relation, kind: Kind = "table") -> None:
        """Never with `cascade`: what a consumer built on it is not ours to drop."""
        self.execute(f"drop {kind} if exists {self.dialect.name(relation)}")
