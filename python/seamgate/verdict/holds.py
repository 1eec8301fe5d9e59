"""A hold: one reason why a build may not be published."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import Flag, StrEnum, auto
from typing import Any, NamedTuple

from seamgate.graph import Check
from seamgate.verdict.builds import DAWN
from seamgate.verdict.facts import Result
from seamgate.verdict.timeline import Version


class Reason(StrEnum):
    CHECK_FAILED = auto()
    BUILD_FAILED = auto()
    NOT_TESTED = auto()
    CHANGED_SINCE_TESTED = auto()
    UPSTREAM_HELD = auto()
    GROUP_HELD = auto()
    SOURCE_STALE = auto()
    PARTIAL_BUILD = auto()
    EMPTY_OUTPUT = auto()
    RULES_CHANGED = auto()
    CHECK_REMOVED = auto()
    CARRIES_HELD_ROWS = auto()
    BREAKING_CHANGE = auto()
    ROLLED_BACK = auto()
    """Only ever a cause upstream: the model itself is `unchanged`."""


class Cause(Flag):
    """What lies at the root of a hold. It is passed down with `upstream_held`."""

    NONE = 0
    FAILURE = auto()
    """dbt reported it, and so may have skipped what follows."""
    BAD_ROWS = auto()
    """The rows are known to be wrong."""
    UNPROVEN = auto()
    """No passing test has seen the rows."""
    PARTIAL = auto()


class Retest(NamedTuple):
    """A test that would settle a doubt, if it ran now."""

    check: Check
    why: str
    is_whole: bool = False
    """As `Check.whole`."""
    arguments: Mapping[str, Any] = {}
    """Those to change, so that its window takes in the rows of earlier builds."""


@dataclass(frozen=True, slots=True)
class Hold:
    reason: Reason
    message: str
    subject: str = ""
    """What it is about: a check's identity, or another node's id."""
    cause: Cause = Cause.NONE
    check_id: str | None = None
    result: Result | None = None
    upstream: Version | None = None
    """Where to look next for the root cause."""
    found_at: datetime = DAWN
    """When it became known. Only what came after its release counts against a published build."""
    is_final: bool = False
    """No override accepts it."""
    override_id: int | None = None
    retest: Retest | None = None

    @property
    def is_open(self) -> bool:
        return self.override_id is None

    @property
    def failures(self) -> int | None:
        return self.result.failures if self.result else None
