"""DuckDB. One process holds the file, which is all the locking it needs."""

import re
from collections.abc import Sequence
from typing import Any

from seamgate.engines.base import Capabilities, Engine
from seamgate.engines.dialect import Dialect
from seamgate.engines.driver import WaitingDriver
from seamgate.engines.lock import Lock, Patience
from seamgate.engines.standing import Inspection, Standing
from seamgate.errors import ConfigError
from seamgate.relation import Relation

OLDEST = (1, 2)
_SHARED = {"md": "MotherDuck", "motherduck": "MotherDuck", "ducklake": "DuckLake"}
_NAME = r'(?:"[^"]*"|[^\s"(])+'
_INDEX = re.compile(rf"CREATE (UNIQUE )?INDEX {_NAME} ON {_NAME}(.*)", re.DOTALL)
_NESTED = re.compile(r"(?i)^(struct|map|union)\(|\]$")


class DuckDBDialect(Dialect):
    sqlglot = "duckdb"
    utc_now = "make_timestamp(epoch_us(current_timestamp))"
    epoch_seconds = "epoch({})"
    digest = "count(*), sum(hash(encode(whole_row::varchar)))"

    def exactly(self, value: str, kind: str) -> str:
        if _NESTED.search(kind) and re.search("(?i)varchar|interval|date|time", kind):
            value = f"to_json({value})"
        elif kind.lower().partition(" ")[0] not in ("varchar", "interval"):
            return value
        return f'cast({value} as varchar) collate "binary"'

    def name_in_view(self, relation: Relation) -> str:
        # Without the database, so that the view works when the file is attached under any name.
        return f"{self.quote(relation.schema)}.{self.quote(relation.name)}"


class DuckDBDriver(WaitingDriver):
    def _stop(self, handle: Any) -> None:
        handle.cursor().interrupt()


class FileLock(Lock):
    """The connection has it already."""

    def acquire(self, patience: Patience) -> None:
        pass

    def release(self, *, is_interrupted: bool) -> None:
        pass


class DuckDB(Engine):
    dialect = DuckDBDialect()
    driver_class = DuckDBDriver
    capabilities = Capabilities(has_transactions=True, has_grants=False)
    described = (
        *Engine.described,
        ("tables", "'comment', 0, null, table_comment"),
        ("columns", "'comment', 0, column_name, column_comment"),
    )

    def lock(self, database: str, schema: str) -> Lock:
        kind = (self.connection.path or "").lower().partition(":")[0]
        if kind not in _SHARED:
            [(kind, version)] = self.driver.query(
                "select coalesce(max(type), 'duckdb'), version() from duckdb_databases() "
                f"where lower(database_name) = {self.dialect.literal(database.lower())}"
            ).rows
            if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST:
                raise ConfigError(
                    f"seamgate needs DuckDB {'.'.join(map(str, OLDEST))} or later, and this is "
                    f"{version}. Nothing was changed. Upgrade it: pip install --upgrade duckdb"
                )
        if kind != "duckdb":
            raise ConfigError(
                f"Target {self.connection.target} is in {_SHARED.get(kind, kind)}, where nothing "
                "would keep two seamgate commands apart. On DuckDB, seamgate publishes only from "
                "a database file. Nothing was changed."
            )
        return FileLock()

    def enter_zone(self, zone: str) -> None:
        """One that this machine does not know costs a test that runs again."""
        self.driver.try_all([f"set global TimeZone = {self.dialect.literal(zone)}"])

    def among(self, view: str, relations: Sequence[Relation]) -> str:
        schemas = self.dialect.literals(sorted({r.schema.lower() for r in relations}))
        return (
            f"from system.information_schema.{view} where lower(table_schema) in ({schemas}) "
            f"and lower(table_catalog) = {self.dialect.literal(relations[0].database.lower())}"
        )

    def names_in(self, database: str, schema: str) -> list[str]:
        among = self.among("tables", [Relation(database, schema, "")])
        return [name for (name,) in self.driver.query(f"select table_name {among}").rows]

    def copy(self, source: Relation, table: Relation, inspection: Inspection) -> None:
        """A primary key or a unique constraint becomes a unique index."""
        super().copy(source, table, inspection)
        self._index_alike(source, table)

    def _index_alike(self, source: Relation, table: Relation) -> None:
        indexes = self.driver.query(f"select sql from duckdb_indexes() {self._of(source)}").rows
        kept = [found.groups("") for (sql,) in indexes if (found := _INDEX.match(sql))]
        kept += [
            ("unique ", f"({', '.join(map(self.dialect.quote, columns))})")
            for kind, columns, _ in self._constraints(source)
            if kind in ("PRIMARY KEY", "UNIQUE")
        ]
        self.driver.execute(
            *(
                f"create {unique}index {self.dialect.quote(f'{table.name}_{number}')} "
                f"on {self.dialect.name(table)}{rest}"
                for number, (unique, rest) in enumerate(kept, 1)
            )
        )

    def _constraints(self, table: Relation) -> list[tuple[str, list[str], str]]:
        listed = "select constraint_type, constraint_column_names, constraint_text"
        return self.driver.query(f"{listed} from duckdb_constraints() {self._of(table)}").rows

    def _of(self, table: Relation) -> str:
        names = "(lower(database_name), lower(schema_name), lower(table_name))"
        return f"where {names} = ({self.dialect.literals(table.folded())})"

    def _overwrite(self, candidate: Relation, table: Relation, inspection: Inspection) -> None:
        found, name = inspection.get(candidate), self.dialect.name(candidate)
        with self.transaction():
            if not found or found.columns != inspection[table].columns:
                self._reshape(candidate, table, inspection[table])
            # A foreign key forbids deleting a row that is about to be put back.
            has_key = self.driver.scalar(
                "select count(*) > 0 from duckdb_constraints() "
                + self._of(candidate).replace("table_name", "referenced_table", 1)
            )
            text, release = "encode(whole_row::varchar)", self.dialect.name(table)
            lacks = f" as whole_row where {text} not in (select {text} from {{}} as whole_row)"
            self.driver.execute(
                f"delete from {name}{lacks.format(release) * has_key}",
                f"insert into {name} from {release}{lacks.format(name) * has_key}",
            )

    def _settings(self, table: Relation) -> dict[tuple[str, str], str]:
        """Each column's collation and default, by its name and type."""
        listed = self.driver.query(
            f"select column_name, data_type, column_default, sql from duckdb_columns() "
            f"join (select table_oid, sql from duckdb_tables()) using (table_oid) {self._of(table)}"
        )
        found = {}
        for name, kind, default, sql in listed.rows:
            spelled = "|".join(map(re.escape, (name, self.dialect.quote(name))))
            collated = re.search(rf"[(,] ?(?:{spelled}) VARCHAR[^,]*?( COLLATE [\w.]+)", sql)
            found[name, kind] = (collated[1] if collated else "") + (
                f" default {default}" if default else ""
            )
        return found

    def _reshape(self, candidate: Relation, table: Relation, wanted: Standing) -> None:
        """Empty, with a release's columns, and its own constraints and settings on those."""
        names = {column.name for column in wanted.columns}
        kept = [found for found in self._constraints(candidate) if names.issuperset(found[1])]
        required = {columns[0] for kind, columns, _ in kept if kind == "NOT NULL"}
        own = self._settings(candidate)
        parts = [
            f"{self.dialect.quote(name)} {kind}{own.get((name, kind), '')}"
            + " not null" * (name in required)
            for name, kind in wanted.columns
        ]
        parts += [text for kind, _, text in kept if kind != "NOT NULL"]
        self.drop(candidate)
        self.driver.execute(
            f"create table {self.dialect.name(candidate)} ({', '.join(parts)})",
            *self.dialect.commenting("table", candidate, wanted.comments),
        )
        self._index_alike(table, candidate)
