"""Phrases that several screens share."""

from datetime import datetime

from seamgate.counts import amount
from seamgate.durations import describe_duration
from seamgate.ledger.rows import ObjectRow, ReleaseRow


def when(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"


def release_name(row: ReleaseRow) -> str:
    if row.origin == row.release:
        return f"release {row.release}"
    source = f"release {row.origin}" if row.origin else "the adopted table"
    return f"release {row.release} ({'back to' if row.kind == 'rollback' else 'same as'} {source})"


def serving(row: ReleaseRow | None, now: datetime) -> str:
    if row is None:
        return "nothing is served yet"
    age = describe_duration(now - row.built_at)
    return f"{row.view_schema}.{row.view_name} serves {release_name(row)}, built {age} ago"


def kept(row: ObjectRow) -> str:
    if row.row_count is None:
        return row.address
    rows = amount(row.row_count, "row")
    return f"{row.address} ({f'cut to {rows}' if row.is_cut else rows})"
