"""PostgreSQL."""

from seamgate.connection import Connection
from seamgate.engines.base import Engine
from seamgate.relation import Relation


class Postgres(Engine):
    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        connection.handle.commit()  # Keeps the profile's `set role`.
        connection.handle.autocommit = True
        self.execute("set standard_conforming_strings = on")

    def key(self, relation: Relation) -> Relation:
        return relation

    def create_schema(self, database: str, schema: str) -> None:
        # `if not exists` alone would still ask for the right to create schemas.
        if not self.query(
            f"select 1 from pg_namespace where nspname = {self.literal(schema)}"
        ).rows:
            self.execute(f"create schema {self.quote(schema)}")
