"""Read what `seamgate.guard()` measured out of the error with which it stopped a build."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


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
