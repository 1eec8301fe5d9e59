"""Ask a source for its totals, in one read-only aggregate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal, localcontext
from itertools import islice
from typing import Any

from seamgate.commands.probe.aggregate import aggregate
from seamgate.commands.probe.declaration import MAX_INTERVALS, Probe
from seamgate.engines import open_engine
from seamgate.errors import ConfigError, NoUsableRun, StatementError, WarehouseError
from seamgate.project.settings import Settings

_QUERY_FAULTS = {"ProgrammingError", "TrinoUserError"}


@dataclass(frozen=True)
class ControlRow:
    start: date | None
    row_count: int
    sums: Sequence[Decimal]


def count_source(settings: Settings, probe: Probe, cut_off: datetime) -> list[ControlRow]:
    """A row for each closed interval, oldest first, and one for rows with no time, if any."""
    grid = probe.grid
    until = grid.start_of(cut_off)
    settled = grid.start_of(cut_off - probe.settle)
    since = grid.before(settled, probe.lookback) if probe.lookback else None
    slices: dict[date | None, list[Sequence[Any]]] = {}
    for first, *totals in _ask(settings, probe, since, until):
        first_time = _iso_time(first) if isinstance(first, str) else first
        # No zone could move such a placeholder as 9999-12-31, and it is in no interval.
        if first_time and not (since.year - 1 if since else 0) <= first_time.year <= until.year + 1:
            continue
        if first_time and first_time.year < 1900:
            raise _too_long(probe, first_time)
        start = first_time and grid.start_of_stored(first_time, probe.stored_zone)
        slices.setdefault(start, []).append(totals)

    starts: list[date | None] = []
    if probe.time:
        oldest = since or min([grid.before(settled, 1), *filter(None, slices)])
        if not since and next(islice(grid.starts(oldest, until), MAX_INTERVALS, None), None):
            raise _too_long(probe, oldest)
        starts += grid.starts(oldest, until)
    if None in slices:
        starts.append(None)
    return [_added(start, slices.get(start, []), len(probe.sums)) for start in starts]


def _iso_time(text: str) -> date:
    plain = text.replace("/", "-").replace("UTC", "Z")
    try:
        return date.fromisoformat(plain) if len(plain) <= 10 else datetime.fromisoformat(plain)
    except ValueError:
        raise ConfigError(
            f"`interval_column` holds {text!r}, which is no ISO date or time such as 2025-03-07. "
            "Write an expression that reads it."
        ) from None


def _added(start: date | None, slices: Sequence[Sequence[Any]], sum_count: int) -> ControlRow:
    with localcontext(prec=38):
        sums = [sum((Decimal(s[1 + n] or 0) for s in slices), Decimal()) for n in range(sum_count)]
    return ControlRow(start, sum(totals[0] for totals in slices), sums)


def _too_long(probe: Probe, first: date) -> ConfigError:
    return ConfigError(
        f"{probe.table} goes back to {first:%Y-%m-%d}, and a probe counts at most "
        f"{MAX_INTERVALS:,} intervals, from 1900 on. Give the probe and its check a `lookback`."
    )


def _ask(
    settings: Settings, probe: Probe, since: date | None, until: date
) -> list[tuple[Any, ...]]:
    try:
        with open_engine(replace(settings, target=probe.target)) as source:
            source.forbid_writes()
            return source.driver.query(aggregate(source, probe, since, until)).rows
    except NoUsableRun:
        raise WarehouseError(f"The database file of target {probe.target} is missing.") from None
    except StatementError as error:
        is_declared_wrong = _QUERY_FAULTS & {k.__name__ for k in type(error.__cause__).__mro__}
        kind = ConfigError if is_declared_wrong else WarehouseError
        raise kind(f"Target {probe.target} could not count {probe.table}: {error}") from None
