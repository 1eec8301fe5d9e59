"""Count a join's keys in the warehouse, the way the cardinality check will. Only selects."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from seamgate.commands.suggest.joins import Join, Side, Unresolved
from seamgate.commands.terms import coerced_type, kind_of_type

# What stands after `from` to read a side's node.
Relations = Callable[[str], str]
# The check's default for `max_pairs`: the greater of these, in all and for each left row.
MAX_PAIRS, MAX_PAIRS_PER_ROW = 1_000_000_000, 100


class Warehouse(Protocol):
    """Each raises Unresolved if the warehouse rejects the query."""

    def row(self, sql: str) -> Sequence[Any]: ...

    def types(self, terms: Sequence[tuple[str, str]]) -> Sequence[str]:
        """Of each expression on its table."""


@dataclass(frozen=True)
class KeyCounts:
    """`most_*` is the most rows that share a key; `*_matched`, a key that the other side has.

    With a condition, each row is a key of its own.
    """

    left_rows: int
    right_rows: int
    unmatched_left_rows: int
    unmatched_right_rows: int
    pairs: int
    most_left: int
    most_right: int
    most_left_matched: int
    most_right_matched: int
    repeated_right_keys: int

    def predicted_rows(self, kind: str) -> int:
        left = self.unmatched_left_rows if kind in ("left", "full") else 0
        right = self.unmatched_right_rows if kind in ("right", "full") else 0
        return self.pairs + left + right


@dataclass
class JoinMeasures:
    """`counts` has an entry for each of the join's `lefts`; `trial` is its rows in and out."""

    counts: list[KeyCounts] = field(default_factory=list)
    trial: tuple[int, int] | None = None
    error: str | None = None


def counts_sql(left: Side, right: Side, null_safe: bool, relations: Relations) -> str:
    keys = [f"key_{number}" for number in range(1, len(left.keys) + 1)]

    def rows(side: Side, is_left: int) -> str:
        parts = ", ".join(f"{part} as {key}" for part, key in zip(side.keys, keys, strict=True))
        where = f" where {side.where}" if side.where else ""
        return f"select {parts}, {is_left} as is_left from {relations(side.node)}{where}"

    can_match = "true" if null_safe else " and ".join(f"{key} is not null" for key in keys)
    return f"""
with both_sides as (
    {rows(left, 1)}
    union all
    {rows(right, 0)}
),
key_counts as (
    select sum(is_left) as lefts, count(*) - sum(is_left) as rights, {can_match} as can_match
    from both_sides
    group by {", ".join(keys)}
),
judged as (
    select *, can_match and lefts > 0 and rights > 0 as is_matched from key_counts
)
select
    sum(lefts) as left_rows,
    sum(rights) as right_rows,
    sum(case when not is_matched then lefts end) as unmatched_left_rows,
    sum(case when not is_matched then rights end) as unmatched_right_rows,
    sum(case when is_matched then lefts * rights end) as pairs,
    max(case when can_match then lefts end) as most_left,
    max(case when can_match then rights end) as most_right,
    max(case when is_matched then lefts end) as most_left_matched,
    max(case when is_matched then rights end) as most_right_matched,
    count(case when is_matched and rights > 1 then 1 end) as repeated_right_keys
from judged"""


def pairs_sql(
    left: Side, right: Side, condition: str, null_safe: bool, relations: Relations
) -> str:
    """The same counts, for a join with a condition."""

    def rows(side: Side) -> str:
        keys = "".join(f", {key} as seamgate_key_{n}" for n, key in enumerate(side.keys))
        where = f" where {side.where}" if side.where else ""
        numbered = "row_number() over (order by 1) as seamgate_row"
        return f"select *{keys}, {numbered} from {relations(side.node)}{where}"

    equal = "is not distinct from" if null_safe else "="
    on = [f"l.seamgate_key_{n} {equal} r.seamgate_key_{n}" for n in range(len(left.keys))]
    return f"""
with pairs as (
    select l.seamgate_row as left_row, r.seamgate_row as right_row
    from ({rows(left)}) as l
    inner join ({rows(right)}) as r on {" and ".join([*on, f"({condition})"])}
),
by_left as (select count(*) as n from pairs group by left_row),
by_right as (select count(*) as n from pairs group by right_row)
select lefts.*, rights.*
from (
    select count(*) as met, sum(n) as total, max(n) as most, count(nullif(n, 1)) as repeated
    from by_left
) as lefts
cross join (select count(*) as rights_met, max(n) as most_lefts from by_right) as rights"""


def _count(
    join: Join, left: Side, right: Side, relations: Relations, dialect: str, warehouse: Warehouse
) -> KeyCounts:
    sides = [replace(side, keys=("1",)) for side in (left, right)]
    ours, theirs = _comparable([left, right], relations, dialect, warehouse) if left.keys else sides
    row = warehouse.row(counts_sql(ours, theirs, join.null_safe, relations))
    by_key = KeyCounts(*(int(value or 0) for value in row))
    condition = join.condition(left, right)
    if condition in (None, "true"):
        return by_key
    if by_key.pairs > max(MAX_PAIRS, MAX_PAIRS_PER_ROW * by_key.left_rows):
        raise Unresolved(f"its condition would be tried on {by_key.pairs:,} pairs of rows")
    row = warehouse.row(pairs_sql(left, right, str(condition), join.null_safe, relations))
    met, pairs, most, repeated, rights_met, most_lefts = (int(value or 0) for value in row)
    rows = (by_key.left_rows, by_key.right_rows)
    unmatched = (by_key.left_rows - met, by_key.right_rows - rights_met)
    return KeyCounts(*rows, *unmatched, pairs, most_lefts, most, most_lefts, most, repeated)


def _comparable(
    sides: Sequence[Side], relations: Relations, dialect: str, warehouse: Warehouse
) -> list[Side]:
    """The two sides, with their keys in the types in which the join compares them."""
    terms = [(key, relations(side.node)) for side in sides for key in side.keys]
    types, size = warehouse.types(terms), len(sides[0].keys)
    common = [coerced_type(dialect, types[n], types[size + n]) for n in range(size)]

    def cast(key: str, to: str | None) -> str:
        return f"cast({key} as {to})" if to else key

    return [replace(side, keys=tuple(map(cast, side.keys, common))) for side in sides]


def measure(join: Join, relations: Relations, dialect: str, warehouse: Warehouse) -> JoinMeasures:
    """Count the keys. Run the join itself only where the counts cannot say if it fans out."""
    measured = JoinMeasures()
    with suppress(Unresolved):
        _doubt_text_keys(join, relations, warehouse)
    if join.unique_by_construction:
        return measured
    try:
        if join.right:
            for left in join.lefts:
                measured.counts.append(
                    _count(join, left, join.right, relations, dialect, warehouse)
                )
    except Unresolved as reason:
        return JoinMeasures(error=str(reason))
    if join.trial and not _counts_settle_it(join, measured.counts):
        try:
            rows_in, rows_out = warehouse.row(join.trial)
            measured.trial = (int(rows_in), int(rows_out))
        except Unresolved as reason:
            measured.error = str(reason)
    return measured


def _doubt_text_keys(join: Join, relations: Relations, warehouse: Warehouse) -> None:
    """'7' and '007' are two groups, and both equal the number 7."""
    if not (join.unique_by_construction and join.equi and join.right and join.lefts):
        return
    sides = (join.lefts[0], join.right)
    types = warehouse.types([(key, relations(side.node)) for side in sides for key in side.keys])
    is_text, size = [kind_of_type(name) == "text" for name in types], len(join.right.keys)
    if any(left > right for left, right in zip(is_text, is_text[size:], strict=False)):
        join.left_unique = None
    if any(left < right for left, right in zip(is_text, is_text[size:], strict=False)):
        join.right_unique = None


def _counts_settle_it(join: Join, counts: list[KeyCounts]) -> bool:
    if not counts or not join.right:
        return False
    only_fewer = not (join.right.flow.grows or join.right.flow.through)
    return join.direct or (only_fewer and all(c.most_right_matched <= 1 for c in counts))
