"""Ask a source for its totals, in one read-only aggregate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal, localcontext
from itertools import islice
from typing import Any

from seamgate.commands.probe.declaration import MAX_INTERVALS, Probe
from seamgate.engines import open_engine
from seamgate.engines.base import Engine
from seamgate.errors import ConfigError, NoUsableRun, StatementError, WarehouseError
from seamgate.project.settings import Settings

# The source groups by quarter hours, which no zone's interval splits; they are added up here.
_EPOCH_SECONDS = {
    "duckdb": "epoch({})",
    "postgres": "date_part('epoch', {})",
    "trino": "date_diff('millisecond', timestamp '1970-01-01 00:00:00', {}) / 1e3",
}
_QUERY_FAULTS = {"ProgrammingError", "TrinoUserError"}
_ZONE_MARGIN = timedelta(days=2)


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
    for first_time, *totals in _ask(settings, probe, since, until):
        if first_time and first_time.year < 1900:
            raise _too_long(probe, first_time)
        start = first_time and grid.start_of_stored(first_time, probe.stored_zone)
        slices.setdefault(start, []).append(totals)

    starts: list[date | None] = []
    if probe.time:
        first = since or min([grid.before(settled, 1), *filter(None, slices)])
        if not since and next(islice(grid.starts(first, until), MAX_INTERVALS, None), None):
            raise _too_long(probe, first)
        starts += grid.starts(first, until)
    if None in slices:
        starts.append(None)
    return [_added(start, slices.get(start, []), len(probe.sums)) for start in starts]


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
            if source.has_transactions:
                source.execute("begin transaction read only")  # Closing the connection ends it.
            return source.query(_aggregate(source, probe, since, until)).rows
    except NoUsableRun:
        raise WarehouseError(f"The database file of target {probe.target} is missing.") from None
    except StatementError as error:
        is_declared_wrong = _QUERY_FAULTS & {k.__name__ for k in type(error.__cause__).__mro__}
        kind = ConfigError if is_declared_wrong else WarehouseError
        raise kind(f"Target {probe.target} could not count {probe.table}: {error}") from None


def _aggregate(source: Engine, probe: Probe, since: date | None, until: date) -> str:
    totals = ["count(*)"]
    totals += [f"sum(cast({sql} as decimal(38, {probe.sum_scale})))" for sql in probe.sums.values()]
    table = probe.table
    if "." not in table:
        table = f"{source.dialect.quote(source.connection.schema)}.{table}"
    rows = f"from {table}\nwhere ({probe.where or 'true'}\n)"
    if not probe.time:
        return f"select null, {', '.join(totals)}\n{rows}"
    # On the bare column, so that an index serves. The exact edges are cut after grouping.
    edges = [f"({probe.time}) < date '{until + _ZONE_MARGIN:%Y-%m-%d}'"]
    if since:
        edges.append(f"({probe.time}) >= date '{since - _ZONE_MARGIN:%Y-%m-%d}'")
    seconds = _EPOCH_SECONDS[source.connection.adapter].format(probe.time)
    return (
        f"select min({probe.time}), {', '.join(totals)}\n"
        f"{rows} and ({' and '.join(edges)} or ({probe.time}) is null)\n"
        f"group by floor({seconds} / 900)"
    )
