"""Plain, portable SQL on the ledger's tables. Only the modules of this package use it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeVar

from seamgate.engines.base import Engine
from seamgate.ledger.rows import NodeRow, Row
from seamgate.ledger.scope import Scope, address
from seamgate.relation import Relation

R = TypeVar("R", bound=Row)


class LedgerSql:
    def __init__(self, engine: Engine, database: str, schema: str) -> None:
        self.scope: Scope | None = None
        self.engine, self.database, self.schema = engine, database, schema
        self._read: dict[str, list[Any]] = {}

    def relation(self, name: str) -> Relation:
        return Relation(self.database, self.schema, name)

    def table(self, name: str) -> str:
        return self.engine.dialect.name(self.relation(name))

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        return self.engine.driver.query(sql).rows

    def matching(self, **columns: Iterable[object] | None) -> str:
        """A condition: each column has one of its values. None leaves a column free."""
        literals = self.engine.dialect.literals
        conditions = [
            f"{column} in ({literals(sorted(set(values), key=str))})"
            for column, values in columns.items()
            if values is not None
        ]
        return " and ".join(conditions) or "true"

    def roughly_ours(self, *, by_relation: bool = False) -> str:
        """A condition that lets through all that is in scope, and little else."""
        scope = self.scope
        if scope is None:
            return "true"
        relations = map(address, scope.nodes.values()) if by_relation and scope.nodes else None
        ours = self.matching(project=[scope.project], relation=relations)
        return f"(project is null or {ours})"

    def select(self, kind: type[R], where: str = "true", joined: str = "") -> list[R]:
        return self.in_scope(self.everyones(kind, where, joined))

    def in_scope(self, rows: Iterable[R]) -> list[R]:
        scope = self.scope
        return [r for r in rows if not (scope and isinstance(r, NodeRow)) or scope.has(r)]

    def everyones(self, kind: type[R], where: str = "true", joined: str = "") -> list[R]:
        """Oldest first. The answer is kept until `forget`."""
        columns = ", ".join(map(self.engine.dialect.quote, kind.columns()))
        sql = f"select {columns} from {self.table(kind.TABLE)} as kept {joined} where {where}"
        if sql not in self._read:
            rows = map(kind.from_stored, self.query(sql))
            self._read[sql] = sorted(rows, key=lambda row: row.change_id)
        return list(self._read[sql])

    def latest(self, kind: type[R], keys: Iterable[str], where: str = "true") -> list[R]:
        """For each value of the text columns `keys`, the rows of the last change that wrote any.

        They are everyone's.
        """
        named = {f"key_{n}": f"coalesce({key}, '')" for n, key in enumerate(keys)}
        newest = (
            f"select {', '.join(f'{key} as {name}' for name, key in named.items())}, "
            f"max(change_id) as last_id from {self.table(kind.TABLE)} where {where} "
            f"group by {', '.join(named.values())}"
        )
        same = " and ".join(f"{key} = {name}" for name, key in named.items())
        return self.everyones(
            kind, where, f"join ({newest}) as newest on change_id = last_id and {same}"
        )

    def insert(self, rows: Iterable[Row]) -> None:
        """All tables at once, and each one's rows in order."""
        self.forget()
        by_table: dict[type[Row], list[list[Any]]] = defaultdict(list)
        for row in rows:
            by_table[type(row)].append(row.stored())
        self.engine.driver.each(
            lambda k: self.engine.insert(self.relation(k.TABLE), k.columns(), by_table[k]), by_table
        )

    def forget(self) -> None:
        self._read.clear()
