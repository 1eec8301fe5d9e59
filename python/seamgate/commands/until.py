"""`override --until`: how long an override covers later builds, and how to end that early."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

from seamgate.durations import parse_duration
from seamgate.errors import ConfigError
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ChangeRow, OverrideRow


def expiry(typed: str, now: datetime) -> datetime:
    if typed.strip().lower() == "now":
        return now
    length = parse_duration(typed)
    try:
        time = now + length if length is not None else datetime.fromisoformat(typed.strip())
        time = time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError):
        raise ConfigError(
            f"--until is {typed!r}. It must be a length of time such as 3d, a time such as "
            "2031-05-01T06:00, in UTC unless it has an offset, or `now`."
        ) from None
    if time <= now:
        raise ConfigError(f"--until is {time:%Y-%m-%d %H:%M} UTC, which has passed.")
    return time


def in_force(ledger: Ledger, now: datetime) -> list[OverrideRow]:
    """The overrides that still cover later builds."""
    return [row for row in ledger.overrides() if row.expires_at and row.expires_at > now]


def endings(rows: Iterable[OverrideRow], change: ChangeRow) -> list[OverrideRow]:
    """For each of their nodes, a row that accepts nothing."""
    return [
        replace(
            row,
            author=change.author or "",
            reason=change.reason or "",
            expires_at=change.recorded_at,
            accepted=[],
        )
        for row in {row.subject: row for row in rows}.values()
    ]
