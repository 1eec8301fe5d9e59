"""DuckDB. One process holds the file, which is all the locking it needs; it has no grants."""

from collections.abc import Sequence
from datetime import datetime

from seamgate.engines.base import Engine
from seamgate.engines.dialect import Dialect
from seamgate.relation import Relation


class DuckDBDialect(Dialect):
    utc_now = "make_timestamp(epoch_us(current_timestamp))"

    def name_in_view(self, relation: Relation) -> str:
        # Without the database, so that the view works when the file is attached under any name.
        return f"{self.quote(relation.schema)}.{self.quote(relation.name)}"


class DuckDB(Engine):
    dialect = DuckDBDialect()

    def among(self, view: str, relations: Sequence[Relation]) -> str:
        schemas = self.dialect.literals(sorted({r.schema.lower() for r in relations}))
        return (
            f"from system.information_schema.{view} where lower(table_schema) in ({schemas}) "
            f"and lower(table_catalog) = {self.dialect.literal(relations[0].database.lower())}"
        )

    def restore(self, candidate: Relation, table: Relation, since: datetime) -> None:
        """In place if the columns are the same, which keeps its constraints and indexes."""
        if self.kinds([candidate]) and self._columns(candidate) == self._columns(table):
            name = self.dialect.name(candidate)
            self.execute(
                f"delete from {name}", f"insert into {name} from {self.dialect.name(table)}"
            )
        else:
            super().restore(candidate, table, since)

    def _columns(self, table: Relation) -> list[tuple[str, str]]:
        return [
            (name, kind)
            for name, kind, *_ in self.query(f"describe {self.dialect.name(table)}").rows
        ]
