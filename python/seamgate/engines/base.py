"""What seamgate asks of a warehouse, in portable SQL. An engine overrides what differs."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any, ClassVar

from seamgate.engines.dialect import Dialect
from seamgate.engines.driver import Driver, QueryResult
from seamgate.engines.lock import Lock
from seamgate.engines.standing import Column, Inspection, Standing
from seamgate.engines.standing import Kind as Kind
from seamgate.errors import StatementError, WarehouseError
from seamgate.project.connection import Connection
from seamgate.relation import Relation

Grants = Mapping[str, Sequence[str]]
_COUNTS_AT_ONCE = 25


@dataclass(frozen=True)
class Capabilities:
    has_transactions: bool = False
    """Whether one transaction can hold all of a change to one database, DDL included."""
    has_grants: bool = True


class Outdated(WarehouseError):
    """dbt has written to a table since a change was planned, so the change must be given up."""

    def __init__(self, candidate: Relation) -> None:
        super().__init__(f"dbt has written to {candidate}, so it was not reset. Try again.")


class Busy(WarehouseError):
    """Readers kept a change from what it alters."""

    def __init__(self, uses: Mapping[Relation, str], otherwise: str) -> None:
        super().__init__(
            f"{'; '.join(list(uses.values())[:5]) or otherwise}. seamgate gave way, and changed "
            "nothing. Try again when that has ended; the var seamgate_lock_timeout sets how long "
            "it keeps trying."
        )
        self.uses = uses
        """Who keeps each relation open, in words."""


class Engine(ABC):
    """By intent, a switch that was interrupted is done again: `adopt`, `restore`, `serve` and
    `grant` must be safe to repeat. An `inspection` has the relations that its method is given."""

    dialect: ClassVar[Dialect]
    driver_class: ClassVar[type[Driver]] = Driver
    capabilities: ClassVar[Capabilities] = Capabilities()
    described: ClassVar[Sequence[tuple[str, str]]] = (
        ("tables", "'kind', 0, '', table_type"),
        ("views", "'definition', 0, '', view_definition"),
        ("columns", "'column', ordinal_position, column_name, data_type"),
    )
    """What `inspect` selects from each view of the information schema."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.driver = self.driver_class(connection)
        self.releases_schema = f"{connection.schema}_seamgate_releases"

    # Keeping others out

    @abstractmethod
    def lock(self, database: str, schema: str) -> Lock:
        """That of the ledger in this schema. Where none would hold, raise ConfigError."""

    def transaction(self) -> AbstractContextManager[None]:
        """All or nothing, where the engine has transactions."""
        return self.driver.transaction() if self.capabilities.has_transactions else nullcontext()

    def forbid_writes(self) -> None:
        """On this connection from now on, where the engine can."""
        if self.capabilities.has_transactions:
            self.driver.execute("begin transaction read only")

    def exclusively(
        self, work: Callable[[], None], altered: Sequence[Relation], patience: timedelta
    ) -> None:
        """Within a transaction, do `work` once no reader has `altered` open, or raise Busy."""
        work()

    # Reading

    def now(self) -> datetime:
        now: datetime = self.driver.scalar(f"select {self.dialect.utc_now}")
        return now

    def kinds(self, relations: Iterable[Relation]) -> dict[Relation, Kind]:
        """What stands at each address. An address with nothing at it is left out."""
        listed = self._listed(relations, self.listing)
        return {r: "view" if rows[0][0] == "VIEW" else "table" for r, rows in listed.items()}

    def inspect(self, relations: Iterable[Relation]) -> dict[Relation, Standing]:
        """As `kinds`, with all else that is known of each. One statement for each database."""
        found = {}
        for relation, rows in self._listed(relations, self._describing).items():
            parts = {part: text for part, _, _, text in rows}
            columns = sorted(row[1:] for row in rows if row[0] == "column")
            if "kind" in parts:
                found[relation] = Standing(
                    "view" if parts["kind"] == "VIEW" else "table",
                    tuple(Column(name, kind) for _, name, kind in columns),
                    parts.get("definition"),
                    is_plain=parts["kind"] in ("VIEW", "BASE TABLE"),
                    comments={c: text for part, _, c, text in rows if part == "comment" and text},
                )
        return found

    def screened(self, found: Mapping[Relation, Standing]) -> dict[Relation, Standing]:
        """With the restrictions that `inspect` leaves out, as they take a statement each."""
        return dict(found)

    def listing(self, relations: Sequence[Relation]) -> str:
        """SQL for the schema, name and `table_type` of these, which share a database."""
        return f"select table_schema, table_name, table_type {self.among('tables', relations)}"

    def _describing(self, relations: Sequence[Relation]) -> str:
        return " union all ".join(
            f"select table_schema, table_name, {values} {self.among(view, relations)}"
            for view, values in self.described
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
                if isinstance(got, QueryResult):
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

    def is_view_over(self, relation: Relation, found: Standing, table: Relation) -> bool:
        reads = self.dialect.reads(found.definition, relation) if found.definition else ()
        return self.dialect.key(table) in map(self.dialect.key, reads)

    # Changing things

    def create_schema(self, database: str, schema: str) -> None:
        self.driver.execute(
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
                self.driver.execute(head + ", ".join(batch))
                batch, length = [], 0
            batch.append(values)
            length += len(values) + 2
        if batch:
            self.driver.execute(head + ", ".join(batch))

    def store(self, table: Relation, query: str) -> None:
        self.driver.execute(f"create table {self.dialect.name(table)} as {query}")

    def copy(self, source: Relation, table: Relation, inspection: Inspection) -> None:
        """Freeze a table or a view as `table`, with all that its readers rely on."""
        comments = inspection[source].comments
        self.store(table, f"select * from {self.dialect.name(source)}")
        self.driver.execute(*self.dialect.commenting("table", table, comments))

    def adopt(
        self, existing: Relation, kind: Kind, table: Relation, inspection: Inspection
    ) -> None:
        """Keep someone else's table or view as `table`, so that `serve` can take its name."""
        if not inspection.get(table):
            self.copy(existing, table, inspection)
        if (found := inspection.get(existing)) and found.kind == "table":
            self.drop(existing)

    @abstractmethod
    def restore(
        self,
        candidate: Relation,
        table: Relation,
        kept: Relation,
        since: datetime,
        inspection: Inspection,
    ) -> None:
        """Make a candidate hold what a release table holds, in one step.

        Its rows were copied to `kept` after `since`. If it may have newer ones, raise Outdated.
        """

    def replace_view(self, view: Relation, query: str) -> None:
        """It keeps its grants."""
        self.driver.execute(f"create or replace view {self.dialect.name(view)} as {query}")

    def serve(self, view: Relation, table: Relation, inspection: Inspection) -> None:
        """Point a stable view at a release table."""
        comments = inspection[table].comments
        self.replace_view(view, f"select * from {self.dialect.name_in_view(table)}")
        self.driver.execute(*self.dialect.commenting("view", view, comments))

    def compact(self, table: Relation) -> None:  # noqa: B027
        """Keep a table that gets many small inserts quick to read. Its rows stay as they are."""

    def forget_history(self, table: Relation) -> None:  # noqa: B027
        """Leave no way to query the rows that a table had before an update."""

    def expire(self, table: Relation) -> None:
        """Drop a release or quarantine table for good, without waiting for its readers."""
        self.drop(table)

    def drop(self, relation: Relation, kind: Kind = "table") -> None:
        """Never with `cascade`: what a consumer built on it is not ours to drop."""
        self.driver.execute(f"drop {kind} if exists {self.dialect.name(relation)}")

    def rename(self, old: Relation, new: Relation) -> None:
        self.driver.execute(
            f"alter table {self.dialect.name(old)} rename to {self.dialect.name(new)}"
        )

    # Access

    def pairs(self, grants: Grants) -> set[tuple[str, str]]:
        """Each privilege with each of its roles."""
        role = self.dialect.role
        return {(what.lower(), role(who)) for what, whom in grants.items() for who in whom}

    def grant(
        self,
        view: Relation,
        given: Grants,
        previous: Grants,
        is_exact: bool,
        inspection: Inspection,
    ) -> None:
        """Apply `given`, and take back the rest of `previous`. If `is_exact`, take back all else
        that the engine can list, but for what it gives by default."""
        if self.capabilities.has_grants:
            name, quote, wanted = self.dialect.name(view), self.dialect.quote, self.pairs(given)
            gone = sorted(self.pairs(previous) - wanted)
            self.driver.execute(
                *(f"revoke {what} on {name} from {quote(who)}" for what, who in gone),
                *(f"grant {what} on {name} to {quote(who)}" for what, who in sorted(wanted)),
            )

    def admit(self, database: str, schema: str, grantees: Iterable[str]) -> None:  # noqa: B027
        """Let these into a published schema, where that takes a grant of its own."""

    def seal(self, tables: Sequence[Relation], schemas: Sequence[str]) -> None:  # noqa: B027
        """Take back what the engine grants by default, on these tables and in these schemas."""
