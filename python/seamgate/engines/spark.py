"""Spark with a Hive metastore. It has no clone, no update and no grants, and one catalog."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from hashlib import md5
from itertools import count
from math import inf
from typing import Any, ClassVar

from seamgate.engines.base import Capabilities, Engine, NewRows, Outdated
from seamgate.engines.dialect import BACKSLASH_ESCAPES, Dialect
from seamgate.engines.driver import Driver, QueryResult
from seamgate.engines.lease import Claim, Lease
from seamgate.engines.lock import Lock
from seamgate.engines.standing import NOTHING, Column, Found, Inspection, Kind, Standing
from seamgate.errors import StatementError
from seamgate.project.connection import Connection
from seamgate.relation import Relation

_TABLE = re.compile(r"(?:from|join)\s+(`\w+`\.`\w+`)")
_APPENDING = "from (select 1) as one"
_QUOTED = r"`(?:[^`]|``)+`"
_NAMES = rf"\[((?:{_QUOTED}(?:, )?)*)\]"
_EXACTLY = (
    "map('ignoreNullFields', 'false', 'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS', "
    "'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS', 'timeZone', 'UTC')"
)
_LONGEST_POLL_SECONDS = 0.1
_IN_SQL = {"long": "bigint", "short": "smallint", "byte": "tinyint"}


class SparkDialect(Dialect):
    sqlglot = "spark"
    writes_comments = False  # A column's comment follows it into a copy and a view.
    utc_now = (
        "(timestamp_ntz '1970-01-01' + unix_micros(current_timestamp()) "
        "* interval '0.000001' second)"
    )
    """With no zone in it: a view would mix its creator's with its reader's."""
    types: ClassVar = {
        **Dialect.types,
        "text": "string",
        "float": "double",
        "time": "timestamp_ntz",
        "instant": "timestamp",
    }
    time_keyword = "timestamp_ntz"
    escapes = BACKSLASH_ESCAPES | {"$": r"\u0024"}  # It replaces `${x}` even inside a literal.
    epoch_seconds = "timestampdiff(second, timestamp_ntz '1970-01-01', {})"
    from_epoch = "timestamp_seconds({})"
    trim = "btrim({}, {})"
    ltrim = "trim(leading {1} from {0})"
    lines = "(select explode(split({}, '[|]')) as line) as listed"

    json = f"to_json({{}}, {_EXACTLY})"

    def quote(self, identifier: str) -> str:
        return "`" + identifier.replace("`", "``") + "`"

    def with_zone(self, time: str, kind: str) -> str:
        """PyHive gives an instant as the session's clock shows it, without the zone."""
        iso = self.literal("yyyy-MM-dd HH:mm:ss.SSSSSSxxx")
        return f"date_format({time}, {iso})" if kind == "timestamp" else time

    def seconds_since(self, timestamp: str) -> str:
        return f"timestampdiff(second, {timestamp}, {self.utc_now})"


DIALECT = SparkDialect()


class _Listed(threading.local):
    def __init__(self) -> None:
        self.at: dict[str, int] = {}


class SparkDriver(Driver):
    """A connection keeps the files of a table that it has read, and misses others' writes. So it
    refreshes a table before each later read, or once if that table is settled."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._ticks, self._listed = count(1), _Listed()
        self._settled: dict[str, int] = {}
        self._resettled: set[str] = set()
        """A connection may have these from a view's query, without ever having named them."""
        self.stamped: set[str] = set()
        """For these, a new connection takes the place of many refreshes. Should a server give it
        the same session, it sees the files that a copy saw, which is all that a stamp needs."""

    def open(self) -> None:
        super().open()
        handle = self._thread.handle
        handle.poll_interval = min(getattr(handle, "poll_interval", 0), _LONGEST_POLL_SECONDS)

    def settle(self, tables: Iterable[str]) -> None:
        names = {table.lower() for table in tables}
        self._resettled |= names & self._settled.keys()
        self._settled |= dict.fromkeys(names, next(self._ticks))

    def query(self, sql: str) -> QueryResult:
        listed, now = self._listed.at, next(self._ticks)
        read = () if sql.startswith(_APPENDING) else _tables(sql)
        due = [table for table in read if listed.get(table, 0) < self._settled.get(table, inf)]
        stale = [table for table in due if table in listed or table in self._resettled]
        if len(stale) > 1 and self.stamped.issuperset(stale):
            self.call(lambda handle: self._disconnect())
        else:
            for table in stale:
                super().query(f"refresh table {table}")
        listed |= dict.fromkeys(due, now)
        return super().query(sql)

    def _disconnect(self) -> None:
        self._thread.handle = None
        self._connection.close()

    def _run(self, handle: Any, sql: str) -> QueryResult:
        if not re.match(r"\s*(select|with|show)\b", sql):
            handle.cursor().execute(sql)  # PyHive fails on a fetch after anything else.
            return QueryResult([], [])
        found = super()._run(handle, sql)
        rows = [tuple(map(_typed, row, found.types)) for row in found.rows]
        return QueryResult(found.columns, rows, found.types)


def _tables(sql: str) -> list[str]:
    return sorted({table.lower() for table in _TABLE.findall(sql)})


def _typed(value: Any, kind: str) -> Any:
    """PyHive leaves these as text."""
    if isinstance(value, str) and kind in ("DATE_TYPE", "TIMESTAMP_TYPE"):
        return (date if kind == "DATE_TYPE" else datetime).fromisoformat(value)
    return value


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
            found |= {(schema, row[1]): _standing(row[3]) for row in self._rows_in(schema, result)}
        keys = {relation: DIALECT.key(relation)[1:] for relation in wanted}
        self._absent |= {relation for relation, key in keys.items() if key not in found}
        return {relation: found[key] for relation, key in keys.items() if key in found}

    def stamps(self, queries: Iterable[str], known: Found = NOTHING) -> dict[str, object]:
        """No query gives a view's text, so the hooks journal `view` and its name."""
        wanted = list(queries)
        views = {q: Relation("", *q[5:].split(".")) for q in wanted if q.startswith("view ")}
        # What is read of these from now on is read again, by their stamps, before it is served.
        self.driver.stamped = set(_tables(" ".join(wanted)))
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
        self.driver.execute(*(f"{_APPENDING} {some}" for some in self._batched(inserts, " ")))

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
        self._empty_new_partitions(candidate, found, table)
        if found.columns != release.columns:
            columns, storage = self._definition(table)[0], self._storage(candidate, found)
            self.drop(candidate)
            self.driver.execute(f"create table {name} {columns} {storage}")
        self._write(f"insert overwrite table {name} {rows}")

    def _empty_new_partitions(self, candidate: Relation, found: Standing, table: Relation) -> None:
        """An overwrite may leave those that it has no rows for. To drop one may leave its files."""
        listed = re.match(rf" partitioned by \(((?:{_QUOTED}(?:, )?)+)\)", found.layout)
        if not listed:
            return
        name, keys = DIALECT.name(candidate), re.findall(_QUOTED, listed[1])
        nothing = (
            f"select {DIALECT.literals([None] * (len(found.columns) - len(keys)))} where false"
        )
        values = f"select {', '.join(DIALECT.cast(key, 'text') for key in keys)} from "
        for row in self.driver.query(f"{values}{name} except {values}{DIALECT.name(table)}").rows:
            which = ", ".join(f"{k} = {DIALECT.literal(v)}" for k, v in zip(keys, row, strict=True))
            self.driver.execute(f"insert overwrite table {name} partition ({which}) {nothing}")

    def _definition(self, table: Relation) -> tuple[str, str]:
        """Its bracketed columns, and the clauses after them."""
        ddl = self.driver.scalar(f"show create table {DIALECT.name(table)}")
        head, _, storage = ddl.partition(")\nUSING ")
        return head[head.index("(") :] + ")", f"using {storage}"

    def _storage(self, table: Relation, found: Standing) -> str:
        """Its format, layout, place and properties. Spark cannot spell those of a Hive table."""
        schema, name = DIALECT.quote(table.schema), DIALECT.literal(table.name.lower())
        about = self.driver.query(f"show table extended in {schema} like {name}").rows[0][3]
        if "\nProvider: hive\n" not in about:
            return self._definition(table)[1]
        place = re.findall("(?m)^Location: (.*)", about)[-1]
        is_external = "\nType: EXTERNAL\n" in about
        return f"using hive{found.layout}" + f" location {DIALECT.literal(place)}" * is_external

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


def _standing(described: str) -> Standing:
    """From the text of `show table extended`."""
    head, _, schema = described.rpartition("\nSchema: root")
    kind = re.search(r"^Type: (\w+)", head, re.MULTILINE)
    query = re.search(r"^View Text: (.*?)\nView Original Text: ", head, re.MULTILINE | re.DOTALL)
    columns = re.findall(r"^ \|-- (.+): (\S+) \(nullable", schema, re.MULTILINE)
    is_plain = not re.search(r"^Provider: (?!parquet|orc|hive|csv|json|avro)", head, re.MULTILINE)
    return Standing(
        "view" if kind and kind[1] == "VIEW" else "table",
        tuple(Column(name, _IN_SQL.get(kind, kind)) for name, kind in columns),
        query and query[1],
        is_plain=is_plain,
        retyped={name: "string" for name, kind in columns if kind == "void"},
        layout=_layout(head) if is_plain and not query else "",
    )


def _layout(head: str) -> str:
    """A comment may say anything, so these are found by their places before and after it."""
    clauses = ""
    if parts := re.search(rf"\nPartition Columns: {_NAMES}\Z", head):
        clauses += f" partitioned by ({parts[1]})"
    buckets = rf"\nNum Buckets: (\d+)\nBucket Columns: {_NAMES}\nSort Columns: {_NAMES}"
    if found := re.search(buckets, head.partition("\nComment: ")[0]):
        number, by, order = found.groups()
        clauses += f" clustered by ({by}){order and f' sorted by ({order})'} into {number} buckets"
    return clauses
