"""Lengths of time as people write and read them."""

import re
from datetime import timedelta

_SECONDS = {
    "s sec secs second seconds": 1,
    "m min mins minute minutes": 60,
    "h hr hrs hour hours": 3600,
    "d day days": 86400,
    "w week weeks": 604800,
}
_UNITS = {word: seconds for words, seconds in _SECONDS.items() for word in words.split()}
_PART = r"(\d{1,7}(?:\.\d+)?)\s*([a-z]+)\s*"

ALLOWED = "a length of time such as 90m, 26h or 2d"


def parse_duration(value: object) -> timedelta | None:
    """`26h`, `1d 2h`, `90 minutes`. None if it is no length of time."""
    text = str(value).strip().lower()
    parts = re.findall(_PART, text)
    if not re.fullmatch(f"(?:{_PART})+", text) or any(unit not in _UNITS for _, unit in parts):
        return None
    seconds = sum(float(count) * _UNITS[unit] for count, unit in parts)
    return timedelta(seconds=seconds) if seconds <= 100 * 366 * 86400 else None


def describe_duration(length: timedelta) -> str:
    """Rounded down, to two units at most: `2d 12h`, `26h`, `90m`."""
    seconds = max(int(length.total_seconds()), 0)
    if seconds < 7200:
        return f"{seconds // 60}m" if seconds >= 120 else f"{seconds}s"
    hours, minutes = divmod(seconds // 60, 60)
    parts = {"h": hours, "m": minutes} if hours < 48 else {"d": hours // 24, "h": hours % 24}
    return " ".join(f"{count}{unit}" for unit, count in parts.items() if count)
