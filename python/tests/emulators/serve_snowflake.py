"""fakesnow on a loopback port, made more like Snowflake. It runs in a venv of its own.

Each statement is first put to strict_snowflake.py, and logged in the table `emulator.statements`.
A test gives a table a policy, or a role a future grant, with a row in `emulator`'s other tables.
What is in a schema whose name ends in `_THEIRS` is another role's, as is the table `UNSEEN`.
"""

import importlib
import re
import sys
import threading
import time
from datetime import UTC, datetime

import duckdb
import pyarrow
import sqlglot
from pyarrow.compute import field
from snowflake.connector.errors import ProgrammingError
from sqlglot import exp
from strict_snowflake import refusal, single_inserts

_connect = duckdb.connect
duckdb.connect = lambda *args, **options: _connect(
    *args, **options | {"config": {"autoinstall_known_extensions": False, "threads": 1}}
)

import uvicorn  # noqa: E402
from fakesnow import arrow, transforms  # noqa: E402
from fakesnow.cursor import FakeSnowflakeCursor  # noqa: E402

server = importlib.import_module("fakesnow.server")
OURS = "WAREHOUSE.EMULATOR"
NAME = r'(?:"[^"]+"|\w+)(?:\.(?:"[^"]+"|\w+)){0,2}'
TABLES = {
    "statements": "sent_at timestamp, text varchar",
    "objects": "name varchar, token bigint, altered timestamp, is_transient boolean, ddl varchar, "
    "deleted bigint",
    "privileges": "name varchar, object_type varchar, privilege varchar, grantee varchar",
    "future_grants": '"grant_on" varchar, "grantee_name" varchar',
    "policies": "name varchar, policy_name varchar, tag_name varchar, level varchar",
}
# The emulator's own lack the views, and all the times.
LISTED = f"""
select db as table_catalog, sch as table_schema, tab as table_name, kind as table_type,
    n - coalesce(deleted, 0) as row_count, comment, 'NO' as is_dynamic, 'NO' as is_iceberg, 'NO' as is_hybrid, 'NO' as auto_clustering_on,
    if(is_transient, 'YES', 'NO') as is_transient, timezone('UTC', altered) as last_altered,
    if(regexp_matches(ddl, '(?i)^create[a-z\\s]* secure\\s'), 'YES', 'NO') as is_secure,
    if(sch like '%_THEIRS', null, ddl) as view_definition, if(sch like '%_THEIRS', 'LOADER', 'SYSADMIN') as table_owner, '' as clustering_key, 0 as bytes
from (
    select database_name db, schema_name sch, table_name tab, 'BASE TABLE' kind, estimated_size n, comment
    from duckdb_tables() union all
    select database_name, schema_name, view_name, 'VIEW', null, comment from duckdb_views() where not internal
) left join {OURS}.objects on name = concat_ws('.', db, sch, tab)
where db = 'WAREHOUSE' and tab <> 'UNSEEN'"""  # noqa: E501
VIEWS = {
    "tables": f"select * exclude (view_definition) from ({LISTED})",
    "views": f"select * from ({LISTED}) where table_type = 'VIEW'",
    "object_privileges": "select split_part(name, '.', -1) as object_name, object_type, "
    "if(object_type = 'SCHEMA', null, split_part(name, '.', 2)) as object_schema, "
    "'ROLE' as granted_to, "
    f"privilege as privilege_type, grantee from {OURS}.privileges",
}

server.shared_fs.connect("WAREHOUSE", "EMULATOR")
duck, one_at_a_time = server.shared_fs.duck_conn.cursor(), threading.RLock()
for table, columns in TABLES.items():
    duck.execute(f"create table {OURS}.{table.upper()} ({columns})")
for view, query in VIEWS.items():
    duck.execute(f"create view {OURS}.{view.upper()} as {query}")


def stored(name):
    parts = [p[1:-1] if p[0] == '"' else p.upper() for p in re.findall(r'"[^"]+"|\w+', name)]
    return ".".join(parts if parts[0] == "WAREHOUSE" else ["WAREHOUSE", *parts])


def rows(sql, *values):
    return duck.execute(sql, values).fetchall()


def columns_of(name):
    """None if there is no such table, in this letter case."""
    query = "select column_name from duckdb_columns() where (schema_name, table_name) = (?, ?)"
    return [column for (column,) in rows(query, *name.split(".", 2)[1:])] or None


def token(call):
    found = rows(f"select token from {OURS}.objects where name = ?", stored(call[1]))
    if not found:
        raise ProgrammingError(msg=f"{call[1]} does not exist or not authorized.", errno=2003)
    return str(found[0][0])


def ddl(call):
    [(text,)] = rows(f"select ddl from {OURS}.objects where name = ?", stored(call[1]))
    if "SECURE" in stored(call[1]):
        raise ProgrammingError(msg="Operation cannot be performed.", errno=2043)
    if text is None:
        is_masked = rows(f"from {OURS}.policies where name = ?", stored(call[1]))
        text = (
            f"create table t (id number{' WITH MASKING POLICY #unknown_policy' * len(is_masked)})"
        )
    return "'" + text.replace("'", "''") + "'"


def policies(call):
    """One without a name is one that the role may not see."""
    if rows(f"from {OURS}.policies where name = ? and policy_name is null", stored(call[1])):
        raise ProgrammingError(msg="Policy does not exist or not authorized.", errno=2003)
    listed = f"name = '{stored(call[1])}' and not contains(name, '_THEIRS.')"
    return f"(select * from {OURS}.policies where {listed})"


REWRITES = {
    r"(create\s+(?:or replace\s+)?)(?:temporary|transient|secure)\s": r"\1",
    r"^show objects in (?!schema)": "show objects in schema ",
    rf"\bclone ({NAME})": r"as select * from \1",
    r"\bcopy grants\b": "",
    r"system\$last_change_commit_time\('([^']+)'\)": token,
    rf"(?:{NAME}\.)?information_schema\.(tables|views|object_privileges)\b": rf"{OURS}.\1",
    r"table\([^()]+\.policy_references\(ref_entity_name => '([^']+)'[^()]+\)\)": policies,
    r"table\([^()]+\.tag_references_all_columns\('([^']+)'[^()]+\)\)": policies,
    r"table\([^()]+\.query_history\([^()]*\)\)": "(select '' query_id, '' execution_status, "
    "'' query_text)",
    r"\bget_ddl\('(?:view|table)', '([^']+)'\)": ddl,
    r"^show future grants .*": f"select * from {OURS}.future_grants",
    r"date_part\(epoch_second, ([^()]+)\)": r"date_part(epoch_second, date_trunc('second', \1))",
    r"\bcollate\(([^,()]+), ''\)": r"collate(\1, 'c')",
    r"\bcollate\(([^,()]+), 'en-ci'\)": r"collate(\1, 'nocase')",
    r"\bcurrent_role\(\)": "'SYSADMIN'",
    r"\bhash_agg\(hash\(\*\)\)": "coalesce(sum(hash(to_json(object_construct_keep_null(*)))), 0)",
}
_STRING = r"'(?:[^'\\]|\\.|'')*'"


def rewritten(sql):
    """Text is data, but for the names that some functions take."""
    kept = []

    def hidden(found):
        if not re.search(r"(?i)create |clone |copy grants|system\$|information_schema", found[0]):
            return found[0]
        kept.append(found[0])
        return f"'\0{len(kept) - 1}'"

    sql = re.sub(rf"(?s)--[^\n]*|{_STRING}", hidden, sql)
    for pattern, replacement in REWRITES.items():
        sql = re.sub(f"(?is){pattern}", replacement, sql)
    return re.sub(r"'\0(\d+)'", lambda found: kept[int(found[1])], sql)


def grant(verb, privileges, kind, name, roles):
    for privilege in re.findall(r"\w+", privileges):
        for role in re.findall(r'(?i)(?:role\s+)?("[^"]+"|\w+)', roles):
            row = (stored(name), kind.upper(), privilege.upper(), stored(role).partition(".")[2])
            rows(f"delete from {OURS}.privileges where (name, object_type, privilege, grantee) = (?, ?, ?, ?)", *row)  # noqa: E501 # fmt: skip
            if verb.lower() == "grant":
                rows(f"insert into {OURS}.privileges values (?, ?, ?, ?)", *row)


def note(sql):
    """What the service would now know of the statement's target."""
    if made := re.match(rf"(?is)create schema (?:if not exists )?({NAME})", sql):
        for (role,) in rows(f"select grantee_name from {OURS}.future_grants"):
            if not rows("from duckdb_tables() where 'WAREHOUSE.' || schema_name = ?", stored(made[1])):  # noqa: E501 # fmt: skip
                grant("grant", "usage", "schema", made[1], role)
    if dropped := re.match(rf"(?is)drop (?:table|view) (?:if exists )?({NAME})", sql):
        rows(f"delete from {OURS}.privileges where name = ?", stored(dropped[1]))
    verbs = r"create [\w\s]*?(?:table|view)(?: if not exists)?|insert(?: overwrite)? into|update"
    found = re.match(rf"(?is)({verbs}|delete from|merge into|truncate(?: table)?)\s+({NAME})", sql)
    if not found:
        return
    verb, name, now = found[1].lower(), stored(found[2]), datetime.now(UTC).replace(tzinfo=None)
    if verb.startswith("create"):
        rows(f"delete from {OURS}.objects where name = ?", name)
        about = ("transient" in verb, sql if "view" in verb else None)
        rows(f"insert into {OURS}.objects values (?, 0, null, ?, ?, 0)", name, *about)
        if "copy grants" not in sql.lower():
            rows(f"delete from {OURS}.privileges where name = ?", name)
        if clone := re.search(rf"(?i)\bclone ({NAME})", sql):
            rows(
                f"insert into {OURS}.policies select * replace (? as name) from {OURS}.policies "
                "where name = ? and (tag_name is null or level in ('TABLE', 'COLUMN'))",
                *(name, stored(clone[1])),
            )
    elif not verb.startswith(("insert into", "update")):  # DuckDB's estimate keeps deleted rows.
        size = "select estimated_size from duckdb_tables() where concat_ws('.', database_name, schema_name, table_name) = name"  # noqa: E501 # fmt: skip
        table = ".".join(f'"{part}"' for part in name.split(".", 2))
        rows(f"update {OURS}.objects set deleted = ({size}) - (select count(*) from {table}) where name = ?", name)  # noqa: E501 # fmt: skip
    rows(f"update {OURS}.objects set token = ?, altered = ? where name = ?", time.time_ns(), now, name)  # noqa: E501 # fmt: skip


def is_transient(name):
    return rows(f"from {OURS}.objects where name = ? and is_transient", stored(name))


_execute = FakeSnowflakeCursor.execute


def insert_first(cursor, sql):
    """A multi-table insert, whole or not at all. The conditions have to exclude each other."""
    statements = [insert.sql("snowflake") for insert in single_inserts(sql)]
    _execute(cursor, "begin")
    try:
        for statement in statements:
            _execute(cursor, statement)
    except Exception as error:
        _execute(cursor, "rollback")
        raise ProgrammingError(msg=str(error), errno=1) from error
    _execute(cursor, "commit")
    for statement in statements:
        note(statement)


def execute(cursor, command, *args, **options):
    sql = re.sub(r"(?s)^(\s|/\*.*?\*/|--[^\n]*)*|\s*/\*((?!/\*).)*\*/[\s;]*$", "", command)
    if block := re.match(
        r"(?s)execute immediate 'begin return \((.*)\); exception when other ", sql
    ):
        sql = re.sub(r"\\(.)", r"\1", block[1])
        sql = "select null" if re.search(r"get_ddl.*SECURE", sql, re.IGNORECASE) else sql
    with one_at_a_time:
        if "system$cancel_all_queries" in sql:  # Its sessions have no id, and nothing else runs.
            sql = "select 1"
        if "emulator." not in sql.lower():
            rows(f"insert into {OURS}.statements values (timezone('UTC', now()), ?)", sql)
            if why := refusal(sql, stored, columns_of, is_transient):
                raise ProgrammingError(msg=f"SQL compilation error: {why}", errno=1003)
        if re.match(r"(?i)insert first\b", sql):
            insert_first(cursor, sql)
            sql = "select 1"
        if re.match(r"(?i)(begin|commit|rollback)\b", sql):  # DDL would commit it anyway.
            sql = "select 1"
        if found := re.match(
            rf"(?is)(grant|revoke) (.+?) on (\w+ )?({NAME}) (?:to|from) (.+)", sql
        ):
            verb, privileges, kind, name, roles = found.groups("")
            grant(verb, privileges, kind.strip(), name, roles)
            sql = "select 1"
        if found := re.match(rf"(?is)show grants on ({NAME})", sql):
            sql = (
                'select privilege as "privilege", \'ROLE\' as "granted_to", grantee as '
                f"\"grantee_name\" from {OURS}.privileges where name = '{stored(found[1])}'"
            )
        try:
            _execute(cursor, rewritten(sql), *args, **options)
        except ProgrammingError as error:
            if error.errno == 2003:  # The adapter knows a missing table by these words.
                error.raw_msg = error.msg = f"{error.raw_msg} It does not exist or not authorized."
            raise
        except Exception as error:  # As a 500, dbt would try it again without end.
            raise ProgrammingError(msg=str(error), errno=1) from error
        if re.match(r"(?i)show objects", sql):
            cursor._arrow_table = cursor._arrow_table.filter(field("name") != "UNSEEN")
        note(sql)
    return cursor


def merge(statement):
    is_merge = isinstance(statement, exp.Merge)
    return [statement, sqlglot.parse_one("select 0 as merged")] if is_merge else [statement]


def with_nulls(times, convert=arrow.timestamp_to_sf_struct):
    times = times.combine_chunks() if isinstance(times, pyarrow.ChunkedArray) else times
    made = convert(times)
    fields = list(made.type)
    parts = [made.field(part.name).fill_null(0) for part in fields]
    return pyarrow.StructArray.from_arrays(parts, fields=fields, mask=times.is_null())


async def app(scope, receive, send):
    async def without_500(message):
        await send(message | {"status": 422} if message.get("status") == 500 else message)

    await server.app(scope, receive, without_500)


FakeSnowflakeCursor.execute = execute
FakeSnowflakeCursor._inline_variables = lambda cursor, sql: sql
transforms.merge = merge
transforms.trim_cast_varchar = lambda expression: expression  # It drops the characters to trim.
transforms.numeric_agg_implicit_cast = lambda expression: expression
arrow.timestamp_to_sf_struct = with_nulls
server.parse_one = lambda sql, parse=server.parse_one: parse(
    (re.match(r"(?is)(?:\s|/\*.*?\*/|--[^\n]*)*(insert|update|delete)?", sql)[1] and sql)
    or "select 1"
)
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
