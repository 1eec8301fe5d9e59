"""Count a join's keys in the warehouse, the way the cardinality check will. Only selects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from seamgate.commands.suggest.joins import Join, Side, Unresolved
from seamgate.commands.terms import coerced_type, types_query

# Runs a query that returns one row. Raises Unresolved if the warehouse rejects the query.
FetchRow = Callable[[str], Sequence[Any]]


@dataclass(frozen=True)
class KeyCounts:
    """`most_*` is the most rows that share a key; `*_matched`, a key that the other side has."""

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


def counts_sql(left: Side, right: Side, null_safe: bool, relations: Mapping[str, str]) -> str:
    keys = [f"key_{number}" for number in range(1, len(left.keys) + 1)]

    def rows(side: Side, is_left: int) -> str:
        parts = ", ".join(f"{part} as {key}" for part, key in zip(side.keys, keys, strict=True))
        where = f" where {side.where}" if side.where else ""
        return f"select {parts}, {is_left} as is_left from {relations[side.node]}{where}"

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


def _comparable(
    sides: Sequence[Side], relations: Mapping[str, str], dialect: str, fetch: FetchRow
) -> list[Side]:
    """The two sides, with their keys in the types in which the join compares them."""
    terms = [(key, relations[side.node]) for side in sides for key in side.keys]
    types, size = fetch(types_query(dialect, terms)), len(sides[0].keys)
    common = [coerced_type(dialect, types[n], types[size + n]) for n in range(size)]

    def cast(key: str, to: str | None) -> str:
        return f"cast({key} as {to})" if to else key

    return [replace(side, keys=tuple(map(cast, side.keys, common))) for side in sides]


def measure(
    join: Join, relations: Mapping[str, str], dialect: str, fetch: FetchRow
) -> JoinMeasures:
    """Count the keys. Run the join itself only where the counts cannot say if it fans out."""
    measured = JoinMeasures()
    if join.unique_by_construction:
        return measured
    try:
        if join.right:
            for left in join.lefts:
                ours, theirs = _comparable([left, join.right], relations, dialect, fetch)
                row = fetch(counts_sql(ours, theirs, join.null_safe, relations))
                measured.counts.append(KeyCounts(*(int(value or 0) for value in row)))
    except Unresolved as reason:
        return JoinMeasures(error=str(reason))
    if join.trial and not _counts_settle_it(join, measured.counts):
        try:
            rows_in, rows_out = fetch(join.trial)
            measured.trial = (int(rows_in), int(rows_out))
        except Unresolved as reason:
            measured.error = str(reason)
    return measured


def _counts_settle_it(join: Join, counts: list[KeyCounts]) -> bool:
    if not counts or not join.right:
        return False
    only_fewer = not (join.right.flow.grows or join.right.flow.through)
    return join.direct or (only_fewer and all(c.most_right_matched <= 1 for c in counts))
