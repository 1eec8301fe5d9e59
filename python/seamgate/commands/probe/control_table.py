"""Replace a control table's rows in one step: a reader finds all the old ones or all the new."""

from collections.abc import Sequence
from datetime import datetime

from seamgate.commands.probe.counting import ControlRow
from seamgate.commands.probe.declaration import Probe
from seamgate.engines.base import Engine
from seamgate.errors import ConfigError

_OWN_COLUMNS = {"interval_start", "row_count", "seamgate_probed_at", "seamgate_time_zone"}


def replace_rows(
    engine: Engine, probe: Probe, rows: Sequence[ControlRow], probed_at: datetime
) -> None:
    table, query = engine.dialect.name(probe.control), _select(engine, probe, rows, probed_at)
    kind = engine.kinds([probe.control]).get(probe.control)
    if kind is None:
        engine.create_schema(probe.control.database, probe.control.schema)
        engine.store(probe.control, query)
    elif kind != "table" or not _was_probed(engine, table):
        raise ConfigError(
            f"{probe.control} is a {kind} that `seamgate probe` did not make. "
            "Give the source a name or a schema of its own."
        )
    else:
        engine.refill(probe.control, query)


def _was_probed(engine: Engine, table: str) -> bool:
    columns = engine.driver.query(f"select * from {table} where false").columns
    return {name for name in columns if not name.startswith("sum_")} == _OWN_COLUMNS


def _select(engine: Engine, probe: Probe, rows: Sequence[ControlRow], probed_at: datetime) -> str:
    """The rows go as one text, since Trino takes minutes to plan a long `values` list."""
    lines = [
        ",".join([str(row.start or ""), str(row.row_count), *(f"{total:f}" for total in row.sums)])
        for row in rows
    ]
    dialect = engine.dialect
    start, count, *sums = (
        f"nullif({dialect.field.format(n + 1)}, '')" for n in range(len(probe.sums) + 2)
    )
    is_hourly = probe.grid.unit == "hour"
    columns = {
        "interval_start": dialect.cast(start, "instant") if is_hourly else f"cast({start} as date)",
        "row_count": dialect.cast(count, "int"),
        **{
            name: dialect.decimal(total, probe.sum_scale)
            for name, total in zip(probe.sums, sums, strict=True)
        },
        "seamgate_probed_at": dialect.cast(f"'{probed_at}'", "instant"),
        "seamgate_time_zone": dialect.cast(dialect.literal(str(probe.grid.zone)), "text"),
    }
    named = ", ".join(f"{value} as {dialect.quote(name)}" for name, value in columns.items())
    return f"select {named} from {dialect.lines.format(dialect.literal('|'.join(lines)))}"
