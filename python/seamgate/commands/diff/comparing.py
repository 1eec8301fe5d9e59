"""From the command's options to its result."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NoReturn

from seamgate.commands.diff.columns import Pair, chosen, comparable, pair_columns
from seamgate.commands.diff.rows import Comparison
from seamgate.commands.diff.sides import Side
from seamgate.counts import amount
from seamgate.engines.base import Engine
from seamgate.engines.standing import Standing
from seamgate.errors import ConfigError, WarehouseError
from seamgate.results import DiffedColumn, DiffedTable, DiffResult

MOST_COLUMNS = 500
"""A keyed comparison selects three values for each, and PostgreSQL allows 1,664."""


def diff(
    engine: Engine,
    model: tuple[str, str],
    sides: Sequence[Side],
    keys: Sequence[str],
    exclude: Sequence[str],
    samples: int,
) -> DiffResult:
    """`model` is its unique id and its name."""
    found = engine.screened(engine.inspect(side.table for side in sides))
    if gone := [str(side.table) for side in sides if side.table not in found]:
        raise ConfigError(f"{gone[0]} is not in the warehouse.")
    before, after = (found[side.table] for side in sides)
    notes = [
        f"{side.table} {why}. So only counts are shown."
        for side in sides
        if (why := found[side.table].restriction)
    ]
    samples = 0 if notes else samples
    notes += [
        f"{side.table} was cut at seamgate_quarantine_rows, so it lacks rows that its build had."
        for side in sides
        if side.is_cut
    ]

    tables = [engine.dialect.name(side.table) for side in sides]
    shared = pair_columns(before, after)
    everywhere = [pair.name for pair in shared]
    everywhere += [column.name for column in _unpaired(before, after, shared)]
    key_names = chosen("--keys", keys, [pair.name for pair in shared], "both sides")
    left_out = set(chosen("--exclude", exclude, everywhere, "either side")) - set(key_names)
    wanted = [pair for pair in shared if pair.name not in left_out]
    if len(wanted) > MOST_COLUMNS:
        raise ConfigError(
            f"diff compares up to {MOST_COLUMNS} columns, and {model[1]} has {len(wanted):,}. "
            "Leave some out with --exclude."
        )
    pairs = {pair.name: pair for pair in comparable(engine, tables, wanted)}
    for pair in (pair for pair in pairs.values() if not pair.forms):
        why = f"The warehouse cannot compare {pair.name} ({pair.after.type}), even as text."
        if pair.name in key_names:
            raise ConfigError(f"{why} Choose other --keys.")
        notes.append(f"{why} It is left out.")
    values = [pair for pair in pairs.values() if pair.forms and pair.name not in key_names]
    if not (values or key_names):
        notes.append("No column is compared, so only the number of rows is.")

    comparison = Comparison(engine, tables, [pairs[name] for name in key_names], values)
    sizes, has_nulls = comparison.counts()
    rows = (
        comparison.by_keys(samples, sizes, has_nulls)
        if key_names
        else comparison.as_multisets(samples)
    )
    if rows is None:
        _refuse_repeats(comparison, sides, shows_values=bool(samples))
    changed = {pair.name: rows.by_column[pair.name] for pair in values} if key_names else {}
    old, new = (
        DiffedTable(side.kind, side.release, str(side.table), size)
        for side, size in zip(sides, sizes, strict=True)
    )
    return DiffResult(
        name=model[1],
        unique_id=model[0],
        before=old,
        after=new,
        keys=tuple(key_names),
        columns=(*_paired(after, shared, pairs, changed), *_unpaired(before, after, shared)),
        rows_added=rows.rows_added,
        rows_removed=rows.rows_removed,
        rows_changed=rows.rows_changed,
        added=tuple(rows.added),
        removed=tuple(rows.removed),
        changed=tuple(rows.changed),
        notes=tuple(notes),
    )


def _paired(
    after: Standing, shared: Sequence[Pair], pairs: Mapping[str, Pair], changed: Mapping[str, int]
) -> Iterator[DiffedColumn]:
    for pair in shared:
        tried = pairs.get(pair.name, pair)
        is_same = pair.before.type in (pair.after.type, after.retyped.get(pair.name))
        yield DiffedColumn(
            pair.name,
            None if is_same else "retyped",
            pair.before.type,
            pair.after.type,
            ("text" if tried.is_text else "value") if tried.forms else None,
            changed.get(pair.name),
        )


def _unpaired(before: Standing, after: Standing, shared: Sequence[Pair]) -> Iterator[DiffedColumn]:
    old, new = {pair.before for pair in shared}, {pair.after for pair in shared}
    for column in (column for column in after.columns if column not in new):
        yield DiffedColumn(column.name, "added", None, column.type)
    for column in (column for column in before.columns if column not in old):
        yield DiffedColumn(column.name, "dropped", column.type, None)


def _refuse_repeats(
    comparison: Comparison, sides: Sequence[Side], *, shows_values: bool
) -> NoReturn:
    for place in (1, 0):
        if repeat := comparison.worst_repeat(place):
            key, copies, repeats = repeat
            values = (f"{name} = {'NULL' if v is None else v}" for name, v in key.items())
            raise ConfigError(
                f"--keys {','.join(key)} does not tell the rows of {sides[place].table} apart: "
                f"{amount(repeats, 'key')} repeated, and "
                f"{', '.join(values) if shows_values else 'one'} is on {copies:,} rows. "
                "Add a column to --keys, or leave the option out to compare whole rows."
            )
    raise WarehouseError("The rows changed while they were being compared. Try again.")
