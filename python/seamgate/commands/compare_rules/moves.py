"""Count how identifiers move between two queries of decisions."""

from collections.abc import Sequence

from seamgate.commands.terms import term, unknown_names
from seamgate.engines.base import Engine
from seamgate.errors import ConfigError
from seamgate.results import MovedIdentifiers

ABSENT = "absent"


def count_moves(
    engine: Engine, before: str, after: str, keys: Sequence[str] | None
) -> list[MovedIdentifiers]:
    """Most first. Without `keys` no identifier is on both sides, and each side is only totalled."""
    parts = ["seamgate_side"] if keys is None else _key_sql(engine, after, keys)
    rows = engine.driver.query(_moves_sql(before, after, parts)).rows
    moves = [_move(a or ABSENT, b, c or ABSENT, d, int(count)) for a, b, c, d, count in rows]
    return sorted(moves, key=lambda move: (-move.identifiers, repr(move)))


def _move(
    old: str, old_reason: str | None, new: str, new_reason: str | None, count: int
) -> MovedIdentifiers:
    """The rule that moves them is the one that lets go, if they move toward acceptance."""
    rule = new_reason or old_reason
    if old != new and "rejected" in (old, new):
        rule = old_reason if old == "rejected" else new_reason
    return MovedIdentifiers(old, old_reason, new, new_reason, count, rule)


def _key_sql(engine: Engine, query: str, keys: Sequence[str]) -> list[str]:
    """As in the contract, a key is the column of that name in any letter case, or else SQL."""
    columns = engine.driver.query(f"select * from (\n{query}\n) as decisions where 1 = 0").columns
    if unknown := unknown_names(columns, keys):
        raise ConfigError(f"The model has to keep its key {unknown[0]}, to pair its decisions by.")
    return [term(engine.dialect, columns, key) for key in keys]


def _moves_sql(before: str, after: str, parts: Sequence[str]) -> str:
    """Rows with no identifier can share a key, so each side's are paired off in turn."""
    names = ", ".join(f"key_{number}" for number in range(len(parts)))
    keys = ", ".join(f"{part} as key_{number}" for number, part in enumerate(parts))
    sides = " union all ".join(
        f"select seamgate_side, {keys}, seamgate_decision as decision, seamgate_reason as reason "
        f"from (\n{query}\n) as decisions cross join (select {side} as seamgate_side) as sides"
        for side, query in enumerate((before, after))
    )
    return f"""
        with both_sides as ({sides}),
        numbered as (
            select *, row_number() over (
                partition by {names}, seamgate_side order by decision, reason
            ) as turn
            from both_sides
        ),
        paired as (
            select
                max(case when seamgate_side = 0 then decision end) as old_decision,
                max(case when seamgate_side = 0 then reason end) as old_reason,
                max(case when seamgate_side = 1 then decision end) as new_decision,
                max(case when seamgate_side = 1 then reason end) as new_reason
            from numbered
            group by {names}, turn
        )
        select old_decision, old_reason, new_decision, new_reason, count(*)
        from paired
        group by 1, 2, 3, 4
    """
