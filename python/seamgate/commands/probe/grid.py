"""Time cut into intervals, at the same edges as the source_count check cuts it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

_LENGTHS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1)}
UNITS = (*_LENGTHS, "month")


@dataclass(frozen=True)
class Grid:
    """An hour is named by its first instant, in UTC; any other interval by its first day."""

    unit: str
    zone: ZoneInfo

    def start_of(self, moment: datetime) -> date:
        local = moment.astimezone(self.zone)
        if self.unit == "hour":
            return local.replace(minute=0, second=0, microsecond=0).astimezone(UTC)
        days_in = {"day": 0, "week": local.weekday(), "month": local.day - 1}
        return local.date() - timedelta(days_in[self.unit])

    def start_of_stored(self, value: date, stored_zone: ZoneInfo) -> date:
        """A date is a day in the grid's zone; a time without a zone is read in `stored_zone`."""
        if not isinstance(value, datetime):
            return self.start_of(datetime.combine(value, time(), self.zone))
        if value.tzinfo:
            return self.start_of(value)
        # Of a clock reading that comes twice, DuckDB and PostgreSQL take the later.
        readings = (value.replace(tzinfo=stored_zone, fold=fold) for fold in (0, 1))
        return self.start_of(max(reading.astimezone(UTC) for reading in readings))

    def before(self, start: date, count: int) -> date:
        if self.unit != "month":
            return start - count * _LENGTHS[self.unit]
        year, month = divmod(start.year * 12 + start.month - 1 - count, 12)
        return date(year, month + 1, 1)

    def starts(self, first: date, until: date) -> Iterator[date]:
        while first < until:
            yield first
            first = self.before(first, -1)
