"""What a change does to tables and views.

Without transactions, a change that was interrupted while staging is undone, and one that was
interrupted while switching is done again. So `undo` and a switch's `apply` can be repeated.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from seamgate.engines.base import Engine, Grants, Kind
from seamgate.relation import Relation


@dataclass(frozen=True)
class Step:
    doing: str
    """For the progress line."""

    def apply(self, engine: Engine) -> None:
        raise NotImplementedError

    def undo(self, engine: Engine) -> None:
        """Only staging is ever undone."""

    def altered(self) -> list[Relation]:
        """What it changes that others may be reading."""
        return []

    def as_data(self) -> dict[str, Any]:
        return {"step": type(self).__name__} | {f.name: getattr(self, f.name) for f in fields(self)}


def step_from(data: Mapping[str, Any]) -> Step:
    kind = next(kind for kind in Step.__subclasses__() if kind.__name__ == data["step"])
    values: dict[str, Any] = {
        f.name: Relation(*data[f.name]) if f.type is Relation else data[f.name]
        for f in fields(kind)
    }
    return kind(**values)


# Staging: no reader sees it.


@dataclass(frozen=True)
class CreateSchema(Step):
    database: str
    schema: str

    def apply(self, engine: Engine) -> None:
        engine.create_schema(self.database, self.schema)


@dataclass(frozen=True)
class Store(Step):
    """Keep a query's rows."""

    table: Relation
    query: str

    def apply(self, engine: Engine) -> None:
        engine.store(self.table, self.query)

    def undo(self, engine: Engine) -> None:
        engine.drop(self.table)


@dataclass(frozen=True)
class Copy(Step):
    """Keep a whole table, with its indexes and partitioning."""

    source: Relation
    table: Relation

    def apply(self, engine: Engine) -> None:
        engine.copy(self.source, self.table)

    def undo(self, engine: Engine) -> None:
        engine.drop(self.table)


@dataclass(frozen=True)
class Move(Step):
    source: Relation
    table: Relation

    def apply(self, engine: Engine) -> None:
        engine.move(self.source, self.table)

    def undo(self, engine: Engine) -> None:
        engine.move_back(self.source, self.table)

    def altered(self) -> list[Relation]:
        return [self.source]


# Switching.


@dataclass(frozen=True)
class Adopt(Step):
    view: Relation
    kind: Kind
    table: Relation

    def apply(self, engine: Engine) -> None:
        engine.adopt(self.view, self.kind, self.table)

    def altered(self) -> list[Relation]:
        return [self.view]


@dataclass(frozen=True)
class Serve(Step):
    view: Relation
    table: Relation

    def apply(self, engine: Engine) -> None:
        engine.serve(self.view, self.table)

    def altered(self) -> list[Relation]:
        return [self.view]


@dataclass(frozen=True)
class Define(Step):
    """A view over the ledger."""

    view: Relation
    query: str

    def apply(self, engine: Engine) -> None:
        engine.replace_view(self.view, self.query)


@dataclass(frozen=True)
class Grant(Step):
    view: Relation
    grants: Grants
    previous: Grants

    def apply(self, engine: Engine) -> None:
        engine.grant(self.view, self.grants, self.previous)


@dataclass(frozen=True)
class Restore(Step):
    candidate: Relation
    table: Relation
    since: datetime

    def apply(self, engine: Engine) -> None:
        engine.restore(self.candidate, self.table, self.since)

    def altered(self) -> list[Relation]:
        return [self.candidate]
