"""Replace a control table's rows in one step: a reader finds all the old ones or all the new."""

from collections.abc import Sequence
from datetime import datetime

from seamgate.commands.probe.counting import ControlRow
from seamgate.commands.probe.declaration import Probe
from seamgate.engines.base import Engine
from seamgate.errors import ConfigError

_OWN_COLUMNS = {"interval_start", "row_count", "seamgate_probed_at", "seamgate_time_zone"}
_INSTANT = "timestamp with time zone"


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
    elif engine.connection.adapter == "postgres":
        _refill(engine, table, query)
    else:
        engine.driver.execute(f"create or replace table {table} as {query}")


def _was_probed(engine: Engine, table: str) -> bool:
    columns = engine.driver.query(f"select * from {table} where false").columns
    return {name for name in columns if not name.startswith("sum_")} == _OWN_COLUMNS


def _refill(engine: Engine, table: str, query: str) -> None:
    """On PostgreSQL the table itself stays if it can, since views and grants are bound to it."""
    with engine.driver.transaction():
        engine.driver.execute("set local lock_timeout = '30s'")
        engine.driver.execute(f"lock table {table} in exclusive mode")
        engine.driver.execute(f"create temporary table seamgate_probed on commit drop as {query}")
        if _shape(engine, table) == _shape(engine, "seamgate_probed"):
            engine.driver.execute(f"delete from {table}")
            engine.driver.execute(f"insert into {table} select * from seamgate_probed")
        else:
            engine.driver.execute(f"drop table {table}")
            engine.driver.execute(f"create table {table} as select * from seamgate_probed")


def _shape(engine: Engine, table: str) -> list[tuple[str, int, int]]:
    return engine.driver.query(
        "select attname, atttypid, atttypmod from pg_attribute "
        f"where attrelid = cast({engine.dialect.literal(table)} as regclass) "
        "and attnum > 0 and not attisdropped order by attnum"
    ).rows


def _select(engine: Engine, probe: Probe, rows: Sequence[ControlRow], probed_at: datetime) -> str:
    """The rows go as one text, since Trino takes minutes to plan a long `values` list."""
    lines = [
        ",".join([str(row.start or ""), str(row.row_count), *(f"{total:f}" for total in row.sums)])
        for row in rows
    ]
    types = {"interval_start": _INSTANT if probe.grid.unit == "hour" else "date"}
    types |= {"row_count": "bigint"}
    types |= dict.fromkeys(probe.sums, f"decimal(38, {probe.sum_scale})")
    columns = [
        f"cast(nullif(split_part(line, ',', {place}), '') as {kind}) as "
        f"{engine.dialect.quote(name)}"
        for place, (name, kind) in enumerate(types.items(), 1)
    ]
    columns += [
        f"cast('{probed_at}' as {_INSTANT}) as seamgate_probed_at",
        f"cast('{probe.grid.zone}' as varchar) as seamgate_time_zone",
    ]
    split = "split" if engine.connection.adapter == "trino" else "string_to_array"
    text = engine.dialect.literal(";".join(lines))
    return f"select {', '.join(columns)} from unnest({split}({text}, ';')) as counted(line)"
