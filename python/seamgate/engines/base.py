"""What seamgate asks of a warehouse, in portable SQL. An engine overrides what differs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any, ClassVar

from seamgate.engines.dialect import Dialect
from seamgate.engines.driver import Driver, Result
from seamgate.engines.standing import Column, Standing
from seamgate.engines.standing import Kind as Kind
from seamgate.errors import StatementError, WarehouseError
from seamgate.project.connection import Connection
from seamgate.relation import Relation

_COUNTS_AT_ONCE = 25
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
    driver_class: ClassVar[type[Driver]] = Driver
    copies_ahead: ClassVar[bool] = False
    """Whether copies are committed before the switch, because others read while it is made."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.driver = self.driver_class(connection)

    # Reading

    def query(self, sql: str) -> Result:
        return self.driver.query(sql)

    def scalar(self, sql: str) -> Any:
        return self.query(sql).rows[0][0]

    def now(self) -> datetime:
        now: datetime = self.scalar(f"select {self.dialect.utc_now}")
        return now

    def kinds(self, relations: Iterable[Relation]) -> dict[Relation, Kind]:
        """What stands at each address. An address with nothing at it is left out."""
        listed = self._listed(relations, self.listing)
        return {r: "view" if rows[0][0] == "VIEW" else "table" for r, rows in listed.items()}

    def inspect(self, relations: Iterable[Relation]) -> dict[Relation, Standing]:
        """As `kinds`, with all else that is known of each. One statement for each database."""
        found = {}
        for relation, rows in self._listed(relations, self.describing).items():
            parts = {part: text for part, _, _, text in rows}
            columns = sorted(row[1:] for row in rows if row[0] == "column")
            if "kind" in parts:
                found[relation] = Standing(
                    "view" if parts["kind"] == "VIEW" else "table",
                    tuple(Column(name, kind) for _, name, kind in columns),
                    parts.get("definition"),
                    is_plain=parts["kind"] in ("VIEW", "BASE TABLE"),
                )
        return found

    def listing(self, relations: Sequence[Relation]) -> str:
        """SQL for the schema, name and `table_type` of these, which share a database."""
        return f"select table_schema, table_name, table_type {self.among('tables', relations)}"

    def describing(self, relations: Sequence[Relation]) -> str:
        parts = {
            "tables": "'kind', 0, '', table_type",
            "views": "'definition', 0, '', view_definition",
            "columns": "'column', ordinal_position, column_name, data_type",
        }
        return " union all ".join(
            f"select table_schema, table_name, {values} {self.among(view, relations)}"
            for view, values in parts.items()
        )

    def among(self, view: str, relations: Sequence[Relation]) -> str:
        """The `from` and `where` that find these in a view of the information schema."""
        _, schemas, names = (
            self.dialect.literals(sorted(set(part)))
            for part in zip(*map(self.dialect.key, relations), strict=True)
        )
        return (
            f"from {self.dialect.quote(relations[0].database)}.information_schema.{view} "
            f"where table_schema in ({schemas}) and table_name in ({names})"
        )

    def _listed(
        self, relations: Iterable[Relation], query: Callable[[Sequence[Relation]], str]
    ) -> dict[Relation, list[list[Any]]]:
        """Each relation's rows of a query whose first columns are a schema and a name."""
        wanted, key = sorted(set(relations)), self.dialect.key
        databases = {db: list(alike) for db, alike in groupby(wanted, lambda r: r.database)}
        results = self.driver.query_all(map(query, databases.values()))
        rows = defaultdict(list)
        for database, result in zip(databases, results, strict=True):
            for schema, name, *rest in result.rows:
                rows[key(Relation(database, schema, name))].append(rest)
        return {relation: rows[key(relation)] for relation in wanted if key(relation) in rows}

    def count(self, source: str, at_most: int) -> int:
        found = self.counts([source], at_most)[source]
        if isinstance(found, StatementError):
            raise found
        return found

    def counts(self, sources: Iterable[str], at_most: int) -> dict[str, int | StatementError]:
        """The rows of each name or bracketed query, counted no further than needed."""

        def query(batch: Sequence[str]) -> str:
            return " union all ".join(
                f"select {place}, count(*) from "
                f"(select 1 as one from {source} as counted limit {at_most}) as some_rows"
                for place, source in enumerate(batch)
            )

        found: dict[str, int | StatementError] = {}
        left = list(dict.fromkeys(sources))
        for size in (_COUNTS_AT_ONCE, 1):  # Those of a batch that fails are tried one by one.
            batches = [left[start : start + size] for start in range(0, len(left), size)]
            for batch, got in zip(batches, self.driver.try_all(map(query, batches)), strict=True):
                if isinstance(got, Result):
                    found |= {batch[place]: int(rows) for place, rows in got.rows}
                elif len(batch) == 1:
                    found[batch[0]] = got
            left = [source for source in left if source not in found]
        return found

    def have_rows(self, relations: Iterable[Relation]) -> dict[Relation, bool | StatementError]:
        """For one that cannot be read, the warehouse's error."""
        names = {relation: self.dialect.name(relation) for relation in relations}
        counts = self.counts(names.values(), at_most=1)
        return {
            relation: found if isinstance(found := counts[name], StatementError) else bool(found)
            for relation, name in names.items()
        }

    def dependents_broken_by(self, view: Relation, table: Relation) -> tuple[str, ...]:
        found = self.inspect([view, table])
        return found[view].broken_by(found[table]) if view in found else ()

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
        self.driver.execute(*statements)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, where the engine has transactions."""
        if not self.has_transactions:
            yield
            return
        with self.driver.transaction():
            yield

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
