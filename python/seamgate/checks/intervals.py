"""Intervals in words, for source_count and volume_band."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from seamgate.checks.finding import Cell, Row

_HOURS = {"hour": 1, "day": 24, "week": 168, "month": 730.5}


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


def window_end(arguments: Mapping[str, Any], totals: Row, moved: float) -> str | None:
    """Months and changes of the clock make it rough, so ask for the middle of an interval."""
    hours, count = _HOURS.get(unit_of(arguments)), str(arguments.get("lookback") or 1).strip()
    if not (hours and count.isdecimal() and totals.get("compared_from")):
        return None
    start = datetime.fromisoformat(str(totals["compared_from"]))
    return str(start + timedelta(hours=hours * (int(count) + moved)))
