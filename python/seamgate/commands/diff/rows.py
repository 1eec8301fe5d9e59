"""Compare the rows in one statement, which returns the counts and a few samples."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from seamgate.assess.sampling import as_cell
from seamgate.checks.finding import Row
from seamgate.commands.diff.columns import Pair
from seamgate.engines.base import Engine
from seamgate.results import ChangedRow, SampledRow

_SAME, _ADDED, _REMOVED, _CHANGED = range(4)
"""A row's section. Each column has its own, from _CHANGED on, so that each gets samples."""
_BITS = 30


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
    engine: Engine
    tables: Sequence[str]
    """Before and after, as SQL."""
    keys: Sequence[Pair]
    values: Sequence[Pair]

    def counts(self) -> tuple[list[int], list[bool]]:
        """Each side's rows, and whether each key is ever NULL."""
        counted = ", ".join(["count(*)", *(f"count({k})" for k in _names("k", self.keys))])
        sides = (f"select {n}, {counted} from ({self._side(n)}) as one_side" for n in (0, 1))
        rows = sorted(self.engine.driver.query(" union all ".join(sides)).rows)
        has_nulls = [any(row[2 + n] < row[1] for row in rows) for n in range(len(self.keys))]
        return [int(row[1]) for row in rows], has_nulls

    def as_multisets(self, samples: int) -> Difference:
        """A row that is there three times, and was there once, is two rows added."""
        names = _names("v", self.values)
        columns, order = ", ".join(names) or "marker", _ordered(names or ["marker"])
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
        row_number() over (partition by sign(surplus) order by {order}) as place
    from net
)
select {", ".join(["surplus", "total", *map(self._shown, names, self.values)])}
from ranked where place <= {max(samples, 1)} order by place"""
        found = Difference()
        for surplus, total, *values in self.engine.driver.query(query).rows:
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
        answer = self.engine.driver.query(self._joining(max(samples, 1), sum(sizes) + 1, has_nulls))
        lowered = [name.lower() for name in answer.columns]
        rows = [dict(zip(lowered, row, strict=True)) for row in answer.rows]
        places = {(row["place"], row["section"]): row for row in rows}
        if len(places) < len(rows) or any(row["is_repeat"] for row in rows):
            return None
        firsts = {section: row for (place, section), row in places.items() if place == 1}
        totals = Counter({section: int(row["total"]) for section, row in firsts.items()})
        if [totals.total() - totals[section] for section in (_ADDED, _REMOVED)] != list(sizes):
            return None
        changed = sum(total for section, total in totals.items() if section >= _CHANGED)
        found = Difference(totals[_ADDED], totals[_REMOVED], changed)
        for number, pair in enumerate(self.values):
            found.by_column[pair.name] = sum(row[f"n_{number}"] for row in firsts.values())
        for place, section in sorted(places) if samples else ():
            if section != _SAME and (
                section < _CHANGED or place == 1 or len(found.changed) < samples
            ):
                self._sample(found, places[place, section])
        return found

    def _same(self, key: str, pair: Pair, has_nulls: bool) -> str:
        """NULL meets NULL. A full join takes only `=` on PostgreSQL."""
        if not has_nulls:
            return f"l.{key} = r.{key}"
        form = f"coalesce({self.engine.dialect.text_forms[0]}, '')"
        if pair.family == "number":
            form = "coalesce({}, 0)"
        elif pair.family == "time":
            form = f"coalesce({{}}, {self.engine.dialect.day.format('2000-01-01')})"
        values = " = ".join(form.format(f"{side}.{key}") for side in "lr")
        return f"{values} and (l.{key} is null) = (r.{key} is null)"

    def _shown(self, value: str, pair: Pair, name: str = "") -> str:
        """The warehouse has times that Python cannot hold, and its own way to write an array."""
        is_text = re.match(r"time|interval|.*\]$", pair.family or "")
        form = self.engine.dialect.text_forms[0] if is_text else "{}"
        return f"{form.format(value)} as {name or value}"

    def worst_repeat(self, side: int) -> tuple[Row, int, int] | None:
        """The key with the most rows, those rows, and how many keys repeat."""
        names = _names("k", self.keys)
        keys, shown = ", ".join(names), ", ".join(map(self._shown, names, self.keys))
        rows = self.engine.driver.query(
            f"select copies, count(*) over () as repeats, {shown} "
            f"from (select {keys}, count(*) as copies from ({self._side(side)}) as one_side "
            f"group by {keys} having count(*) > 1) as repeated "
            f"order by copies desc, {_ordered(names)} limit 1"
        ).rows
        return next(((_row(self.keys, key), copies, n) for copies, n, *key in rows), None)

    def _side(self, side: int) -> str:
        """Under names of our own, so that no column's can clash with one in these queries."""
        names = [*_names("k", self.keys), *_names("v", self.values)]
        pairs = zip([*self.keys, *self.values], names, strict=True)
        columns = [f"{pair.forms[side]} as {name}" for pair, name in pairs if pair.forms]
        table = f"{self.tables[side]} as seamgate_side"
        return f"select {', '.join(['1 as marker', *columns])} from {table}"

    def _joining(self, samples: int, most: int, has_nulls: Sequence[bool]) -> str:
        """Unique keys join to fewer than `most` rows. The limits stop any others from exploding.

        Only a key and a bit for each changed column are grouped and ranked, with the rows that are
        the same blanked into one. A row of one side alone has minus its section in place of bits.
        The few samples then look their values up.
        """
        keys, values = _names("k", self.keys), _names("v", self.values)
        old, new = _names("old", self.values), _names("new", self.values)
        bits: dict[str, list[str]] = {"mask_0": []}
        sections = ["when mask_0 < 0 then -mask_0"]
        counts = []
        for number, name in enumerate(values):
            mask, bit = _bit(number)
            bits.setdefault(mask, []).append(
                f"case when l.{name} is distinct from r.{name} then {bit} else 0 end"
            )
            is_set = f"mask_0 >= 0 and mod({mask}, {2 * bit}) >= {bit}"
            sections.append(f"when {is_set} then {_CHANGED + number}")
            counts.append(
                f"count(case when {is_set} then 1 end) over (partition by section) as n_{number}"
            )
        masks = list(bits)
        there = "marker" if all(has_nulls) else keys[has_nulls.index(False)]
        alone = f"when l.{there} is null then -{_ADDED} when r.{there} is null then -{_REMOVED}"
        joined = [f"coalesce(l.{key}, r.{key}) as {key}" for key in keys]
        joined += [f"case {alone} else {' + '.join(bits[m]) or 0} end as {m}" for m in masks]
        differs = " or ".join(f"{mask} <> 0" for mask in masks)
        blanked = [f"case when {differs} then {key} end as {key}" for key in keys]
        narrow = ", ".join([*masks, *keys])
        within = f"partition by section order by {_ordered(keys)}"
        ranks = [f"row_number() over ({within}) as place", f"rank() over ({within}) as tied"]
        is_repeat = f"section <> {_SAME} and (copies > 1 or place <> tied)"
        most_rows = samples * (_CHANGED + len(values))
        shown = ["is_repeat", "section", "place", "total", *masks, *_names("n", self.values)]
        shown += [
            self._shown(f"r.{key}", pair, key) for key, pair in zip(keys, self.keys, strict=True)
        ]
        for value, a, b, pair in zip(values, old, new, self.values, strict=True):
            shown += [self._shown(a, pair), self._shown(f"l.{value}", pair, b)]
        matching = " and ".join(map(self._same, keys, self.keys, has_nulls))
        return f"""
with joined as (
    select {", ".join(joined)}
    from ({self._side(0)}) as l
    full join ({self._side(1)}) as r on {matching}
    limit {most}
),
grouped as (
    select {narrow}, count(*) as copies, case {" ".join(sections)} else {_SAME} end as section
    from (select {", ".join([*blanked, *masks])} from joined) as blanked
    group by {narrow}
),
ranked as (
    select *, sum(copies) over (partition by section) as total, {", ".join([*ranks, *counts])}
    from grouped
),
sampled as (
    select *, case when {is_repeat} then 1 else 0 end as is_repeat
    from ranked
    where place <= {samples} or ({is_repeat})
    order by is_repeat desc
    limit {most_rows}
),
with_old as (
    select {", ".join(["r.*", *(f"l.{v} as {a}" for v, a in zip(values, old, strict=True))])}
    from ({self._side(0)}) as l
    right join sampled as r on {matching}
)
select {", ".join(shown)}
from ({self._side(1)}) as l
right join with_old as r on {matching}
limit {most_rows + 1}"""

    def _sample(self, found: Difference, row: Mapping[str, Any]) -> None:
        key, old, new = (
            _row(pairs, [row[name] for name in _names(prefix, pairs)])
            for prefix, pairs in (("k", self.keys), ("old", self.values), ("new", self.values))
        )
        if row["section"] == _ADDED:
            found.added.append(SampledRow({**key, **new}, 1))
        elif row["section"] == _REMOVED:
            found.removed.append(SampledRow({**key, **old}, 1))
        else:
            bits = {pair.name: _bit(number) for number, pair in enumerate(self.values)}
            names = [name for name, (mask, bit) in bits.items() if int(row[mask]) & bit]
            found.changed.append(
                ChangedRow(key, {n: old[n] for n in names}, {n: new[n] for n in names})
            )


def _bit(number: int) -> tuple[str, int]:
    """Which mask tells of a column, and by which bit. Each fits a 4-byte integer."""
    return f"mask_{number // _BITS}", 1 << number % _BITS


def _names(prefix: str, pairs: Sequence[Pair]) -> list[str]:
    return [f"{prefix}_{number}" for number in range(len(pairs))]


def _ordered(names: Sequence[str]) -> str:
    return ", ".join(f"{name} nulls last" for name in names)


def _row(pairs: Sequence[Pair], values: Sequence[Any]) -> Row:
    return {pair.name: as_cell(value) for pair, value in zip(pairs, values, strict=True)}
