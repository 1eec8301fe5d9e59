"""One class for each table that the command writes. format.py makes the tables from them.

Stored columns are public and kept for good: a change here is a new format.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

PASSED, RETIRED = "passed", "retired"
_NOT_YET = datetime.min


def _added(*, is_shown: bool = True) -> Any:
    """A column that format 1 lacks, and that is None in its rows."""
    return field(default=None, repr=is_shown, metadata={"added": True})


@dataclass(frozen=True, kw_only=True)
class Row:
    TABLE: ClassVar[str]
    JSON: ClassVar[tuple[str, ...]] = ()
    """The columns that are stored as JSON text."""

    change_id: int = 0
    recorded_at: datetime = _NOT_YET
    """Both are filled in when the change is made."""

    @classmethod
    @cache
    def columns(cls) -> list[str]:
        return [f.name for f in sorted(fields(cls), key=lambda f: "added" in f.metadata)]

    @classmethod
    def from_stored(cls, values: Sequence[Any]) -> Self:
        """In the order of `columns`. An intent of format 1 stops short of the added ones."""
        stored = dict(zip(cls.columns(), values, strict=False))
        decoded = {name: json.loads(stored.get(name) or "null") for name in cls.JSON}
        return cls(**{**stored, **decoded})

    def stored(self) -> list[Any]:
        values = ((name, getattr(self, name)) for name in self.columns())
        return [
            json.dumps(value, default=str) if name in self.JSON and value is not None else value
            for name, value in values
        ]


@dataclass(frozen=True, kw_only=True)
class NodeRow(Row):
    """A row about a model or a source. Projects and tenants can share a unique id."""

    if TYPE_CHECKING:  # Each table has it in a place of its own.
        unique_id: str | None
    project: str | None = _added()
    relation: str | None = _added()
    """Where dbt builds or reads the node."""
    vars_digest: str | None = _added(is_shown=False)
    """Of dbt's `--vars`, which may hold secrets. None if there were none."""


@dataclass(frozen=True, kw_only=True)
class ChangeRow(Row):
    """One command's change to the ledger. It is written last, so it marks the change as whole."""

    TABLE = "changes"
    JSON = ("horizon",)
    kind: str
    """promote, rollback, override, reset or purge."""
    release: int | None = None
    invocation_id: str | None = None
    author: str | None = None
    reason: str | None = None
    horizon: Mapping[str, Any] | None = field(default=None, repr=False)
    project: str | None = _added()


@dataclass(frozen=True, kw_only=True)
class IntentRow(Row):
    """Part of a change's plan, on an engine without transactions."""

    TABLE = "intents"
    phase: str
    part: int
    parts: int
    plan: str


@dataclass(frozen=True, kw_only=True)
class ReleaseRow(NodeRow):
    """From this release on, a model's view serves this table."""

    TABLE = "releases"
    JSON = ("grants", "column_types")
    release: int
    kind: str
    """publish, rollback or adopt."""
    origin: int
    """The release that made the table; 0 for an adopted one."""
    unique_id: str
    model: str
    view_schema: str
    view_name: str
    table_name: str
    invocation_id: str | None
    built_at: datetime
    has_rows: bool
    grants: Mapping[str, list[str]]
    stamp: str | None = _added()
    """The candidate's, when it was frozen."""
    row_count: int | None = _added(is_shown=False)
    column_types: Mapping[str, str] | None = _added(is_shown=False)
    """The candidate's, each with its type."""

    def lacking(self, columns: Iterable[str]) -> list[str]:
        """Those that its table does not have. Format 1 recorded none, so none is known to lack."""
        return [name for name in columns if self.column_types and name not in self.column_types]


@dataclass(frozen=True, kw_only=True)
class VerdictRow(NodeRow):
    """A node's state, whenever it is held, published, or different from before."""

    TABLE = "verdicts"
    JSON = ("open_checks", "warnings")
    unique_id: str
    model: str
    invocation_id: str
    outcome: str
    """published, held or unchanged; `passed` if it is only upstream; `retired`."""
    view_schema: str | None = None
    """None for a node that is not published."""
    group_name: str | None = None
    owner: str | None = None
    grain: str | None = None
    max_age_seconds: int | None = None
    open_checks: Mapping[str, int]
    warnings: list[str]
    view_name: str | None = _added()


@dataclass(frozen=True, kw_only=True)
class HoldRow(NodeRow):
    """Each promotion records every hold that it finds, so its rows form whole chains."""

    TABLE = "holds"
    unique_id: str
    model: str
    invocation_id: str
    build_status: str
    is_latest: bool
    """False for an earlier build, which something else was built from."""
    reason: str
    message: str
    subject: str
    check_id: str | None
    result_invocation_id: str | None
    failures: int | None
    upstream_id: str | None
    upstream_invocation_id: str | None
    evidence: str | None
    is_final: bool
    override_id: int | None

    @property
    def result_key(self) -> tuple[str, str]:
        return self.check_id or "", self.result_invocation_id or ""


@dataclass(frozen=True, kw_only=True)
class MeasurementRow(NodeRow):
    """A result of one of seamgate's checks, or of another that did not pass."""

    TABLE = "measurements"
    JSON = ("declaration", "totals", "evidence")
    measured_at: datetime
    invocation_id: str
    check_id: str
    check_identity: str
    check_type: str
    unique_id: str
    model: str
    status: str
    failures: int | None
    declaration: Mapping[str, Any]
    """name (if the user gave one), arguments and config."""
    totals: Mapping[str, Any]
    evidence: list[dict[str, Any]]
    """A sample."""


@dataclass(frozen=True, kw_only=True)
class TotalRow(Row):
    """A measurement's totals again, one to a row, for SQL."""

    TABLE = "totals"
    invocation_id: str
    check_id: str
    measure: str
    amount: float | None
    amount_text: str | None


@dataclass(frozen=True, kw_only=True)
class ReleaseCheckRow(Row):
    """A measurement that stands behind a release table."""

    TABLE = "release_checks"
    table_name: str
    check_id: str
    invocation_id: str


@dataclass(frozen=True, kw_only=True)
class DeclarationRow(NodeRow):
    """A check or a contract, when it is first seen and whenever it changes."""

    TABLE = "declarations"
    JSON = ("declaration",)
    kind: str
    """check, contract or grants."""
    unique_id: str
    model: str
    subject: str
    """A check's identity, or a contract's version."""
    fingerprint: str | None
    """None once a check is gone."""
    declaration: Any
    summary: str | None
    """The change in words; None when it is first seen."""


@dataclass(frozen=True, kw_only=True)
class OverrideRow(NodeRow):
    TABLE = "overrides"
    JSON = ("accepted",)
    unique_id: str
    model: str
    invocation_id: str
    author: str
    reason: str
    expires_at: datetime | None
    accepted: list[dict[str, Any]]
    """Empty in a row that ends the node's overrides."""
    view_schema: str | None = _added()

    @property
    def subject(self) -> tuple[str | None, ...]:
        """Its node, as one tenant has it."""
        return self.unique_id, self.relation, self.view_schema

    @property
    def lasts_until(self) -> datetime:
        return self.expires_at or self.recorded_at


@dataclass(frozen=True, kw_only=True)
class ObjectRow(NodeRow):
    """A table or view that seamgate created or dropped."""

    TABLE = "objects"
    event: str = "created"
    """Or dropped; or purged, in a row that only names a node."""
    kind: str
    """One of those in docs/ledger.md. `failures` is a table that dbt had stored."""
    object_schema: str
    object_name: str
    unique_id: str | None = None
    invocation_id: str | None = None
    check_id: str | None = None
    row_count: int | None = None
    is_cut: bool | None = None
    view_schema: str | None = _added()

    @property
    def address(self) -> str:
        """As one would type it in a query."""
        parts = (self.object_schema, self.object_name)
        return ".".join(p if re.fullmatch(r"[a-z_][a-z0-9_]*", p) else f'"{p}"' for p in parts)


_KINDS: list[type[Row]] = [*Row.__subclasses__(), *NodeRow.__subclasses__()]
TABLES = {kind.TABLE: kind for kind in _KINDS if kind is not NodeRow}
