"""Intervals in words, for source_count and volume_band."""

from collections.abc import Mapping
from typing import Any

from seamgate.checks.finding import Cell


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
