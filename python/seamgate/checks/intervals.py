"""The intervals of source_count and volume_band."""

import math
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from seamgate.checks.finding import Cell
from seamgate.durations import parse_duration

_HOURS = {"hour": (1, 0), "day": (24, 1), "week": (168, 1), "month": (730.5, 72)}
"""Each unit's mean length, and by how much a stretch of them may be longer than that makes it."""


def unit_of(arguments: Mapping[str, Any]) -> str:
    return str(arguments.get("interval") or "day").strip().lower()


def time_column(arguments: Mapping[str, Any]) -> str | None:
    """A test declared under a column takes its time from that column."""
    column = arguments.get("interval_column") or arguments.get("column_name")
    return column[0] if isinstance(column, list) else column


def grid_in_words(arguments: Mapping[str, Any]) -> str:
    zone = arguments.get("time_zone") or "UTC"
    return f"{unit_of(arguments)} of {time_column(arguments)} ({zone})"


def interval_label(start: Cell, unit: str) -> str:
    """Midnight goes without saying, unless the intervals are hours."""
    text = str(start).replace("T", " ")[:16]
    return text if unit == "hour" else text.removesuffix(" 00:00")


def reaching(arguments: Mapping[str, Any], oldest: str, until: str) -> dict[str, Any]:
    """The arguments to change, for a window between these times. Empty if Jinja is in the way."""
    given = str(arguments.get("settle") or 0).strip()
    settle = timedelta(0) if given == "0" else parse_duration(given)
    if settle is None or unit_of(arguments) not in _HOURS:
        return {}
    start, end = (datetime.fromisoformat(time[:19]) for time in (oldest, until))
    length, slack = _HOURS[unit_of(arguments)]
    lookback = math.ceil(((end - start) / timedelta(hours=1) - slack) / length)
    return {"lookback": lookback, "as_of": f"{end + settle:%Y-%m-%d %H:%M:%S}Z"}
