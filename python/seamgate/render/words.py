"""Phrases and JSON shapes that several screens share."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from seamgate.durations import describe_duration
from seamgate.ledger.rows import HoldRow, ObjectRow, ReleaseRow, Row


def when(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def timestamp(time: datetime | None) -> str | None:
    return f"{time.isoformat(timespec='seconds')}Z" if time else None


def release_name(row: ReleaseRow) -> str:
    if row.origin == row.release:
        return f"release {row.release}"
    source = f"release {row.origin}" if row.origin else "the adopted table"
    return f"release {row.release} (back to {source})"


def serving(row: ReleaseRow | None, now: datetime) -> str:
    if row is None:
        return "nothing is served yet"
    age = describe_duration(now - row.built_at)
    return f"{row.view_schema}.{row.view_name} serves {release_name(row)}, built {age} ago"


def kept(row: ObjectRow) -> str:
    rows = f"{row.row_count:,} row{'' if row.row_count == 1 else 's'}"
    return f"{row.address} ({f'cut to {rows}' if row.is_cut else rows})"


def hold_data(hold: HoldRow) -> dict[str, Any]:
    return {
        "reason": hold.reason,
        "check": hold.check_id,
        "message": hold.message,
        "evidence": hold.evidence,
        "failures": hold.failures,
        "upstream": hold.upstream_id,
    }


def row_data(row: Row) -> dict[str, Any]:
    """A ledger row under its stored column names."""
    return {k: timestamp(v) if isinstance(v, datetime) else v for k, v in asdict(row).items()}
