"""Compare the rows in one statement, which returns the counts and a few samples."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from seamgate.assess.sampling import TEXT_FORMS, as_cell
from seamgate.checks.finding import Row
from seamgate.commands.diff.columns import Pair
from seamgate.engines.driver import Driver
from seamgate.results import ChangedRow, SampledRow

_SAME, _ADDED, _REMOVED, _CHANGED = range(4)
"""A row's section. Each column has its own, from _CHANGED on, so that each gets samples."""


@dataclass
class Difference:
    rows_added: int = 0
    rows_removed: int = 0
    rows_changed: int | None = None
    by_column: Counter[str] = field(default_factory=Counter)
    added: list[SampledRow] = field(default_factory=list)
    removed: list[SampledRow] = field(default_factory=list)
    changed: list[ChangedRow] = field(default_factory=list)


@dataclass(frozen=True)
class Comparison:
    driver: Driver
    tables: Sequence[str]
    """Before and after, as SQL."""
    keys: Sequence[Pair]
    values: Sequence[Pair]

    def counts(self) -> tuple[list[int], list[bool]]:
        """Each side's rows, and whether each key is ever NULL."""
        counted = ", ".join(["count(*)", *(f"count({k})" for k in _names("k", self.keys))])
        sides = (f"select {n}, {counted} from ({self._side(n)}) as one_side" for n in (0, 1))
        rows = sorted(self.driver.query(" union all ".join(sides)).rows)
        has_nulls = [any(row[2 + n] < row[1] for row in rows) for n in range(len(self.keys))]
        return [int(row[1]) for row in rows], has_nulls

    def as_multisets(self, samples: int) -> Difference:
        """A row that is there three times, and was there once, is two rows added."""
        names = _names("v", self.values)
        columns = ", ".join(names) or "marker"
        query = f"""
with net as (
    select {columns}, sum(weight) as surplus
    from (
        select *, -1 as weight from ({self._side(0)}) as old_rows
        union all
        select *, 1 as weight from ({self._side(1)}) as new_rows
    ) as both_sides
    group by {columns}
    having sum(weight) <> 0
),
ranked as (
    select
        *,
        sum(abs(surplus)) over (partition by sign(surplus)) as total,
        row_number() over (partition by sign(surplus) order by {columns}) as place
    from net
)
select {", ".join(["surplus", "total", *map(_shown, names, self.values)])}
from ranked where place <= {max(samples, 1)} order by place"""
        found = Difference()
        for surplus, total, *values in self.driver.query(query).rows:
            sample = SampledRow(_row(self.values, values), abs(int(surplus)))
            if surplus > 0:
                found.rows_added = int(total)
            else:
                found.rows_removed = int(total)
            (found.added if surplus > 0 else found.removed).extend([sample][:samples])
        return found

    def by_keys(
        self, samples: int, sizes: Sequence[int], has_nulls: Sequence[bool]
    ) -> Difference | None:
        """None if a key repeats, which the join's own counts show at no further cost."""
        found, matched = Difference(), 0
        keys, width = len(self.keys), len(self.values)
        for is_repeat, section, place, total, *rest in self.driver.query(
            self._joining(max(samples, 1), sum(sizes) + 1, has_nulls)
        ).rows:
            if is_repeat:
                return None
            key, (before, after, counts) = (
                _row(self.keys, rest[:keys]),
                (rest[keys + n * width :][:width] for n in range(3)),
            )
            if section == _ADDED:
                found.rows_added = int(total)
                found.added += [SampledRow({**key, **_row(self.values, after)}, 1)][:samples]
            elif section == _REMOVED:
                found.rows_removed = int(total)
                found.removed += [SampledRow({**key, **_row(self.values, before)}, 1)][:samples]
            elif place == 1:
                matched += int(total)
            if section >= _CHANGED and place == 1:
                found.rows_changed = (found.rows_changed or 0) + int(total)
                found.by_column.update(
                    dict(zip((p.name for p in self.values), counts, strict=True))
                )
            if section >= _CHANGED and samples and (place == 1 or len(found.changed) < samples):
                found.changed.append(self._changed(key, before, after))
        found.rows_changed = found.rows_changed or 0
        is_one_to_one = [matched + found.rows_removed, matched + found.rows_added] == list(sizes)
        return found if is_one_to_one else None

    def worst_repeat(self, side: int) -> tuple[Row, int, int] | None:
        """The key with the most rows, those rows, and how many keys repeat."""
        names = _names("k", self.keys)
        keys, shown = ", ".join(names), ", ".join(map(_shown, names, self.keys))
        rows = self.driver.query(
            f"select copies, count(*) over () as repeats, {shown} "
            f"from (select {keys}, count(*) as copies from ({self._side(side)}) as one_side "
            f"group by {keys} having count(*) > 1) as repeated order by copies desc, {keys} limit 1"
        ).rows
        return next(((_row(self.keys, key), copies, n) for copies, n, *key in rows), None)

    def _side(self, side: int) -> str:
        """Under names of our own, so that no column's can clash with one in these queries."""
        names = [*_names("k", self.keys), *_names("v", self.values)]
        pairs = zip([*self.keys, *self.values], names, strict=True)
        columns = [f"{pair.forms[side]} as {name}" for pair, name in pairs if pair.forms]
        return f"select {', '.join(['1 as marker', *columns])} from {self.tables[side]}"

    def _joining(self, samples: int, most: int, has_nulls: Sequence[bool]) -> str:
        """Unique keys join to fewer than `most` rows. The limit stops any others from exploding.

        Rows that are the same are blanked, so that they group into one. So is each value that
        has not changed.
        """
        keys, values = _names("k", self.keys), _names("v", self.values)
        old, new = _names("old", self.values), _names("new", self.values)
        differs = [f"l.{name} is distinct from r.{name}" for name in values]
        sections = [f"when l.marker is null then {_ADDED} when r.marker is null then {_REMOVED}"]
        sections += [f"when {test} then {_CHANGED + n}" for n, test in enumerate(differs)]
        joined = [f"coalesce(l.{key}, r.{key}) as {key}" for key in keys]
        joined += [f"l.{v} as {a}, r.{v} as {b}" for v, a, b in zip(values, old, new, strict=True)]
        blanked = [f"case when section <> {_SAME} then {key} end as {key}" for key in keys]
        blanked += [
            f"case when section <> {_SAME} and {a} is distinct from {b} then {name} end as {name}"
            for a, b in zip(old, new, strict=True)
            for name in (a, b)
        ]
        counts = _names("n", self.values)
        within = f"partition by section order by {', '.join(keys)}"
        ranked = [f"row_number() over ({within}) as place", f"rank() over ({within}) as tied"]
        ranked += [
            f"count(case when {a} is distinct from {b} then 1 end) "
            f"over (partition by section) as {n}"
            for a, b, n in zip(old, new, counts, strict=True)
        ]
        shown = map(_shown, [*keys, *old, *new], [*self.keys, *self.values, *self.values])
        is_repeat = f"section <> {_SAME} and (copies > 1 or place <> tied)"
        return f"""
with joined as (
    select case {" ".join(sections)} else {_SAME} end as section, {", ".join(joined)}
    from ({self._side(0)}) as l
    full join ({self._side(1)}) as r on {" and ".join(map(_same, keys, self.keys, has_nulls))}
    limit {most}
),
grouped as (
    select {", ".join(["section", *keys, *old, *new])}, count(*) as copies
    from (select section, {", ".join(blanked)} from joined) as blanked
    group by {", ".join(["section", *keys, *old, *new])}
),
ranked as (
    select *, sum(copies) over (partition by section) as total, {", ".join(ranked)}
    from grouped
)
select
    case when {is_repeat} then 1 else 0 end as is_repeat,
    section, place, total, {", ".join([*shown, *counts])}
from ranked
where place <= {samples} or ({is_repeat})
order by is_repeat desc, place, section
limit {samples * (_CHANGED + len(values))}"""

    def _changed(self, key: Row, before: Sequence[Any], after: Sequence[Any]) -> ChangedRow:
        old, new = _row(self.values, before), _row(self.values, after)
        names = [name for name in old if (old[name], new[name]) != (None, None)]
        return ChangedRow(key, {n: old[n] for n in names}, {n: new[n] for n in names})


def _names(prefix: str, pairs: Sequence[Pair]) -> list[str]:
    return [f"{prefix}_{number}" for number in range(len(pairs))]


def _same(key: str, pair: Pair, has_nulls: bool) -> str:
    """NULL meets NULL. A full join takes only `=` on PostgreSQL."""
    if not has_nulls:
        return f"l.{key} = r.{key}"
    form = f"coalesce({TEXT_FORMS[0]}, '')"
    if pair.family == "number":
        form = "coalesce({}, 0)"
    elif pair.family == "time":
        form = "coalesce({}, date '2000-01-01')"
    values = " = ".join(form.format(f"{side}.{key}") for side in "lr")
    return f"{values} and (l.{key} is null) = (r.{key} is null)"


def _shown(name: str, pair: Pair) -> str:
    """A time is read as text: the warehouse has some that Python cannot hold."""
    return f"{TEXT_FORMS[0].format(name)} as shown_{name}" if pair.family == "time" else name


def _row(pairs: Sequence[Pair], values: Sequence[Any]) -> Row:
    return {pair.name: as_cell(value) for pair, value in zip(pairs, values, strict=True)}
