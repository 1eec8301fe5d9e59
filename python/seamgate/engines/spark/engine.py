"""The engine for Spark. It has no clone, no update and no grants, and one catalog."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from hashlib import md5
from typing import Any

from seamgate.engines.base import Capabilities, Engine, NewRows, Outdated
from seamgate.engines.driver import QueryResult
from seamgate.engines.lease import Claim, Lease
from seamgate.engines.lock import Lock
from seamgate.engines.spark.dialect import DIALECT
from seamgate.engines.spark.driver import APPENDING, SparkDriver, tables_in
from seamgate.engines.spark.tables import empty_new_partitions, reshaped, standing_of
from seamgate.engines.standing import NOTHING, Found, Inspection, Kind, Standing
from seamgate.errors import StatementError
from seamgate.project.connection import Connection
from seamgate.relation import Relation


class SparkLease(Lease):
    """Nothing stops another session's statement. The server cancels it once its client has gone,
    but one that is between two jobs can miss that, and run on. So a lease always has to run out."""

    def stop_statements(self, tag: str) -> bool:
        return True

    def _ends_early(self, claim: Claim) -> bool:
        return False


class Spark(Engine):
    dialect = DIALECT
    driver: SparkDriver
    driver_class = SparkDriver
    asking_who = ("current_user", "session_user", "user")
    capabilities = Capabilities(has_grants=False)

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._absent: set[Relation] = set()
        """Where `inspect` has found nothing."""

    def lock(self, database: str, schema: str) -> Lock:
        return SparkLease(self, database, schema)

    def names_in(self, database: str, schema: str) -> list[str]:
        [listed] = self.driver.try_all([f"show tables in {DIALECT.quote(schema)}"])
        return [row[1] for row in self._rows_in(schema.lower(), listed)]

    def _rows_in(self, schema: str, listed: QueryResult | StatementError) -> list[tuple[Any, ...]]:
        """Listing a schema that is not there is an error."""
        if isinstance(listed, QueryResult):
            return listed.rows
        if (schema,) in self.driver.query("show schemas").rows:
            raise listed
        return []

    def kinds(self, relations: Iterable[Relation]) -> dict[Relation, Kind]:
        return {relation: found.kind for relation, found in self.inspect(relations).items()}

    def inspect(self, relations: Iterable[Relation]) -> dict[Relation, Standing]:
        """One statement for each schema."""
        wanted, names = set(relations), defaultdict(set)
        for _, schema, name in map(DIALECT.key, wanted):
            names[schema].add(name)
        results = self.driver.try_all(
            f"show table extended in {DIALECT.quote(schema)} like {DIALECT.literal('|'.join(some))}"
            for schema, some in names.items()
        )
        found: dict[tuple[str, ...], Standing] = {}
        for schema, result in zip(names, results, strict=True):
            found |= {
                (schema, row[1]): standing_of(row[3]) for row in self._rows_in(schema, result)
            }
        keys = {relation: DIALECT.key(relation)[1:] for relation in wanted}
        self._absent |= {relation for relation, key in keys.items() if key not in found}
        return {relation: found[key] for relation, key in keys.items() if key in found}

    def stamps(self, queries: Iterable[str], known: Found = NOTHING) -> dict[str, object]:
        """No query gives a view's text, so the hooks journal `view` and its name."""
        wanted = list(queries)
        views = {q: Relation("", *q[5:].split(".")) for q in wanted if q.startswith("view ")}
        # What is read of these from now on is read again, by their stamps, before it is served.
        self.driver.stamped = set(tables_in(" ".join(wanted)))
        self.driver.settle([*self.driver.stamped, *map(DIALECT.name, views.values())])
        found = {DIALECT.key(relation): standing for relation, standing in known.items()}
        found |= self.inspect(set(views.values()) - found.keys())
        texts = {view: standing.definition or "" for view, standing in found.items()}
        stamps = {
            q: md5(texts[view].encode()).hexdigest() if view in texts else None
            for q, view in views.items()
        }
        return {**super().stamps(query for query in wanted if query not in views), **stamps}

    def append(self, *waves: Sequence[NewRows]) -> None:
        """One statement has the inserts of all the tables, and Spark makes them in order."""
        inserts = (
            f"insert into {DIALECT.name(table)} ({', '.join(map(DIALECT.quote, columns))}) "
            f"select inline(array({values}))"
            for wave in waves
            for table, columns, rows in wave
            for values in self._batched(f"struct({DIALECT.literals(row)})" for row in rows)
        )
        self.driver.execute(*(f"{APPENDING} {some}" for some in self._batched(inserts, " ")))

    def update(self, table: Relation, column: str, value: str, where: str) -> None:
        """Write again the partitions that have such rows. The hooks partition these tables by run
        or by change, so no other job is writing to them."""
        name = DIALECT.name(table)
        self.driver.settle([name])
        *others, key = self.driver.query(f"select * from {name} limit 0").columns
        new = f"case when {where} then {value} else {column} end"
        values = ", ".join(new if c == column else DIALECT.quote(c) for c in (*others, key))
        self.driver.execute(
            f"insert overwrite table {name} select {values} from {name} "
            f"where {key} in (select {key} from {name} where {where})"
        )

    def store(self, table: Relation, query: str, layout: str = "") -> None:
        self._write(f"create table {DIALECT.name(table)} using parquet{layout} as {query}")

    def _write(self, statement: str) -> None:
        """Parquet takes a time before 1900 only once it is told which calendar to write it in."""
        try:
            self.driver.execute(statement)
        except StatementError as error:
            if "WRITE_ANCIENT_DATETIME" not in str(error.__cause__):
                raise
            for kind in ("datetime", "int96"):
                self.driver.query(f"set spark.sql.parquet.{kind}RebaseModeInWrite = corrected")
            self.driver.execute(statement)

    def refill(self, table: Relation, query: str) -> None:
        name = DIALECT.name(table)
        shapes = (f"select * from {rows} as shape limit 0" for rows in (name, f"({query})"))
        old, new = self.driver.query_all(shapes)
        if old == new:
            self._write(f"insert overwrite table {name} {query}")
        else:
            self.drop(table)
            self.store(table, query)

    def copy(self, source: Relation, table: Relation, inspection: Inspection) -> None:
        found, quote = inspection[source], DIALECT.quote
        retyped = {n: f"cast(null as {kind}) as {quote(n)}" for n, kind in found.retyped.items()}
        columns = ", ".join(retyped.get(name, quote(name)) for name, _ in found.columns)
        query = f"select {columns if retyped else '*'} from {DIALECT.name(source)}"
        self.store(table, query, found.layout)

    def restore(
        self,
        candidate: Relation,
        table: Relation,
        kept: Relation,
        since: datetime,
        inspection: Inspection,
    ) -> None:
        """An overwrite that is interrupted leaves some of the old rows, or of the new, or none."""
        if inspection.get(candidate):
            rows = f"select xxhash64({DIALECT.json.format('struct(*)')}) from "
            newer = " except ".join(rows + DIALECT.name(r) for r in (candidate, kept, table))
            if self.driver.query(f"{newer} limit 1").rows:
                raise Outdated(candidate)
        self._overwrite(candidate, table, inspection)

    def _overwrite(self, candidate: Relation, table: Relation, inspection: Inspection) -> None:
        found, release = inspection.get(candidate), inspection[table]
        name, rows = DIALECT.name(candidate), f"select * from {DIALECT.name(table)}"
        if not found or found.layout != release.layout:
            self.drop(candidate)
            self.copy(table, candidate, inspection)
            return
        empty_new_partitions(self.driver, candidate, found, table)
        if found.columns != release.columns:
            definition = reshaped(self.driver, candidate, found, table)
            self.drop(candidate)
            self.driver.execute(f"create table {name} {definition}")
        self._write(f"insert overwrite table {name} {rows}")

    def replace_view(self, view: Relation, query: str) -> None:
        """`create or replace` drops it first, and fails its readers."""
        verb = "create" if view in self._absent else "alter"
        self._absent.discard(view)
        try:
            self.driver.execute(f"{verb} view {DIALECT.name(view)} as {query}")
        except StatementError:
            needed = "alter" if self.kinds([view]) else "create"
            if needed == verb:
                raise
            self.driver.execute(f"{needed} view {DIALECT.name(view)} as {query}")
