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


@dataclass
class Seam:
    """A declaration to print."""

    left: Side
    right: Side
    join: str
    relationship: str
    counts: KeyCounts
    matched_only: bool
    null_safe: bool
    output: str = "unchecked"
    output_reason: str | None = None
    name: str = ""
    notes: list[str] = field(default_factory=list)


@dataclass
class JoinOutcome:
    """`reason` is why it has its status; `fan_out` is how it multiplies rows today, if at all."""

    join: Join
    measured: JoinMeasures
    status: JoinStatus
    reason: str | None = None
    fan_out: str | None = None
    seams: list[Seam] = field(default_factory=list)


@dataclass(frozen=True)
class Model:
    """A node whose SQL is read, and where its YAML belongs."""

    unique_id: str
    name: str
    materialized: str = "table"
    section: str = "models"
    version: str | int | float | None = None
    yaml_file: str | None = None

    @property
    def title(self) -> str:
        return self.name if self.version is None else f"{self.name}.v{self.version}"


@dataclass
class Survey:
    """`unread` says why a model's joins could not even be counted."""

    model: Model
    outcomes: list[JoinOutcome] = field(default_factory=list)
    unread: str | None = None
