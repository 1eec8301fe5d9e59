"""What `suggest` concludes about each join, and about each model."""

from dataclasses import dataclass, field
from enum import StrEnum

from seamgate.commands.suggest.joins import Join, Side
from seamgate.commands.suggest.measuring import JoinMeasures, KeyCounts


class JoinStatus(StrEnum):
    SUGGESTED = "suggested"
    DECLARED = "declared"
    UNIQUE = "unique_by_construction"
    NO_KEY = "not_an_equi_join"
    UNRESOLVED = "unresolved"
    UNDECLARED = "undeclared"
    """Under `--check`, which measures nothing, and so suggests nothing."""


@dataclass
class Seam:
    """A declaration to print."""

    left: Side
    right: Side
    join: str
    relationship: str
    counts: KeyCounts
    null_safe: bool
    condition: str | None = None
    matched_only: bool = False
    admitted: int = 0
    """The failures that it has today, which only warn."""
    output: str = "unchecked"
    output_cte: str | None = None
    output_reason: str | None = None
    name: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def reads_ctes(self) -> bool:
        return self.left.is_cte or self.right.is_cte or self.output_cte is not None


@dataclass
class JoinOutcome:
    """`reason` is why it has its status; `fan_out` is how it multiplies rows today, if at all."""

    join: Join
    measured: JoinMeasures
    status: JoinStatus
    reason: str | None = None
    fan_out: str | None = None
    seams: list[Seam] = field(default_factory=list)
    is_to_one: bool = False
    """Whether a check fails when it repeats a left row."""


@dataclass(frozen=True)
class Model:
    """A node that is given tests, and where its YAML belongs."""

    unique_id: str
    name: str
    materialized: str = "table"
    section: str = "models"
    version: str | int | float | None = None
    yaml_file: str | None = None
    """Where it is described already."""
    folder: str = "models"
    source: str | None = None
    """The name of the source, of which it is a table."""
    package: str | None = None
    """The installed package that has it, or that describes it. No other project may."""
    needs_guard: bool = True
    """Whether the guard has to be added before a check can read its CTEs."""

    @property
    def title(self) -> str:
        if self.source:
            return f"{self.source}.{self.name}"
        return self.name if self.version is None else f"{self.name}.v{self.version}"


@dataclass
class UniqueKey:
    """A table whose repeated row no seam would catch. With no `keys`, it has such rows today."""

    table: Model
    reader: str
    keys: tuple[str, ...] = ()
    has_nulls: bool = False
    reason: str | None = None
    name: str = ""


@dataclass
class Survey:
    """`unread` says why a model's joins could not even be counted."""

    model: Model
    outcomes: list[JoinOutcome] = field(default_factory=list)
    unread: str | None = None
