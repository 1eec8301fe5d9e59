"""What stands at an address in the warehouse."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["table", "view"]


class Column(NamedTuple):
    name: str
    type: str
    """As the engine writes it in DDL."""


@dataclass(frozen=True)
class Standing:
    kind: Kind
    columns: tuple[Column, ...]
    definition: str | None = None
    """A view's query. DuckDB gives the whole `create view`."""
    is_plain: bool = True
    """False for a table that is not an ordinary one: a materialized view, a foreign table."""
    restriction: str | None = None
    """Why its readers do not all see the same, so that no copy of its rows may be shown."""
    dependents: tuple[str, ...] = ()
    """What is bound to a view's columns, on an engine that binds."""

    def broken_by(self, table: "Standing") -> tuple[str, ...]:
        """The dependents that keep this view from taking the columns of `table`."""
        return () if set(self.columns) <= set(table.columns) else self.dependents
