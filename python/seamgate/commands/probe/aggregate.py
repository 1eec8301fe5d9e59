"""The query that totals a source, written for its real columns and types."""

import re
from datetime import date, timedelta
from difflib import get_close_matches

from seamgate.commands.probe.declaration import Probe
from seamgate.commands.terms import find_column, kind_of_type, types_query
from seamgate.engines.base import Engine
from seamgate.errors import ConfigError, StatementError

# The source groups by quarter hours, which no zone's interval splits.
_EPOCH_SECONDS = {
    "duckdb": "epoch({})",
    "postgres": "date_part('epoch', {})",
    "trino": "date_diff('millisecond', timestamp '1970-01-01 00:00:00', {}) / 1e3",
}
_ISO_QUARTER = (
    "substr({0}, 1, 13), substr({0}, 15, 2) < '15', substr({0}, 15, 2) < '30', "
    "substr({0}, 15, 2) < '45', ltrim(substr({0}, 17), '0123456789:.')"
)
_TRIMMED = "nullif(trim(cast({} as varchar), ' ' || chr(9) || chr(13) || chr(160)), '')"
_ZONE_MARGIN = timedelta(days=2)


def aggregate(source: Engine, probe: Probe, since: date | None, until: date) -> str:
    """Its rows are a slice's first time, its row count, and its sums."""
    adapter, table = source.connection.adapter, probe.table
    if "." not in table:
        table = f"{source.dialect.quote(source.connection.schema)}.{table}"
    columns = source.driver.query(f"select * from {table} where false").columns

    def sql(text: str) -> str:
        column = find_column(columns, text.strip())
        return source.dialect.quote(column) if column else f"({text}\n)"

    texts = [*probe.sums.values(), *filter(None, [probe.time])]
    try:
        row = source.driver.query(types_query(adapter, [(sql(t), table) for t in [*texts, "1"]]))
    except StatementError:
        _refuse_unknown_names(probe, columns, texts)
        raise
    types = dict(zip(texts, row.rows[0], strict=False))

    totals = ["count(*)"]
    for text in probe.sums.values():
        # A float's text has all its digits, where a cast loses some. On Trino it is the reverse.
        kind = kind_of_type(types[text])
        is_spelled = kind == "text" or (kind == "float" and adapter != "trino")
        value = _TRIMMED.format(sql(text)) if is_spelled else sql(text)
        totals.append(f"sum(cast({value} as decimal(38, {probe.sum_scale})))")
    rows = f"from {table}\nwhere {sql(probe.where or 'true')}"
    if not probe.time:
        return f"select null, {', '.join(totals)}\n{rows}"

    time, kind = sql(probe.time), kind_of_type(types[probe.time])
    if kind == "text":
        time = _TRIMMED.format(time)
        slices = _ISO_QUARTER.format(time)
    elif kind == "time":
        # On the bare column, so that an index serves. The exact edges are cut after grouping.
        edges = [f"{time} < date '{until + _ZONE_MARGIN:%Y-%m-%d}'"]
        if since:
            edges.append(f"{time} >= date '{since - _ZONE_MARGIN:%Y-%m-%d}'")
        rows += f" and ({' and '.join(edges)} or {time} is null)"
        slices = f"floor({_EPOCH_SECONDS[adapter].format(time)} / 900)"
    else:
        from_epoch = "from_unixtime" if adapter == "trino" else "to_timestamp"
        raise ConfigError(
            f"`interval_column` is {probe.time}, of type {types[probe.time]}. It must be a date, "
            f"a timestamp or ISO text. For seconds since 1970, write {from_epoch}({time})."
        )
    return f"select min({time}), {', '.join(totals)}\n{rows}\ngroup by {slices}"


def _refuse_unknown_names(probe: Probe, columns: list[str], texts: list[str]) -> None:
    for text in texts:
        if re.fullmatch(r'[\w ]+|"[^"]+"', text) and not find_column(columns, text):
            nearest = ", ".join(get_close_matches(text, columns, n=5, cutoff=0))
            raise ConfigError(f"{probe.table} has no column `{text}`. The nearest are: {nearest}.")
