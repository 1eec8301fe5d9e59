"""A test's own corner of a database: its dbt profile, and plain SQL beside dbt."""

import re
import uuid
from contextlib import closing
from dataclasses import dataclass, field


@dataclass
class Table:
    """`Table("id integer, name varchar", [(1, "a")])`. With one column, rows may be bare values."""

    columns: str
    rows: list = field(default_factory=list)


def columns_of(table):
    """Each name, with its type."""
    return [
        re.fullmatch(r'\s*("[^"]+"|\S+)\s+(.+?)\s*', column).groups()
        for column in re.split(r",(?![^(]*\))", table.columns)
    ]


def literal(value):
    if value is None:
        return "null"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return "'" + text.replace("'", "''") + "'"


class Warehouse:
    """dbt builds in `schema`. Every schema of the test starts with that name."""

    def __init__(self, folder, port):
        self.folder = folder
        self.port = port
        self.schema = f"t{uuid.uuid4().hex[:8]}"
        self.raw = f"{self.schema}_raw"

    def sql(self, *statements):
        """Run the statements on one connection, and return the last one's rows as tuples."""
        return self._run(statements)[1]

    def dicts(self, query):
        return self.each([query])[0]

    def each(self, queries):
        """The rows of each query as dicts, on one connection."""
        with closing(self.connect()) as connection:
            answers = [self._execute(connection, query) for query in queries]
        return [[dict(zip(names, row, strict=True)) for row in rows] for names, rows in answers]

    def _run(self, statements):
        with closing(self.connect()) as connection:
            return [self._execute(connection, statement) for statement in statements][-1]

    def _execute(self, connection, statement):
        cursor = connection.cursor()
        cursor.execute(statement)
        if cursor.description is None:
            return [], []
        return [c[0] for c in cursor.description], [tuple(row) for row in cursor.fetchall()]

    def load(self, tables):
        """Create or replace tables in the raw schema, from a map of names to `Table`s."""
        statements = [f"create schema if not exists {self.raw}"]
        for name, table in tables.items():
            statements += self.replace_table(f"{self.raw}.{name}", self.select(table))
        self.sql(*statements)

    def replace_table(self, relation, query):
        return [f"create or replace table {relation} as {query}"]

    def select(self, table):
        """A query that gives the table's rows."""
        columns = columns_of(table)
        rows = [row if isinstance(row, tuple | list) else (row,) for row in table.rows]
        values = ", ".join(
            "(" + ", ".join(f"cast({literal(value)} as varchar)" for value in row) + ")"
            for row in rows or [[None] * len(columns)]
        )
        casts = ", ".join(
            f"cast(c{i} as {self.type(kind)}) as {name}" for i, (name, kind) in enumerate(columns)
        )
        names = ", ".join(f"c{i}" for i in range(len(columns)))
        return f"select {casts} from (values {values}) as v({names}) where {bool(rows)}"

    def model_of(self, table):
        """A model's SQL that gives the table's rows."""
        return self.expression(self.select(table))

    def type(self, name):
        return name

    def expression(self, sql):
        """PostgreSQL's, as this engine writes it."""
        return sql

    def relations(self, schema):
        """The names of the tables and views in a schema."""
        return set(self.kinds(schema))

    def kinds(self, schema):
        """`BASE TABLE` or `VIEW`, by name."""
        query = "select table_name, table_type from information_schema.tables where table_schema = "
        return dict(self.sql(query + literal(schema)))

    def columns(self, schema, names=None):
        """Those of each table and view in a schema, with the driver's codes for their types."""
        found = {}
        with closing(self.connect()) as connection:
            for name in names or sorted(self.relations(schema)):
                found[name] = self._described(connection, f"select * from {schema}.{name} limit 0")
        return found

    def _described(self, connection, query):
        cursor = connection.cursor()
        cursor.execute(query)
        cursor.fetchall()
        return {column[0].lower(): str(column[1]) for column in cursor.description}

    def schemas(self, prefix=None):
        """The test's own."""
        listed = self.sql("select schema_name from information_schema.schemata")
        return {name for (name,) in listed if name.lower().startswith(prefix or self.schema)}

    def remove(self):
        pass


class DuckDB(Warehouse):
    name = "duckdb"
    database = "warehouse"

    def output(self):
        path = str(self.folder / "warehouse.duckdb")
        return {"type": "duckdb", "path": path, "schema": self.schema, "threads": 1}

    def connect(self):
        import duckdb

        return duckdb.connect(self.output()["path"])


class Postgres(Warehouse):
    name = "postgres"
    database = "warehouse"

    def output(self):
        login = {"host": "127.0.0.1", "port": self.port, "user": "dbt", "password": "hunter2-pw"}
        return {"type": "postgres", **login, "dbname": "warehouse", "schema": self.schema}

    def connect(self, user="dbt"):
        import psycopg2

        link = psycopg2.connect(host="127.0.0.1", port=self.port, user=user, dbname="warehouse")
        link.autocommit = True
        return link

    def replace_table(self, relation, query):
        return [f"drop table if exists {relation} cascade", f"create table {relation} as {query}"]

    def remove(self):
        mine = f"select nspname from pg_namespace where nspname ilike '{self.schema}%'"
        for (schema,) in self.sql(mine):
            self.sql(f'drop schema "{schema}" cascade')


class Trino(Warehouse):
    name = "trino"
    database = "iceberg"

    def output(self):
        login = {"method": "none", "host": "127.0.0.1", "port": self.port, "user": "dbt"}
        return {"type": "trino", **login, "database": "iceberg", "schema": self.schema}

    def connect(self):
        import trino

        return trino.dbapi.connect(
            host="127.0.0.1", port=self.port, user="dbt", catalog="iceberg", timezone="UTC"
        )

    def replace_table(self, relation, query):
        return [f"drop table if exists {relation}", f"create table {relation} as {query}"]

    def type(self, name):
        return re.sub(r"^timestamp(?!\()", "timestamp(6)", name)


WAREHOUSES = {warehouse.name: warehouse for warehouse in (DuckDB, Postgres, Trino)}
