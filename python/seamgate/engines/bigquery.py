"""BigQuery. A release is a clone. Metadata goes through the API, where it costs no query."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, ClassVar

from seamgate.engines.base import Engine, Outdated
from seamgate.engines.dialect import BACKSLASH_ESCAPES, Dialect
from seamgate.engines.driver import Driver, QueryResult
from seamgate.engines.lease import Claim, Lease
from seamgate.engines.lock import Lock
from seamgate.engines.screening import UNSEEN, Restriction
from seamgate.engines.standing import NOTHING, Column, Found, Inspection, Kind, Standing
from seamgate.errors import StatementError
from seamgate.relation import Relation

_NO_SUCH_PROJECT, _FORBIDDEN, _NOT_FOUND = 400, 403, 404
_LASTING = "options (expiration_timestamp = null)"
_INGESTED = ", _partitiontime as partition_time"


class BigQueryDialect(Dialect):
    sqlglot = "bigquery"
    writes_comments = False  # A clone has them.
    utc_now = "datetime(current_timestamp(), 'UTC')"
    types: ClassVar = {
        "text": "string",
        "int": "int64",
        "float": "float64",
        "time": "datetime",
        "instant": "timestamp",
        "bool": "bool",
    }
    time_keyword = "datetime"
    escapes = BACKSLASH_ESCAPES
    reading = "roles/bigquery.dataViewer"
    epoch_seconds = "unix_seconds(cast({} as timestamp))"
    json = "to_json_string({})"
    from_epoch = "timestamp_seconds({})"
    day = "'{}'"
    lines = "unnest(split({}, '|')) as line"
    field = "split(line, ',')[safe_ordinal({})]"
    digest = "count(*), sum(cast(farm_fingerprint(to_json_string(whole_row)) as numeric))"

    def quote(self, identifier: str) -> str:
        return "`" + identifier.replace("\\", "\\\\").replace("`", "\\`") + "`"

    def key(self, relation: Relation) -> Relation:
        return relation

    def exactly(self, value: str, kind: str) -> str:
        return f"collate({value}, '')" if kind.lower() == "string" else value

    def decimal(self, value: str, scale: int) -> str:
        return f"round(cast({value} as bignumeric), {scale})"

    def seconds_since(self, timestamp: str) -> str:
        return f"datetime_diff({self.utc_now}, {timestamp}, second)"

    def privilege(self, given: str) -> str:
        return given

    def granting(self, verb: str, privilege: str, view: Relation, role: str) -> str:
        way = "to" if verb == "grant" else "from"
        return (
            f"{verb} {self.quote(privilege)} on view {self.name(view)} {way} {self.literal(role)}"
        )


DIALECT = BigQueryDialect()


def _id(relation: Sequence[str]) -> str:
    return ".".join(relation)


def _code(error: StatementError) -> object:
    return getattr(error.__cause__, "code", None)


class BigQueryDriver(Driver):
    def _run(self, handle: Any, sql: str) -> QueryResult:
        """The client tries again after a rate limit, such as 5 changes of a table in 10 s."""
        from google.cloud.bigquery import QueryJobConfig

        found = handle.query(sql, QueryJobConfig(**self._connection.limits)).result()
        fields = found.schema or ()
        types = [field.field_type.lower() for field in fields]
        return QueryResult([field.name for field in fields], [tuple(row) for row in found], types)


class BigQueryLease(Lease):
    """Its claims are empty tables, made through the API."""

    def _create(self, claim: Claim) -> None:
        self._engine.driver.call(lambda client: client.create_table(_id(self._address(claim))))

    def _drop(self, claim: Claim, *, must_be_there: bool = False) -> None:
        name = _id(self._address(claim))
        self._engine.driver.call(lambda c: c.delete_table(name, not_found_ok=not must_be_there))

    def stop_statements(self, tag: str) -> bool:
        def running(client: Any) -> list[Any]:
            listed = (client.list_jobs(state_filter=state) for state in ("pending", "running"))
            jobs = (job for some in listed for job in some if job.state != "DONE")
            return [job for job in jobs if (getattr(job, "query", None) or "").endswith(tag)]

        found = self._engine.driver.call(lambda client: [job.cancel() for job in running(client)])
        return not (found and self._engine.driver.call(running))


class BigQuery(Engine):
    dialect = DIALECT
    driver_class = BigQueryDriver
    asking_who = ("session_user",)

    def lock(self, database: str, schema: str) -> Lock:
        return BigQueryLease(self, database, schema)

    # Reading

    def _get(self, work: Callable[[Any], Any]) -> Any:
        """None for what is not there."""
        try:
            return self.driver.call(work)
        except StatementError as error:
            if _code(error) != _NOT_FOUND:
                raise
            return None

    def _table(self, relation: Sequence[str]) -> Any:
        return self._get(lambda client: client.get_table(_id(relation)))

    def _tables(self, relations: Iterable[Relation]) -> dict[Relation, Any]:
        wanted = list(set(relations))
        found = zip(wanted, self.driver.each(self._table, wanted), strict=True)
        return {relation: table for relation, table in found if table is not None}

    def names_in(self, database: str, schema: str) -> list[str]:
        listed = self._get(lambda client: list(client.list_tables(_id((database, schema)))))
        return [table.table_id for table in listed or ()]

    def kinds(self, relations: Iterable[Relation]) -> dict[Relation, Kind]:
        return {relation: found.kind for relation, found in self.inspect(relations).items()}

    def inspect(self, relations: Iterable[Relation]) -> dict[Relation, Standing]:
        return {
            relation: Standing(
                "view" if table.table_type == "VIEW" else "table",
                _columns(table),
                table.view_query or table.mview_query,
                is_plain=table.table_type in ("TABLE", "VIEW"),
                has_rows=_has_rows(table),
            )
            for relation, table in self._tables(relations).items()
        }

    def stamps(self, queries: Iterable[str], known: Found = NOTHING) -> dict[str, object]:
        """For a table or a view, the hooks journal `table` and its id in place of SQL."""
        ids = {query: query.removeprefix("table ") for query in queries}
        names = {query: name for query, name in ids.items() if name != query}
        tables = self.driver.each(lambda name: self._table([name]), names.values())
        stamps = {query: _stamp(table) for query, table in zip(names, tables, strict=True)}
        return {**super().stamps(ids.keys() - names.keys()), **stamps}

    def types_of(self, terms: Sequence[tuple[str, str]]) -> list[str]:
        queries = (f"select {sql} as term from {table} where false" for sql, table in terms)
        return [found.types[0] for found in self.driver.query_all(queries)]

    def inspect_beneath(self, relations: Iterable[Relation]) -> dict[Relation, Standing]:
        """An authorized view reads what dbt's role may not see."""

        def attempt(relation: Relation) -> Found:
            try:
                return self.inspect([relation])
            except StatementError as error:
                if (code := _code(error)) not in (_NO_SUCH_PROJECT, _FORBIDDEN):
                    raise
                return {relation: Standing("view", ())} if code == _FORBIDDEN else {}

        return {r: one for some in self.driver.each(attempt, relations) for r, one in some.items()}

    def policies(self, found: Found) -> dict[Relation, Restriction]:
        """A clone keeps them, and they hold through an authorized view."""

        def restriction(table: Any) -> Restriction | None:
            if _has_policy_tags(table.schema):
                return Restriction("has a column under a policy tag", _can_clone(table))
            path = f"{table.path}/rowAccessPolicies"
            try:
                listed = self.driver.call(lambda c: c._connection.api_request("GET", path))
            except StatementError as error:
                if _code(error) != _FORBIDDEN:
                    raise
                return Restriction(UNSEEN, _can_clone(table))
            has_any = listed.get("rowAccessPolicies")
            return Restriction("has a row access policy", _can_clone(table)) if has_any else None

        tables = self._tables(r for r, standing in found.items() if standing.kind == "table")
        each = zip(tables, self.driver.each(restriction, tables.values()), strict=True)
        return {relation: why for relation, why in each if why}

    # Changing things

    def _change(self, work: Callable[[Any], object]) -> None:
        self.driver.fence()
        self.driver.call(work)

    def create_schema(self, database: str, schema: str) -> None:
        """Beside the target's dataset, since a clone stays in its region."""
        from google.cloud.bigquery import Dataset

        home = self._get(lambda c: c.get_dataset(_id((database, self.connection.schema))))
        dataset = Dataset(_id((database, schema)))
        dataset.location = home and home.location
        self._change(lambda client: client.create_dataset(dataset, exists_ok=True))

    def drop_schema(self, database: str, schema: str) -> None:
        name = _id((database, schema))
        self._change(lambda c: c.delete_dataset(name, delete_contents=True, not_found_ok=True))

    def copy(self, source: Relation, table: Relation, inspection: Inspection) -> None:
        """A release does not expire with its candidate."""
        found, old, new = self._table(source), DIALECT.name(source), DIALECT.name(table)
        if found is None or found.table_type != "TABLE":
            super().copy(source, table, inspection)
            self._describe(table, found)
        elif not _can_clone(found):
            rows = f"select * from {old}{_filter(found)}"
            self.driver.execute(f"create table {new} like {old} {_LASTING} as {rows}")
        else:  # A chain of clones is at most three deep.
            how = "copy" if found.clone_definition else "clone"
            self.driver.execute(f"create table {new} {how} {old} {_LASTING}")

    def restore(
        self,
        candidate: Relation,
        table: Relation,
        kept: Relation,
        since: datetime,
        inspection: Inspection,
    ) -> None:
        """With no query if it can: one may need a filter, or bill too many bytes."""
        found = self._table(candidate)
        if found and _can_clone(found) and found.modified <= since.replace(tzinfo=UTC):
            self._overwrite(candidate, table, inspection)
        elif not (found and found.require_partition_filter):
            super().restore(candidate, table, kept, since, inspection)
        elif _size(found) != _size(self._table(table)):  # Else an earlier try has done it.
            raise Outdated(candidate)

    def _overwrite(self, candidate: Relation, table: Relation, inspection: Inspection) -> None:
        """No table can be replaced by one that is laid out otherwise. Its rows are set aside."""
        if _layout(self._table(candidate)) != _layout(self._table(table)):
            self.drop(candidate)
        name, release = DIALECT.name(candidate), DIALECT.name(table)
        self.driver.execute(f"create or replace table {name} copy {release}")

    def replace_view(self, view: Relation, query: str) -> None:
        """In place: `create or replace` would drop its grants."""
        found = self._table(view)
        if found is None:
            self.driver.execute(f"create view {DIALECT.name(view)} {_LASTING} as {query}")
        else:
            found.view_query = query
            self._change(lambda client: client.update_table(found, ["view_query"]))

    def serve(self, view: Relation, table: Relation, inspection: Inspection) -> None:
        """`*` leaves out the time by which a table is partitioned at ingestion."""
        release = self._table(table)
        partitions = release and release.time_partitioning
        time = _INGESTED if partitions and not partitions.field else ""
        self.replace_view(view, f"select *{time} from {DIALECT.name(table)}")
        self._describe(view, release)

    def _describe(self, relation: Relation, like: Any) -> None:
        """A query carries no descriptions, and a view's new query clears those of its columns."""
        with suppress(StatementError):  # They are not worth a release.
            if like and (found := self._table(relation)):
                fields = [field.to_api_repr() for field in found.schema]
                wanted = _described(fields, like.schema)
                if (wanted, like.description) != (fields, found.description):
                    found.schema, found.description = wanted, like.description
                    self._change(lambda c: c.update_table(found, ["schema", "description"]))

    def drop(self, relation: Relation, kind: str = "table") -> None:
        self._change(lambda client: client.delete_table(_id(relation), not_found_ok=True))

    # Access

    def admit(self, database: str, schema: str, grantees: Iterable[str]) -> None:
        """Authorize the published dataset, or its readers would need the tables beneath."""
        from google.cloud.bigquery import AccessEntry

        published = {"projectId": database, "datasetId": schema}
        entry = AccessEntry(None, "dataset", {"dataset": published, "targetTypes": ["VIEWS"]})

        def is_it(known: Any) -> bool:
            return bool(known.to_api_repr().get("dataset", {}).get("dataset") == published)

        for beneath in (self.releases_schema, self.ledger_schema):
            self._set_access(beneath, lambda had: had if any(map(is_it, had)) else [*had, entry])

    def seal(self, tables: Sequence[Relation], schemas: Sequence[str]) -> None:
        """A new dataset is open to the project's viewers."""
        for schema in (*schemas, self.ledger_schema):
            self._set_access(
                schema, lambda had: [e for e in had if e.entity_id != "projectReaders"]
            )

    def _set_access(self, schema: str, changed: Callable[[list[Any]], list[Any]]) -> None:
        found = self._get(
            lambda client: client.get_dataset(_id((self.connection.database, schema)))
        )
        if found and (wanted := changed(found.access_entries)) != found.access_entries:
            found.access_entries = wanted
            self._change(lambda client: client.update_dataset(found, ["access_entries"]))


def _columns(table: Any) -> tuple[Column, ...]:
    """Without the one that `serve` adds, which no candidate has."""
    is_added = re.search(
        r"(?i) as partition_time from \S+_seamgate_releases", table.view_query or ""
    )
    own = (field for field in table.schema if not (is_added and field.name == "partition_time"))
    return tuple(Column(field.name, field.field_type) for field in own)


def _described(fields: Iterable[dict[str, Any]], like: Iterable[Any]) -> list[dict[str, Any]]:
    """Only the descriptions change: a view refuses a table's modes and policy tags."""
    known, found = {field.name: field for field in like}, []
    for field in map(dict, fields):
        if other := known.get(field["name"]):
            if field.get("description") != other.description:
                field["description"] = other.description
            if field.get("fields"):
                field["fields"] = _described(field["fields"], other.fields)
        found.append(field)
    return found


def _filter(table: Any) -> str:
    """One that leaves all the rows, if the table requires any."""
    partitions = table.time_partitioning or table.range_partitioning
    if not (partitions and table.require_partition_filter):
        return ""
    column = DIALECT.quote(partitions.field or "_PARTITIONTIME")
    return f" where {column} is null or {column} is not null"


def _has_rows(table: Any) -> bool | None:
    """A table may refuse a query without a filter on its partitions."""
    if table.table_type == "TABLE" and table.num_rows:
        return True
    return False if table.require_partition_filter else None


def _layout(table: Any) -> object:
    return table and (table.time_partitioning, table.range_partitioning, table.clustering_fields)


def _size(table: Any) -> tuple[int, int] | None:
    return table and (table.num_rows, table.num_bytes)


def _can_clone(table: Any) -> bool:
    """A clone, or a copy job, leaves out the rows in the streaming buffer."""
    return table.table_type == "TABLE" and table.streaming_buffer is None


def _has_policy_tags(fields: Iterable[Any]) -> bool:
    return any(
        (f.policy_tags and f.policy_tags.names) or _has_policy_tags(f.fields) for f in fields
    )


def _stamp(table: Any) -> str | None:
    """As macros/dialect/bigquery.sql makes it."""
    if table is None or table.streaming_buffer:
        return None
    modified: datetime = table.modified.astimezone(UTC)
    return f"{modified:%Y-%m-%d %H:%M:%S.%f}"
