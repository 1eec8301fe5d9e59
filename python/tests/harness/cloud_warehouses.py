"""Snowflake, BigQuery and Spark. A test's own SQL is PostgreSQL's, and is translated for them."""

import re
from contextlib import closing
from datetime import date
from functools import cache

import sqlglot
from sqlglot import exp

from harness import warehouses
from harness.warehouses import Warehouse, literal

ONE_INTEGER = ("snowflake", "bigquery")
"""Where `integer` and `bigint` are one type."""


class Native(str):
    """SQL that is already in the engine's dialect."""


class Translating(Warehouse):
    def native(self, statement):
        if isinstance(statement, Native) or "`" in statement:
            return statement
        tree = sqlglot.parse_one(statement, "postgres").transform(self.retyped)
        return tree.sql(self.name)

    def expression(self, sql):
        return self.native(sql)

    def retyped(self, node):
        return node

    def _execute(self, connection, statement):
        return super()._execute(connection, self.native(statement))

    def select(self, table):
        columns = warehouses.columns_of(table)
        rows = [row if isinstance(row, tuple | list) else (row,) for row in table.rows]
        selects = (
            "select "
            + ", ".join(
                f"cast({literal(value)} as {kind}) as {name}"
                for value, (name, kind) in zip(row, columns, strict=True)
            )
            for row in rows or [[None] * len(columns)]
        )
        return f"select * from ({' union all '.join(selects)}) as given where {bool(rows)}"


class Snowflake(Translating):
    name = "snowflake"
    database = "warehouse"

    def login(self):
        names = dict.fromkeys(("account", "user", "warehouse"), "x")
        where = {"host": "127.0.0.1", "port": self.port, "protocol": "http", "insecure_mode": True}
        secret = {"password": "hunter2-pw", "platform_detection_timeout_seconds": 0}
        return {**names, **where, **secret, "database": self.database}

    def output(self):
        return {"type": "snowflake", **self.login(), "schema": self.schema}

    def connect(self):
        import snowflake.connector

        return snowflake.connector.connect(**self.login())

    def retyped(self, node):
        """What PostgreSQL would find under a quoted lower-case name, Snowflake has in upper."""
        if isinstance(node, exp.Identifier) and re.fullmatch("[a-z_][a-z0-9_]*", node.name):
            return exp.Identifier(this=node.name.upper(), quoted=node.quoted)
        return node

    def _execute(self, connection, statement):
        names, rows = super()._execute(connection, statement)
        return [name.lower() if name.isupper() else name for name in names], rows

    def kinds(self, schema):
        query = f"select table_name, table_type from {self.database}.information_schema.tables"
        listed = self.sql(f"{query} where table_schema = '{schema.upper()}'")
        return {name.lower(): kind for name, kind in listed}

    def schemas(self, prefix=None):
        listed = self.sql(f"select schema_name from {self.database}.information_schema.schemata")
        return {
            name.lower() for (name,) in listed if name.lower().startswith(prefix or self.schema)
        }

    def sent(self):
        """The statements that have named one of the test's schemas."""
        query = f"select text from emulator.statements where text ilike '%{self.schema}%'"
        return [text for (text,) in self.sql(Native(f"{query} order by sent_at"))]

    def remove(self):
        self.sql("select 1", *(f"drop schema {schema} cascade" for schema in self.schemas()))


@cache
def _bigquery(port):
    from google.auth.credentials import AnonymousCredentials
    from google.cloud.bigquery import Client

    options = {"api_endpoint": f"http://127.0.0.1:{port}"}
    return Client("warehouse", AnonymousCredentials(), location="EU", client_options=options)


class BigQuery(Translating):
    name = "bigquery"
    database = "warehouse"

    def output(self):
        login = {"method": "oauth-secrets", "token": "hunter2-pw", "project": self.database}
        where = {"location": "EU", "api_endpoint": f"http://127.0.0.1:{self.port}"}
        return {"type": "bigquery", **login, **where, "schema": self.schema, "job_retries": 0}

    @property
    def client(self):
        return _bigquery(self.port)

    def connect(self):
        return _Unclosed()

    def retyped(self, node):
        if isinstance(node, exp.DataType) and node.is_type("decimal", "text", "varchar", "char"):
            return exp.DataType.build("decimal" if node.is_type("decimal") else "text")
        return node

    def _execute(self, connection, statement):
        found = self.client.query(self.native(statement), job_retry=None).result()
        return [field.name for field in found.schema or ()], [tuple(row) for row in found]

    def kinds(self, schema):
        listed = self.client.list_tables(schema) if schema in self.schemas() else ()
        return {t.table_id: "VIEW" if t.table_type == "VIEW" else "BASE TABLE" for t in listed}

    def _described(self, connection, query):
        return {field.name: field.field_type for field in self.client.query(query).result().schema}

    def schemas(self, prefix=None):
        names = (dataset.dataset_id for dataset in self.client.list_datasets())
        return {name for name in names if name.startswith(prefix or self.schema)}

    def emulator(self, what):
        rows = self.sql(Native(f"emulator {what} {self.schema}"))
        return [tuple(bytes.fromhex(value).decode() for value in row) for row in rows]

    def sent(self):
        return [text for (text,) in self.emulator("statements")]

    def remove(self):
        for schema in self.schemas():
            self.client.delete_dataset(schema, delete_contents=True)


class _Unclosed:
    def close(self):
        pass


class Spark(Translating):
    name = "spark"
    database = None
    select = Warehouse.select  # A union would write a file for each row.

    def output(self):
        where = {"method": "thrift", "host": "127.0.0.1", "port": self.port, "user": "dbt"}
        return {"type": "spark", **where, "schema": self.schema, "poll_interval": 0}

    def connect(self):
        from pyhive import hive

        return hive.connect("127.0.0.1", self.port, username="dbt")

    def retyped(self, node):
        if isinstance(node, exp.DataType) and node.is_type("timestamp"):
            return exp.DataType.build("timestampntz")
        return node

    def _execute(self, connection, statement):
        if deleting := re.fullmatch(r"delete from (\S+) where (.*)", statement):  # It has none.
            table, where = deleting.groups()
            self.sql(
                f"create table {table}_rest as select * from {table} where ({where}) is not true",
                f"truncate table {table}",
                f"insert into {table} select * from {table}_rest",
                f"drop table {table}_rest",
            )
            return [], []
        with closing(connection.cursor()) as cursor:
            cursor.execute(self.native(statement))
            if not re.match(r"(\s|--.*\n)*\(?(select|with|show)", statement):
                return [], []
            is_date = [column[1] == "DATE_TYPE" for column in cursor.description]
            rows = [
                tuple(
                    date.fromisoformat(v) if d and v else v for v, d in zip(r, is_date, strict=True)
                )
                for r in cursor.fetchall()
            ]
            return [column[0] for column in cursor.description], rows

    def replace_table(self, relation, query):
        return [f"drop table if exists {relation}", f"create table {relation} as {query}"]

    def relations(self, schema):
        listed = self.sql(Native(f"show tables in {schema}")) if schema in self.schemas() else ()
        return {row[1] for row in listed}

    def kinds(self, schema):
        names = self.relations(schema)
        views = {row[1] for row in self.sql(Native(f"show views in {schema}"))} if names else ()
        return {name: "VIEW" if name in views else "BASE TABLE" for name in names}

    def schemas(self, prefix=None):
        return {
            name for (name,) in self.sql(Native(f"show schemas like '{prefix or self.schema}*'"))
        }


WAREHOUSES = warehouses.WAREHOUSES | {kind.name: kind for kind in (Snowflake, BigQuery, Spark)}
