"""bqemulator on a loopback port, made more like BigQuery. It runs in a venv of its own.

Each query is first put to strict_bigquery.py. Three statements are for the tests alone:

    emulator statements WORD   each statement so far that has the word
    emulator grants WORD       the roles and members of each view that has the word
    emulator set TABLE JSON    fields of the table's resource, such as its streamingBuffer

A dataset whose name ends in `_closed` is one that only a view may read: the API does not show it.
The policies of a table named `unlisted` may not be listed.
"""

import json
import re
import sys
from datetime import UTC, datetime

import duckdb
from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB

_connect = duckdb.connect
duckdb.connect = lambda *args, **options: _connect(
    *args, **options | {"config": {"autoinstall_known_extensions": False, "threads": 1}}
)

from bqemulator import cli  # noqa: E402
from bqemulator.api.routes import datasets, jobs, tables  # noqa: E402
from bqemulator.catalog import ddl_sync  # noqa: E402
from bqemulator.catalog.memory_repository import MemoryCatalogRepository  # noqa: E402
from bqemulator.domain import errors  # noqa: E402
from bqemulator.domain.errors import InvalidQueryError, NotFoundError  # noqa: E402
from bqemulator.row_access.policy import RowAccessPolicyManager  # noqa: E402
from bqemulator.sql import translator  # noqa: E402
from bqemulator.storage.engine import DuckDBEngine  # noqa: E402
from strict_bigquery import refusal  # noqa: E402

NAME = r"(?:`[^`]+`|[\w-]+)(?:\.(?:`[^`]+`|\w+)){0,2}"
statements, grants, extras, view_texts, contexts = [], set(), {}, {}, []
filtered = set()
"""The tables with a row access policy. The service hides the bytes of a query on one."""


def address(name):
    return ("warehouse", *re.findall(r"[^.`]+", name))[-3:]


def as_rows(rows):
    selects = (
        "select " + ", ".join(f"'{value.encode().hex()}' as c{n}" for n, value in enumerate(row))
        for row in rows
    )
    return " union all ".join(selects) or "select 1 from (select 1) where false"


def for_tests(sql):
    if found := re.match(rf"emulator set ({NAME}) (.*)", sql):
        extras.setdefault(address(found[1]), {}).update(json.loads(found[2]))
        return "select 1"
    _, what, word = sql.split()
    rows = [(text[:500],) for text in statements] if what == "statements" else sorted(grants)
    return as_rows(row for row in rows if word in row[0])


_execute = jobs.execute_query_job


async def execute(project, job, command, parameters, context, **options):
    contexts[:] = [context]
    catalog = context.catalog

    async def run(sql):
        return await _execute(project, job, sql, parameters, context, **options)

    sql = re.sub(r"(?s)^(\s|/\*.*?\*/|--[^\n]*)*|\s*(/\* seamgate \w+ \*/|;)?\s*$", "", command)
    if sql.startswith("emulator "):
        return await run(for_tests(sql))
    statements.append(sql)
    if len(sql.encode()) > 1 << 20:
        raise InvalidQueryError("The query is too large.")
    if why := refusal(sql, lambda name: catalog.get_table(*address(name))):
        raise InvalidQueryError(why)
    if not re.match(r"(?i)create (or replace )?view|.*\bwhere (?!true)", sql, re.S):
        for name in re.findall(rf"(?i)from ({NAME})", sql):
            if extras.get(address(name), {}).get("requirePartitionFilter"):
                raise InvalidQueryError(f"Cannot query over table {name} without a filter")
    sql = re.sub(r"(?s)select \* from unnest\(\[(\s*struct\(.*?\))\s*\]\)", _as_union, sql)
    if found := re.match(rf"(?is)(grant|revoke) `(.+?)` on \w+ ({NAME}) (?:to|from) (.+)", sql):
        members = re.findall(r"""['"](.+?)['"]""", found[4])
        rows = {(".".join(address(found[3])), found[2], member) for member in members}
        (grants.update if found[1].lower() == "grant" else grants.difference_update)(rows)
        return await run("select 1")
    if found := re.match(rf"(?i)create row access policy \w+ on ({NAME})", sql):
        filtered.add(address(found[1]))
        return await run("select 1")
    if "object_privileges" in sql.lower():
        return await run("select '' privilege_type, '' grantee from (select 1) where false")
    if found := re.match(rf"(?is)create schema (?:if not exists )?({NAME})", sql):
        made = await run(sql)
        dataset = catalog.get_dataset(*("warehouse", *address(found[1]))[-2:])
        catalog.update_dataset(dataset.model_copy(update={"location": "EU"}))
        return made

    made = re.match(rf"(?is)create (or replace )?(table|view) (if not exists )?({NAME})", sql)
    like = made and re.match(rf"(?is)\s+(clone|copy|like) ({NAME})", sql[made.end() :])
    if like:
        source = extras.get(address(like[2]), {})
        if like[1] == "clone" and source.get("depth", 0) >= 3:
            raise InvalidQueryError("A chain of clones and snapshots is at most 3 deep.")
        there = extras.get(address(made[4]), {}) if catalog.get_table(*address(made[4])) else source
        if there.get("timePartitioning") != source.get("timePartitioning"):
            raise InvalidQueryError("Cannot replace a table with a different partitioning spec.")
        # Neither takes the streaming buffer, which stands here for all of the table's rows.
        is_lost = like[1] != "like" and "streamingBuffer" in source
        sql = f"{made[0]} as select * from {like[2]} where {not is_lost}"
    done = await run(sql)
    if filtered & set(map(address, re.findall(rf"(?i)from ({NAME})", sql))):
        del done.statistics["query"]["totalBytesProcessed"]
    if made and not made[3]:
        target = address(made[4])
        grants.difference_update({row for row in grants if row[0] == ".".join(target)})
        extras[target] = {}
        if like and like[1] == "clone":
            extras[target] = _cloned(address(like[2]), source)
        if like:
            base = catalog.get_table(*address(like[2]))
            kept = {"schema_": base.schema_, "description": base.description}
            catalog.update_table(catalog.get_table(*target).model_copy(update=kept))
        for field in {"timePartitioning", "requirePartitionFilter"} & set(source if like else ()):
            extras[target][field] = source[field]
    verbs = r"insert into|insert|update|delete from|merge into|merge|truncate table"
    for written in re.findall(rf"(?is)(?:^|;)\s*(?:{verbs})\s+({NAME})", sql):
        if table := catalog.get_table(*address(written)):
            count = ddl_sync._introspect_num_rows(*address(written), context)
            now = {"last_modified_time": datetime.now(UTC), "num_rows": count}
            catalog.update_table(table.model_copy(update=now))
    return done


def _as_union(structs):
    """The emulator does not spread an array of structs into columns. Each is on a line."""
    rows = re.findall(r"(?m)struct\((.*)\),?$", structs[1])
    return " union all ".join(f"select {row}" for row in rows)


def _cloned(base, source):
    reference = dict(zip(("projectId", "datasetId", "tableId"), base, strict=True))
    definition = {"baseTableReference": reference, "cloneTime": "2020-01-01T00:00:00.000Z"}
    return {"cloneDefinition": definition, "depth": source.get("depth", 0) + 1}


def as_resource(table, convert=tables._table_to_rest):
    key = (table.project_id, table.dataset_id, table.table_id)
    if table.dataset_id.endswith("_closed"):
        raise errors.PermissionDeniedError("Permission bigquery.tables.get denied")
    view = {"view": {"query": table.view_query, "useLegacySql": False}} if table.view_query else {}
    return convert(table) | {"location": "EU"} | view | extras.get(key, {})


def not_found(ref, make=tables.resource_not_found):
    is_valid = ref.project_id == "warehouse"
    return make(ref) if is_valid else errors.ValidationError(f"Invalid project ID {ref.project_id}")


def open_datasets(catalog, project, listing=MemoryCatalogRepository.list_datasets):
    return tuple(d for d in listing(catalog, project) if not d.dataset_id.endswith("_closed"))


def policies(manager, *table, listing=RowAccessPolicyManager.list_for_table):
    if table[-1] == "unlisted":
        raise errors.PermissionDeniedError("Permission bigquery.rowAccessPolicies.list denied")
    return listing(manager, *table)


def from_resource(project, dataset, body, clock, existing=None, convert=tables._rest_to_table_meta):
    """A patch of a view's query changes what it gives, and clears its columns' descriptions."""
    table = convert(project, dataset, body, clock, existing)
    if existing and existing.view_query:
        own = extras.setdefault((project, dataset, table.table_id), {})
        if "view" not in body:
            own.update({field: body[field] for field in ("schema", "description") if field in body})
            return existing
        own.pop("schema", None)
        patched.append((f"`{project}`.`{dataset}`.`{table.table_id}`", table.view_query))
    return table


def access_from(entry, convert=datasets._rest_to_access_entry):
    """The service nests an authorized dataset one level deeper."""
    nested = entry.get("dataset")
    return convert(entry | {"dataset": nested["dataset"]} if nested else entry)


def access_as(entry, convert=datasets._access_entry_to_rest):
    made = convert(entry)
    if "dataset" in made:
        made["dataset"] = {"dataset": made["dataset"], "targetTypes": ["VIEWS"]}
    return made


patched = []


async def with_patches(project, job, command, parameters, context, **options):
    while patched:
        view, query = patched.pop(0)
        sql = f"create or replace view {view} as {query}"
        try:
            await _execute(project, f"{job}_patch", sql, None, context, **options)
        except (InvalidQueryError, NotFoundError):
            continue  # It has been dropped since.
    return await execute(project, job, command, parameters, context, **options)


write = DuckDB.Generator.TRANSFORMS.get(exp.DataType)


def exact(generator, kind):
    if kind.is_type("decimal", "bigdecimal") and not kind.expressions:
        return "DECIMAL(38, 9)"
    return write(generator, kind) if write else generator.datatype_sql(kind)


def whole_seconds(generator, call):
    """The service rounds down."""
    return f"CAST(FLOOR(EPOCH({generator.sql(call, 'this')})) AS BIGINT)"


def collated(generator, call):
    """The emulator would store `und:ci` text in lower case."""
    collation = {"und:ci": "nocase", "": "c"}.get(call.expression.name, call.expression.name)
    return f"({generator.sql(call, 'this')} COLLATE {collation})"


DuckDB.Generator.TRANSFORMS.update(
    {exp.DataType: exact, exp.UnixSeconds: whole_seconds, exp.Collate: collated}
)
translator.rewrite_collate_specifier = lambda sql: sql
DuckDBEngine._load_spatial = DuckDBEngine._load_format_extensions = lambda engine: None
jobs.execute_query_job, RowAccessPolicyManager.list_for_table = with_patches, policies
tables._table_to_rest, tables._rest_to_table_meta = as_resource, from_resource
tables.resource_not_found, MemoryCatalogRepository.list_datasets = not_found, open_datasets
datasets._rest_to_access_entry, datasets._access_entry_to_rest = access_from, access_as
cli.main(
    [
        "start",
        "--ephemeral",
        "--rest-host",
        "127.0.0.1",
        "--rest-port",
        sys.argv[1],
        "--grpc-port",
        "0",
    ]
)
