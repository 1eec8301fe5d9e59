"""DuckDB. One process holds the file, which is all the locking it needs; it has no grants."""

from collections.abc import Sequence

from seamgate.engines.base import Engine
from seamgate.relation import Relation


class DuckDB(Engine):
    utc_now = "make_timestamp(epoch_us(current_timestamp))"

    def name_in_view(self, relation: Relation) -> str:
        # Without the database, so that the view works when the file is attached under any name.
        return f"{self.quote(relation.schema)}.{self.quote(relation.name)}"

    def listing(self, database: str, schemas: Sequence[str]) -> str:
        return (
            "select table_schema, table_name, table_type from system.information_schema.tables "
            f"where lower(table_catalog) = {self.literal(database.lower())} "
            f"and lower(table_schema) in ({self.literals(schemas)})"
        )
