"""PostgreSQL's names."""

import re

from seamgate.engines.dialect import Dialect
from seamgate.relation import Relation


def as_stored(name: str) -> str:
    return name.encode()[:63].decode(errors="ignore")


_AS_TEXT = re.compile(r"(?i)\bcitext\b|^interval| collate |^(date|ts|time).*(\]|range)$")
"""The types with a loose equality; and times within another, which the driver may not hold."""


class PostgresDialect(Dialect):
    sqlglot = "postgres"

    def key(self, relation: Relation) -> Relation:
        return Relation(*map(as_stored, relation))

    def role(self, grantee: str) -> str:
        # dbt pastes a grantee into its SQL as written.
        name = re.sub(r"(?i)^group\s+", "", grantee.strip())
        return name[1:-1].replace('""', '"') if name.startswith('"') else name.lower()

    def exactly(self, value: str, kind: str) -> str:
        return f'cast({value} as text) collate "default"' if _AS_TEXT.search(kind) else value

    def oid(self, relation: Relation) -> str:
        """SQL for the relation's id: NULL if it is not there."""
        return f"to_regclass({self.literal(self.name(relation))})"

    def block(self, code: str) -> str:
        """A statement that runs PL/pgSQL."""
        return f"do {self.literal(code)}"


DIALECT = PostgresDialect()
