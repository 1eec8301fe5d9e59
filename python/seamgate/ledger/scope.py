"""Which of a ledger's rows are a command's business.

One ledger may serve several projects, and one project under several sets of vars: its tenants.
They can share a unique id, so a row is a node's only at that node's relation and published name.
A row of format 1 names neither project nor relation, and goes by its unique id.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from seamgate.graph import Manifest, Node
from seamgate.ledger.rows import NodeRow, ObjectRow, OverrideRow, ReleaseRow, Row, VerdictRow
from seamgate.project.settings import as_json

N = TypeVar("N", bound=Row)
R = TypeVar("R", ReleaseRow, VerdictRow)
Name = tuple[str, str]
"""A published name: its schema and its view, in lower case."""


def name_of(schema: str | None, view: str) -> Name:
    return (schema or "").lower(), view.lower()


def address(node: Node) -> str:
    """As the column `relation` has it. Not with its database, which a DuckDB file is named by."""
    return str(node.relation).lower()


def digest(variables: Mapping[str, Any]) -> str | None:
    text = json.dumps(as_json(variables), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16] if variables else None


def _package(unique_id: str) -> str:
    return unique_id.partition(".")[2].partition(".")[0]


@dataclass(frozen=True)
class Scope:
    project: str
    packages: frozenset[str]
    """The project's own, and those that it installs."""
    manifest: Manifest | None = None
    """One tenant's. None for every tenant."""
    vars_digest: str | None = None

    @classmethod
    def of(cls, manifest: Manifest, variables: Mapping[str, Any]) -> Self:
        packages = frozenset({manifest.project, *map(_package, manifest.nodes)})
        return cls(manifest.project, packages, manifest, digest(variables))

    @property
    def nodes(self) -> Mapping[str, Node]:
        return self.manifest.nodes if self.manifest else {}

    def has(self, row: NodeRow) -> bool:
        if row.unique_id is None:
            return True
        if self.manifest is None:
            return self.is_projects(row)
        node = self.nodes.get(row.unique_id)
        if node is None:
            return False
        if isinstance(row, ReleaseRow) and node.is_published:
            published_as = name_of(node.policy.schema, node.relation.name)
            return name_of(row.view_schema, row.view_name) == published_as
        schemas = (getattr(row, "view_schema", None), node.policy.schema)
        return (
            self.is_projects(row)
            and row.relation in (None, address(node))
            and (not all(schemas) or len({str(schema).lower() for schema in schemas}) == 1)
        )

    def objects(self, rows: Iterable[ObjectRow], has_tenants: bool) -> list[ObjectRow]:
        """A release table is that of the model which now has its name. A view is everyone's.

        Without tenants, what a model left at another address is from before it moved.
        """
        heirs = {
            name_of(node.policy.schema, address(node).rpartition(".")[2]): node.id
            for node in self.nodes.values()
            if node.is_published
        }
        found = []
        for row in rows:
            name = name_of(row.view_schema, (row.relation or "").rpartition(".")[2])
            if row.kind == "release" and name in heirs:
                found.append(replace(row, unique_id=heirs[name]))
            elif row.kind == "view" or self.has(row) or (not has_tenants and self._is_here(row)):
                found.append(row)
        return found

    def inherited(self, rows: Iterable[R]) -> list[R]:
        """Each as a row of the node that has its relation now, as that relation's builds are.
        One of format 1 goes by its published name, or by its model's."""
        nodes = self.nodes.values()
        heirs: dict[object, str] = {address(n): n.id for n in nodes if not n.is_source}
        heirs |= {name_of(n.policy.schema, n.relation.name): n.id for n in nodes if n.is_published}
        found = []
        for row in rows:
            place = row.relation or name_of(row.view_schema, row.view_name or row.model)
            if self.has(row):
                found.append(row)
            elif place in heirs:
                found.append(replace(row, unique_id=heirs[place]))
        return found

    def is_projects(self, row: NodeRow) -> bool:
        if row.project is None:
            return _package(str(row.unique_id)) in self.packages
        return row.project == self.project

    def has_lost(self, row: NodeRow) -> bool:
        """Whether the row's node has left the project. Other vars may name or enable it."""
        is_ours = self._has_same_vars(row)
        known = (self.manifest.nodes, self.manifest.disabled) if self.manifest else ()
        return is_ours and bool(known) and all(row.unique_id not in ids for ids in known)

    def is_beside(self, row: NodeRow) -> bool:
        """Whether the row is this tenant's, though its node may be gone. The tenants of an
        environment variable have the same vars, so it has to be in one of this one's schemas."""
        schema = (row.relation or "").partition(".")[0]
        return self._has_same_vars(row) and any(
            address(node).startswith(f"{schema}.")
            for node in self.nodes.values()
            if not node.is_source
        )

    def had(self, row: NodeRow) -> bool:
        """Whether the row's node is here under the same vars, at whatever address."""
        return row.unique_id in self.nodes and self._has_same_vars(row)

    def _has_same_vars(self, row: NodeRow) -> bool:
        return self.is_projects(row) and row.vars_digest == self.vars_digest

    def _is_here(self, row: NodeRow) -> bool:
        return row.unique_id in self.nodes and self.is_projects(row)

    def signed(self, row: N) -> N:
        """A new row, saying whose it is."""
        if not isinstance(row, NodeRow) or row.project:
            return row
        whose: dict[str, Any] = {"project": self.project}
        if node := self.nodes.get(row.unique_id or ""):
            whose |= {"relation": address(node), "vars_digest": self.vars_digest}
            if isinstance(row, ObjectRow | OverrideRow):
                whose["view_schema"] = node.policy.schema
        return replace(row, **whose)
