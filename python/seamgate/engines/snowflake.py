"""Snowflake. A release is a clone, and each statement commits by itself.

A name that Snowflake holds in upper case is written here in lower case, as people write it, and
one that it holds in another case keeps its quotes.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from seamgate.engines.base import Engine, NewRows
from seamgate.engines.dialect import BACKSLASH_ESCAPES, Dialect
from seamgate.engines.driver import Driver, QueryResult
from seamgate.engines.lease import Lease
from seamgate.engines.lock import Lock
from seamgate.engines.screening import UNSEEN, Restriction
from seamgate.engines.standing import Found, Inspection, Standing
from seamgate.errors import StatementError
from seamgate.project.connection import Connection
from seamgate.relation import Relation
from seamgate.slices import batched

if TYPE_CHECKING:
    from sqlglot import exp

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')
_GRANTEE = re.compile(r"(?is)((?:database |application )?role|share|user)\s+(.+)")
_BY_NAME = re.compile(r"(?i)\b(?:identifier|table)\s*\(\s*'([^']+)'\s*\)")
_POLICY = re.compile(r"WITH [A-Z ]+ POLICY")
_NOT_IN_THIS_EDITION = 2
_ASKING_WHO = {
    *("current_user", "current_role", "current_secondary_roles", "current_available_roles"),
    *("current_account", "is_role_in_session", "is_database_role_in_session", "invoker_role"),
    "is_granted_to_invoker_role",
}
_TYPES = (
    "number float text date timestamp variant timestamp_ltz timestamp_tz timestamp_ntz "
    "object array binary time boolean"
)
"""In the order of the connector's codes."""


def _stored(name: str) -> str:
    if quoted := _QUOTED.fullmatch(name):
        return quoted[1].replace('""', '"')
    return name.upper() if _PLAIN.fullmatch(name) else name


def _domain(found: Standing) -> str:
    return "view" if found.noun == "materialized view" else found.kind


def _slots(rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """For each column, a name that only values of its type go by."""
    seen: Counter[str] = Counter()
    for values in zip(*rows, strict=True):
        kind = next((type(value).__name__.lower() for value in values if value is not None), "")
        seen[kind] += 1
        yield f"{kind}_{seen[kind]}" if kind else "null"


class SnowflakeDialect(Dialect):
    sqlglot = "snowflake"
    writes_comments = False  # A clone has them, and a stable view is made with them.
    utc_now = "sysdate()"
    types: ClassVar = {
        **Dialect.types,
        "time": "timestamp_ntz",
        "instant": "timestamp_tz",
    }
    escapes = BACKSLASH_ESCAPES
    spells_floats = False
    epoch_seconds = "date_part(epoch_second, {})"
    lines = (
        "(select cast(parts.value as varchar) as line "
        "from table(flatten(input => split({}, '|'))) as parts) as listed"
    )
    digest = "count(*), hash_agg(hash(*))"  # Only `hash` takes a GEOGRAPHY.

    def quote(self, identifier: str) -> str:
        return super().quote(_stored(identifier))

    def spelled(self, stored: str) -> str:
        if not _PLAIN.fullmatch(stored):
            return stored
        return stored.lower() if stored.isupper() else f'"{stored}"'

    def key(self, relation: Relation) -> Relation:
        return Relation(*map(_stored, relation))

    def exactly(self, value: str, kind: str) -> str:
        return f"collate({value}, '')" if kind.lower() == "text" else value

    def literal(self, value: object) -> str:
        # The account decides whether a plain `timestamp` has a zone.
        return re.sub(r"^timestamp (.*)", r"cast(\1 as timestamp_ntz)", super().literal(value))

    def parse(self, sql: str) -> "exp.Expr | None":
        """A name may be given as text, and `db..t` is in the schema PUBLIC."""
        sql = _BY_NAME.sub(r"\1", sql)
        return super().parse(re.sub(r'(?<=[\w"])\.\.(?=[\w"])', ".public.", sql))

    def seconds_since(self, timestamp: str) -> str:
        return f"datediff(second, {timestamp}, {self.utc_now})"

    def role(self, grantee: str) -> str:
        """With its kind, as SQL."""
        given = _GRANTEE.fullmatch(grantee.strip())
        kind, name = given.groups() if given else ("role", grantee.strip())
        parts = re.findall(r'"(?:[^"]|"")+"|[^.]+', name)
        return f"{kind.lower()} {'.'.join(map(self.quote, parts))}"

    def granting(self, verb: str, privilege: str, view: Relation, role: str) -> str:
        way = "to" if verb == "grant" else "from"
        return f"{verb} {privilege} on view {self.name(view)} {way} {role}"


DIALECT = SnowflakeDialect()


class SnowflakeDriver(Driver):
    def _run(self, handle: Any, sql: str) -> QueryResult:
        found, names = super()._run(handle, sql), dict(enumerate(_TYPES.split()))
        types = [names.get(int(code), "other") for code in found.types]
        return QueryResult(list(map(DIALECT.spelled, found.columns)), found.rows, types)


class SnowflakeLease(Lease):
    def stop_statements(self, tag: str) -> bool:
        driver, literal = self._engine.driver, DIALECT.literal
        history = f"{DIALECT.quote(self._database)}.information_schema.query_history"
        running = (
            f"select query_id from table({history}(result_limit => 10000)) "
            "where upper(execution_status) in ('RESUMING_WAREHOUSE', 'QUEUED', 'RUNNING', "
            f"'BLOCKED') and query_text like {literal(f'%{tag}')}"
        )
        found = driver.query(running).rows
        driver.try_all(f"select system$cancel_query({literal(query)})" for (query,) in found)
        return not (found and driver.query(running).rows)


class Snowflake(Engine):
    dialect = DIALECT
    driver_class = SnowflakeDriver
    asking_who = _ASKING_WHO
    described = (
        (
            "tables",
            "'kind', 0, '', iff('YES' in (is_dynamic, is_iceberg, is_hybrid), 'OTHER', table_type)",
        ),
        ("tables", "'filled', 0, '', iff(row_count > 0, table_type, '')"),
        ("tables", "'theirs', 0, '', iff(table_owner = current_role(), '', 'yes')"),
        ("tables", "'comment', 0, null, comment"),
        ("views", "'definition', 0, '', view_definition"),
        ("views", "'layout', 0, '', iff(is_secure = 'YES', 'secure ', '')"),
        ("columns", "'column', ordinal_position, column_name, data_type"),
        ("columns", "'comment', 0, column_name, comment"),
    )

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._known: dict[Relation, Standing | None] = {}
        """What was last inspected at each address, or copied to it. It spares `serve` a query."""

    def lock(self, database: str, schema: str) -> Lock:
        return SnowflakeLease(self, database, schema)

    def types_of(self, terms: Sequence[tuple[str, str]]) -> list[str]:
        queries = (f"select {sql} as term from {table} where false" for sql, table in terms)
        return [found.types[0] for found in self.driver.query_all(queries)]

    def inspect(self, relations: Iterable[Relation]) -> dict[Relation, Standing]:
        """The information schema shows a view's query only to its owner."""
        wanted = list(relations)
        found = super().inspect(wanted)
        self._known |= {relation: found.get(relation) for relation in wanted}
        others = [r for r, one in found.items() if one.kind == "view" and not one.definition]
        for view, query in zip(others, self.driver.each(self._query_of, others), strict=True):
            found[view] = replace(found[view], definition=query)
        return found

    def _ddl(self, relation: Relation, domain: str) -> str:
        """Empty for a secure view, and for what is in a share."""
        name = DIALECT.literal(DIALECT.name(relation))
        try:
            return str(self.driver.scalar(f"select get_ddl('{domain}', {name})"))
        except StatementError:
            self.now()  # If it is the connection that failed, the relation is not to blame.
            return ""

    def _query_of(self, view: Relation) -> str | None:
        """None if it is secure, or reads what dbt's role may not see."""
        query = self._ddl(view, "view")
        reads = DIALECT.reads(query, view) if query else set()
        ctes = re.findall(r"(\w+)\s+as\s*\(", query.lower())
        try:
            unseen = [r for r in reads - self.kinds(reads).keys() if r.name.lower() not in ctes]
        except StatementError:
            self.now()
            return None
        return query if reads and not unseen else None

    def policies(self, found: Found) -> dict[Relation, Restriction]:
        """Those on another role's table are not listed, but its DDL shows that it has one."""
        theirs = [relation for relation, one in found.items() if one.is_theirs]
        ddls = self.driver.each(
            lambda r: found[r].definition or self._ddl(r, _domain(found[r])), theirs
        )
        unlisted = (r for r, ddl in zip(theirs, ddls, strict=True) if _POLICY.search(ddl))
        return dict.fromkeys(unlisted, Restriction(UNSEEN)) | self._listed_policies(found)

    def _listed_policies(self, found: Found) -> dict[Relation, Restriction]:
        """A clone keeps them, but for one that comes through a tag on what holds the table."""

        def rows_of(
            call: str, columns: str, relations: Sequence[Relation]
        ) -> list[tuple[Any, ...]]:
            selects = [
                f"select {n}, {columns} from table({DIALECT.quote(r.database)}.information_schema."
                f"{call.format(DIALECT.literal(DIALECT.name(r)), _domain(found[r]))})"
                for n, r in enumerate(relations)
            ]
            batches = batched(selects, DIALECT.max_unions)
            results = self.driver.query_all(map(" union all ".join, batches))
            return [(relations[n], *rest) for result in results for n, *rest in result.rows]

        references = "policy_references(ref_entity_name => {}, ref_entity_domain => '{}')"
        try:
            policies = rows_of(references, "policy_name, tag_name", list(found))
        except StatementError as error:
            if getattr(error.__cause__, "errno", None) == _NOT_IN_THIS_EDITION:
                return {}
            self.now()  # If it is the connection that failed, no table is to blame.
            if len(found) == 1:
                why = f"may have a policy that dbt's role needs `apply` to see ({error})"
                return dict.fromkeys(found, Restriction(why))
            each = self.driver.each(lambda r: self._listed_policies({r: found[r]}), found)
            return {relation: why for one in each for relation, why in one.items()}
        tagged = sorted({relation for relation, _, tag in policies if tag})
        tags = rows_of("tag_references_all_columns({}, 'table')", "tag_name, level", tagged)
        inherited = {(r, tag) for r, tag, level in tags if level not in ("TABLE", "COLUMN")}
        restrictions = {
            relation: Restriction(f"has the policy {policy}", found[relation].is_plain)
            for relation, policy, tag in policies
            if (relation, tag) not in inherited
        }
        return restrictions | {
            relation: Restriction(
                f"is masked by {policy}, through a tag on its schema or database",
                is_inherited=relation not in restrictions,
            )
            for relation, policy, tag in policies
            if (relation, tag) in inherited
        }

    def append(self, *waves: Sequence[NewRows]) -> None:
        """One statement fills all the tables, from a list whose columns they share by type."""
        tables = [new for wave in waves for new in wave]
        if len(tables) < 2:
            super().append(tables)
            return
        slots = [list(_slots(new.rows)) for new in tables]
        shared = sorted({slot for own in slots for slot in own} - {"null"})
        intos, values = [], []
        for number, (new, own) in enumerate(zip(tables, slots, strict=True)):
            columns = ", ".join(map(DIALECT.quote, new.columns))
            into = f"into {DIALECT.name(new.table)} ({columns}) values ({', '.join(own)})"
            intos.append(f"when place = {number} then {into}")
            given = (dict(zip(own, row, strict=True)) for row in new.rows)
            values += [f"({DIALECT.literals([number, *map(row.get, shared)])})" for row in given]
        for rows in self._batched(values):
            listed = f"(values {rows}) as given (place, {', '.join(shared)})"
            self.driver.execute(f"insert first {' '.join(intos)} select * from {listed}")

    # All that seamgate makes is transient: dbt's tables are, and they have no permanent clone.

    def store(self, table: Relation, query: str) -> None:
        self.driver.execute(f"create transient table {DIALECT.name(table)} as {query}")

    def refill(self, table: Relation, query: str) -> None:
        name = DIALECT.name(table)
        self.driver.execute(f"create or replace transient table {name} copy grants as {query}")

    def copy(self, source: Relation, table: Relation, inspection: Inspection) -> None:
        found = self._known[table] = inspection[source]
        if found.kind == "table" and found.is_plain:
            old, new = DIALECT.name(source), DIALECT.name(table)
            self.driver.execute(f"create transient table {new} clone {old}")
        else:
            super().copy(source, table, inspection)

    def _overwrite(self, candidate: Relation, table: Relation, inspection: Inspection) -> None:
        name, release = DIALECT.name(candidate), DIALECT.name(table)
        self.driver.execute(f"create or replace transient table {name} clone {release} copy grants")

    def serve(self, view: Relation, table: Relation, inspection: Inspection) -> None:
        """Only a secure view can be shared, so one that is secure stays so."""
        shape = self._known.get(table) or inspection[table]
        was = self._known[view] if view in self._known else inspection.get(view)
        head = f"{(was and was.layout) or shape.layout}view {DIALECT.name(view)}"
        said = {key: DIALECT.literal(text) for key, text in shape.comments.items()}
        if said.keys() - {None}:
            listed = (
                DIALECT.quote(name) + (f" comment {said[name]}" if name in said else "")
                for name, _ in shape.columns
            )
            head += f" ({', '.join(listed)})"
        comment = f" comment = {said[None]}" if None in said else ""
        rows = f"select * from {DIALECT.name(table)}"
        self.driver.execute(f"create or replace {head} copy grants{comment} as {rows}")

    def replace_view(self, view: Relation, query: str) -> None:
        self.driver.execute(f"create or replace view {DIALECT.name(view)} copy grants as {query}")

    def granted(self, views: Collection[Relation]) -> Mapping[Relation, set[tuple[str, str]]]:
        def listing(some: Sequence[Relation]) -> str:
            schemas = DIALECT.literals(sorted({_stored(view.schema) for view in some}))
            return (
                "select coalesce(object_schema, object_name), "
                "iff(object_type = 'SCHEMA', '', object_name), privilege_type, grantee "
                f"from {DIALECT.quote(some[0].database)}.information_schema.object_privileges "
                "where object_type in ('VIEW', 'TABLE', 'SCHEMA') and granted_to = 'ROLE' "
                f"and coalesce(object_schema, object_name) in ({schemas})"
            )

        return {
            view: {
                (what.lower(), f"role {DIALECT.quote(DIALECT.spelled(who))}") for what, who in rows
            }
            for view, rows in self._listed(views, listing).items()
        }

    def admit(self, database: str, schema: str, grantees: Iterable[str]) -> None:
        name, roles = DIALECT.name(Relation(database, schema, "")), map(DIALECT.role, grantees)
        self.driver.execute(*(f"grant usage on schema {name} to {r}" for r in sorted(set(roles))))

    def seal(self, tables: Sequence[Relation], schemas: Sequence[str]) -> None:
        """A future grant opens a table only to a role that one has let into its schema."""
        database, spelled = DIALECT.quote(self.connection.database), DIALECT.spelled
        stored = {_stored(schema) for schema in (*schemas, self.ledger_schema)}
        granted = self.driver.query(
            f"select object_name, grantee from {database}.information_schema.object_privileges "
            "where object_type = 'SCHEMA' and privilege_type = 'USAGE' "
            f"and object_name in ({DIALECT.literals(sorted(stored))}) and grantee <> current_role()"
        ).rows
        if granted:
            future = self.driver.query(f"show future grants in database {database}").dicts()
            roles = {row['"grantee_name"'] for row in future if row['"grant_on"'] == "SCHEMA"}
            self.driver.execute(
                *(
                    f"revoke usage on schema {database}.{DIALECT.quote(spelled(schema))} "
                    f"from role {DIALECT.quote(spelled(role))}"
                    for schema, role in granted
                    if role in roles
                )
            )
