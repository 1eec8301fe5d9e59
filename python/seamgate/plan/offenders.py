"""Put the rows that a check complained of first, in a quarantine that has to be cut."""

from collections.abc import Iterable

from seamgate.assess.measuring import Measured
from seamgate.checks.keys import key_names
from seamgate.engines.dialect import Dialect
from seamgate.engines.standing import Standing

# Where dbt's own tests put the value of the column that they are declared on.
_TESTED_COLUMN = ("unique_field", "value_field", "from_field")


def offenders_first(
    dialect: Dialect, source: str, found: Standing, failures: Iterable[Measured], cap: int
) -> str | None:
    """A query for `cap` rows of `source`; None if no evidence points at its rows."""
    joins = []
    for place, failure in enumerate(failures):
        if failure.source and (pairs := _pairs(dialect, found, failure)):
            names = [f"seamgate_{place}_{n}" for n in range(len(pairs))]
            named = dict(zip(names, pairs, strict=True))
            values = ", ".join(
                f"{_text(dialect, column)} as {name}" for name, column in named.items()
            )
            same = " and ".join(
                f"{_text(dialect, pairs[column])} = {n}" for n, column in named.items()
            )
            evidence = f"select distinct {values} from {failure.source} as evidence limit {cap}"
            joins.append((f"left join ({evidence}) as found_{place} on {same}", names[0]))
    if not joins:
        return None
    order = ", ".join(f"{name} is null" for _, name in joins)
    joined = " ".join(join for join, _ in joins)
    return f"select held.* from {source} as held {joined} order by {order} limit {cap}"


def _pairs(dialect: Dialect, found: Standing, failure: Measured) -> dict[str, str]:
    """Columns of the evidence, each with the SQL for the same value in the candidate."""
    columns = {name.strip('"').lower(): dialect.quote(name) for name, _ in found.columns}
    keys = [
        columns.get(key.strip('"').lower(), key)
        for key in key_names(failure.row.declaration["arguments"])
    ]
    columns |= {f"key_{number}": key for number, key in enumerate(keys, 1)}
    columns |= dict.fromkeys(_TESTED_COLUMN, keys[0]) if keys else {}
    sample = failure.row.evidence[0] if failure.row.evidence else {}
    folded = {name: name.strip('"').lower() for name in sample}
    return {dialect.quote(name): columns[key] for name, key in folded.items() if key in columns}


def _text(dialect: Dialect, value: str) -> str:
    """So that NULLs meet, and so do types that have no `=`."""
    return f"coalesce({dialect.cast(value, 'text')}, '')"
