"""The query that totals a source, written for its real columns and types."""

from datetime import date, timedelta
from difflib import get_close_matches
from functools import partial

from seamgate.commands.probe.declaration import Probe
from seamgate.commands.terms import kind_of_type, term, unknown_names
from seamgate.engines.base import Engine
from seamgate.errors import ConfigError, StatementError

# The source groups by quarter hours, which no zone's interval splits.
_ISO_QUARTER = (
    "substr({0}, 1, 13), substr({0}, 15, 2) < '15', substr({0}, 15, 2) < '30', "
    "substr({0}, 15, 2) < '45', {1}"
)
_BLANKS = "' ' || chr(9) || chr(13) || chr(160)"
_ZONE_MARGIN = timedelta(days=2)


def aggregate(source: Engine, probe: Probe, since: date | None, until: date) -> str:
    """Its rows are a slice's first time, its row count, and its sums."""
    dialect, table = source.dialect, probe.table
    if "." not in table:
        table = f"{dialect.quote(source.connection.schema)}.{table}"
    columns = source.driver.query(f"select * from {table} where false").columns
    sql = partial(term, dialect, columns)

    def trimmed(value: str) -> str:
        return f"nullif({dialect.trim.format(dialect.cast(value, 'text'), _BLANKS)}, '')"

    texts = [*probe.sums.values(), *filter(None, [probe.time])]
    try:
        found = source.types_of([(sql(text), table) for text in [*texts, "1"]])
    except StatementError:
        for name in unknown_names(columns, texts):
            nearest = ", ".join(get_close_matches(name, columns, n=5, cutoff=0))
            raise ConfigError(
                f"{probe.table} has no column `{name}`. The nearest are: {nearest}."
            ) from None
        raise
    types = dict(zip(texts, found, strict=False))

    totals = ["count(*)"]
    for text in probe.sums.values():
        kind = kind_of_type(types[text])
        is_spelled = kind == "text" or (kind == "float" and dialect.spells_floats)
        value = trimmed(sql(text)) if is_spelled else sql(text)
        if types[text] in ("bool", "boolean"):
            value = f"case when {value} then 1 else 0 end"
        totals.append(f"sum({dialect.decimal(value, probe.sum_scale)})")
    rows = f"from {table}\nwhere {sql(probe.where or 'true')}"
    if not probe.time:
        return f"select null, {', '.join(totals)}\n{rows}"

    time, kind = sql(probe.time), kind_of_type(types[probe.time])
    if kind == "text":
        time = trimmed(time)
        slices = _ISO_QUARTER.format(
            time, dialect.ltrim.format(f"substr({time}, 17)", "'0123456789:.'")
        )
    elif kind == "time":
        # On the bare column, so that an index serves. The exact edges are cut after grouping.
        edges = [f"{time} < {dialect.day.format(f'{until + _ZONE_MARGIN:%Y-%m-%d}')}"]
        if since:
            edges.append(f"{time} >= {dialect.day.format(f'{since - _ZONE_MARGIN:%Y-%m-%d}')}")
        rows += f" and ({' and '.join(edges)} or {time} is null)"
        slices = f"floor({dialect.epoch_seconds.format(time)} / 900)"
    else:
        raise ConfigError(
            f"`interval_column` is {probe.time}, of type {types[probe.time]}. It must be a date, "
            "a timestamp or ISO text. For seconds since 1970, write "
            f"{dialect.from_epoch.format(time)}."
        )
    first = dialect.with_zone(f"min({time})", types[probe.time])
    return f"select {first}, {', '.join(totals)}\n{rows}\ngroup by {slices}"
