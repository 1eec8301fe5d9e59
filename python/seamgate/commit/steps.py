"""What a change does to tables and views.

By intent, a change that was interrupted while staging is undone, and one that was interrupted
while switching is done again. So `undo` and a switch's `apply` can be repeated.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, ClassVar

from seamgate.engines.base import Engine, Grants
from seamgate.engines.standing import Inspection, Kind
from seamgate.relation import Relation


@dataclass(frozen=True)
class Step:
    WAVE: ClassVar[int] = 1
    """The steps of one wave do not depend on each other, and follow those of the lower ones."""

    doing: str
    """For the progress line."""

    def apply(self, engine: Engine, inspection: Inspection) -> None:
        raise NotImplementedError

    def undo(self, engine: Engine) -> None:
        """Only staging is ever undone."""

    def altered(self) -> list[Relation]:
        """What it changes that others may be reading."""
        return []

    def relations(self) -> list[Relation]:
        return [value for value in vars(self).values() if isinstance(value, Relation)]

    def as_data(self) -> dict[str, Any]:
        return {"step": type(self).__name__} | vars(self)


def step_from(data: Mapping[str, Any]) -> Step:
    kind = next(kind for kind in Step.__subclasses__() if kind.__name__ == data["step"])
    values: dict[str, Any] = {
        f.name: Relation(*data[f.name]) if "Relation" in str(f.type) else data[f.name]
        for f in fields(kind)
        if f.name in data
    }
    return kind(**values)


# Staging: no reader sees it.


@dataclass(frozen=True)
class CreateSchema(Step):
    WAVE = 0
    database: str
    schema: str

    def apply(self, engine: Engine, inspection: Inspection) -> None:
        engine.create_schema(self.database, self.schema)


@dataclass(frozen=True)
class Store(Step):
    """Keep a query's rows."""

    table: Relation
    query: str
    subject: str = ""
    """What the planner knows them by, should it have to plan again without them."""

    def apply(self, engine: Engine, inspection: Inspection) -> None:
        engine.store(self.table, self.query)

    def undo(self, engine: Engine) -> None:
        engine.drop(self.table)


@dataclass(frozen=True)
class Copy(Step):
    """Keep all of a table or a view."""

    source: Relation
    table: Relation

    def apply(self, engine: Engine, inspection: Inspection) -> None:
        engine.copy(self.source, self.table, inspection)

    def undo(self, engine: Engine) -> None:
        engine.drop(self.table)


@dataclass(frozen=True)
class Move(Step):
    """Only in an intent of format 1, which renamed a candidate and left a view in its place."""

    source: Relation
    table: Relation

    def undo(self, engine: Engine) -> None:
        backup = self.source._replace(name=f"{self.source.name}__dbt_backup")
        found = engine.inspect([self.source, self.table, backup])
        if backup in found and found[backup].kind == "view":
            engine.drop(backup, "view")
        if self.table not in found:
            return
        if self.source in found:
            if not engine.is_view_over(self.source, found[self.source], self.table):
                engine.drop(self.table)  # dbt has built it again, and would have dropped this.
                return
            engine.drop(self.source, "view")
        engine.rename(self.table, self.source)


# Switching.


@dataclass(frozen=True)
class Adopt(Step):
    WAVE = 0
    view: Relation
    kind: Kind
    table: Relation

    def apply(self, engine: Engine, inspection: Inspection) -> None:
        engine.adopt(self.view, self.table, inspection)

    def altered(self) -> list[Relation]:
        return [self.view]


@dataclass(frozen=True)
class Serve(Step):
    view: Relation
    table: Relation

    def apply(self, engine: Engine, inspection: Inspection) -> None:
        engine.serve(self.view, self.table, inspection)

    def altered(self) -> list[Relation]:
        return [self.view]


@dataclass(frozen=True)
class Define(Step):
    """A view over the ledger."""

    view: Relation
    query: str

    def apply(self, engine: Engine, inspection: Inspection) -> None:
        engine.replace_view(self.view, self.query)


@dataclass(frozen=True)
class Restore(Step):
    candidate: Relation
    table: Relation
    since: datetime
    kept: Relation | None = None
    """Where its rows were set aside. An intent of format 1 does not say."""

    def apply(self, engine: Engine, inspection: Inspection) -> None:
        engine.restore(self.candidate, self.table, self.kept or self.table, self.since, inspection)

    def altered(self) -> list[Relation]:
        return [self.candidate]


# Access. The warehouse may refuse these for good, so they never keep a change from its end.

ACCESS = 2


@dataclass(frozen=True)
class Grant(Step):
    WAVE = ACCESS
    view: Relation
    grants: Grants
    previous: Grants
    is_exact: bool = False

    def apply(self, engine: Engine, inspection: Inspection) -> None:
        engine.grant(self.view, self.grants, self.previous, self.is_exact, inspection)


@dataclass(frozen=True)
class Admit(Step):
    WAVE = ACCESS
    database: str
    schema: str
    grantees: Sequence[str]

    def apply(self, engine: Engine, inspection: Inspection) -> None:
        engine.admit(self.database, self.schema, self.grantees)
