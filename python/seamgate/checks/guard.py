"""Read what `seamgate.guard()` measured out of the error with which it stopped a build."""

import json
import re
from collections.abc import Mapping, Sequence
from hashlib import md5
from typing import Any, NamedTuple

from seamgate.relation import Relation


class GuardStop(NamedTuple):
    check_id: str
    totals: Mapping[str, Any]
    evidence: Sequence[Mapping[str, Any]]


def guard_stop(message: str | None) -> GuardStop | None:
    lines = re.findall(r"^\s*seamgate_guard: (\{.*\})$", message or "", re.MULTILINE)
    try:
        stop = json.loads(lines[-1])
        return GuardStop(stop["check"], stop["totals"], stop["evidence"])
    except (LookupError, ValueError):
        return None


def record_tables(model: Relation, checks: int) -> list[Relation]:
    """Where the guard may keep the measurements of a model with so many checks."""
    digest = md5(model.name.strip('"').lower().encode()).hexdigest()[:12]
    return [model._replace(name=f"seamgate_guard_{digest}_{n + 1}") for n in range(checks or 1)]
