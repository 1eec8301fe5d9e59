"""What a simulated warehouse remembers: which rows were made from which, and what tests saw.

The verdict infers all this from the journal's times. Here it is held by identity, as it happened.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from seamgate.graph import Check, Node


@dataclass(eq=False)
class Job:
    id: str
    began_at: datetime
    selected: set[str] = field(default_factory=set)
    partial: str | None = None
    has_reported: bool = False
    skipped: set[str] = field(default_factory=set)
    cancelled: set[str] = field(default_factory=set)
    """By --fail-fast, which does not say whether it had begun on them."""
    is_interleaved: bool = False
    """Another job has done something since this one began."""
    wrote_unseen: set[str] = field(default_factory=set)
    """What it wrote after that. Until it reports, the journal has those writes in wrong order."""


class Claim(NamedTuple):
    """A job selected a model, so whoever reads that model may get the job's rows."""

    job: Job
    node_id: str
    is_overtaken: bool = False
    """Another job has built the model since."""

    @property
    def is_open(self):
        is_pending = not (self.job.has_reported or self.is_overtaken)
        return is_pending or self.node_id in self.job.cancelled


@dataclass(eq=False)
class Rows:
    """A table's contents, a view's definition, or what one job's query got of a view or source."""

    node: Node
    job: Job
    how: str = "success"
    """dbt's status; or `old` from before the journal, `cancelled`, `reset`, `read`."""
    written_at: datetime = datetime.min
    inputs: tuple["Rows", ...] = ()
    kept: "Rows | None" = None
    """The earlier rows that an incremental model or a snapshot added to."""
    definition: "Rows | None" = None
    """For what a query got of a view."""
    copy_of: "Rows | None" = None
    """The release that a reset put back."""
    wiped_history: bool = False
    is_empty: bool = False
    claims: frozenset[Claim] = frozenset()
    is_blurred: bool = False
    """It was made while another job was in the middle of a step."""
    replaced_at: datetime = datetime.max

    @property
    def build(self):
        return self.definition or self

    @property
    def shape(self):
        """What stays the same from one query to the next, though a source's rows may change."""
        if self.node.is_source:
            return self.node.id
        return (self.definition, *(r.shape for r in self.inputs)) if self.definition else self

    @property
    def read_by(self):
        """The job that read a source for these rows, if they are not stored."""
        if self.definition:
            return next((read.read_by for read in self.inputs if read.read_by), None)
        return self.job if self.node.is_source else None


@dataclass(eq=False)
class Sighting:
    """One run of one test."""

    check: Check
    job: Job
    status: str
    failures: int | None
    started_at: datetime
    saw: dict
    """The shape of each node that it read."""
    claims: frozenset[Claim]
    is_blurred: bool = False
