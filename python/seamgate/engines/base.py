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
        self.ledger_schema = f"{connection.schema}_seamgate"
        self.releases_schema = f"{self.ledger_schema}_releases"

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
        wanted, key, spelled = sorted(set(relations)), self.dialect.key, self.dialect.spelled
        databases = {db: list(alike) for db, alike in groupby(wanted, lambda r: r.database)}
        results = self.driver.query_all(map(query, databases.values()))
        rows = defaultdict(list)
        for database, result in zip(databases, results, strict=True):
            for schema, name, *rest in result.rows:
                rows[key(Relation(database, spelled(schema), spelled(name)))].append(rest)
        return {relation: rows[key(relation)] for relation in wanted if key(relation) in rows}

    def names_in(self, database: str, schema: str) -> list[str]:
        """Of its tables and views."""
        stored = self.dialect.key(Relation(database, schema, "")).schema
        listed = self.driver.query(
            f"select table_name from {self.dialect.quote(database)}.information_schema.tables "
            f"where table_schema = {self.dialect.literal(stored)}"
        )
        return [self.dialect.spelled(name) for (name,) in listed.rows]

    def values(self, queries: Iterable[str]) -> dict[str, Any]:
        """The one value of each query, in few statements. That of one that fails is its error."""
        found: dict[str, Any] = {}
        left = list(dict.fromkeys(queries))
        for size in (self.dialect.max_unions, 1):  # Those of a batch that fails go one by one.
            batches = [left[start : start + size] for start in range(0, len(left), size)]
            statements = (
                " union all ".join(f"select {n}, q.* from ({sql}) as q" for n, sql in enumerate(b))
                for b in batches
            )
            for batch, got in zip(batches, self.driver.try_all(statements), strict=True):
                if isinstance(got, QueryResult):
                    found |= dict.fromkeys(batch) | {batch[n]: value for n, value in got.rows}
                elif len(batch) == 1:
                    found[batch[0]] = got
            left = [query for query in left if query not in found]
        return found

    def stamps(self, queries: Iterable[str]) -> dict[str, object]:
        """What each `query` that the hooks journaled gives now: text, if it can be read."""
        selects = {query: f"select stamp from ({query}) as stamped" for query in queries}
        found = self.values(selects.values())
        return {query: found[select] for query, select in selects.items()}

    def counts(self, sources: Iterable[str], at_most: int) -> dict[str, int | StatementError]:
        """The rows of each name or bracketed query, counted no further than needed."""
        some = "select count(*) as n from (select 1 as one from {} as counted limit {}) as few"
        queries = {source: some.format(source, at_most) for source in sources}
        found = self.values(queries.values())
        return {source: found[query] for source, query in queries.items()}

    def types_of(self, terms: Sequence[tuple[str, str]]) -> list[str]:
        """Of each expression on its table, in lower case. It reads no row."""
        values = (f"(select {sql} from {table} where false)" for sql, table in terms)
        return list(self.driver.query("select " + ", ".join(map(self._type_of, values))).rows[0])

    def _type_of(self, value: str) -> str:
        return f"lower(typeof({value}))"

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
        name = self.dialect.name(Relation(database, schema, ""))
        self.driver.execute(f"create schema if not exists {name}")

    def drop_schema(self, database: str, schema: str) -> None:
        """With all that is in it. Only for a scratch schema."""
        name = self.dialect.name(Relation(database, schema, ""))
        self.driver.execute(f"drop schema if exists {name} cascade")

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
            if batch and length + len(values.encode()) > self.dialect.max_statement_bytes:
                self.driver.execute(head + ", ".join(batch))
                batch, length = [], 0
            batch.append(values)
            length += len(values.encode()) + 2
        if batch:
            self.driver.execute(head + ", ".join(batch))

    def update(self, table: Relation, column: str, value: str, where: str) -> None:
        """Of a ledger table. `value` and `where` are SQL."""
        name = self.dialect.name(table)
        self.driver.execute(f"update {name} set {column} = {value} where {where}")

    def refill(self, table: Relation, query: str) -> None:
        """Replace a table's rows in one step. It keeps its grants, if its columns are the same."""
        self.driver.execute(f"create or replace table {self.dialect.name(table)} as {query}")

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
        if inspection.get(candidate):
            query = f"select {self.dialect.digest} from {{}} as whole_row"
            tables = map(self.dialect.name, (candidate, table, kept))
            now, *known = (found.rows for found in self.driver.query_all(map(query.format, tables)))
            if now not in known:
                raise Outdated(candidate)
        self._overwrite(candidate, table, inspection)

    def _overwrite(self, candidate: Relation, table: Relation, inspection: Inspection) -> None:
        self.refill(candidate, f"select * from {self.dialect.name(table)}")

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
        privilege, role = self.dialect.privilege, self.dialect.role
        return {(privilege(what), role(who)) for what, whom in grants.items() for who in whom}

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
            granting, wanted = self.dialect.granting, self.pairs(given)
            gone = sorted(self.pairs(previous) - wanted)
            self.driver.execute(
                *(granting("revoke", what, view, who) for what, who in gone),
                *(granting("grant", what, view, who) for what, who in sorted(wanted)),
            )

    def admit(self, database: str, schema: str, grantees: Iterable[str]) -> None:  # noqa: B027
        """Let these into a published schema, and its views to what they read, where that takes
        a grant of its own."""

    def seal(self, tables: Sequence[Relation], schemas: Sequence[str]) -> None:  # noqa: B027
        """Take back what the engine grants by default, on these tables and in these schemas."""
