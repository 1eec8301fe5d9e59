"""Find the Trino views whose readers do not all see the same rows."""

import re
from collections.abc import Mapping
from dataclasses import replace

from seamgate.engines.base import Engine
from seamgate.engines.standing import SAME_FOR_ALL, Standing
from seamgate.errors import StatementError
from seamgate.relation import Relation

# Trino tells this nowhere but in `show create view`.
_INVOKER = re.compile(r"\sSECURITY INVOKER AS\n")


def screened(engine: Engine, found: Mapping[Relation, Standing]) -> dict[Relation, Standing]:
    dialect = engine.dialect
    reads: dict[Relation, set[Relation]] = {}
    why: dict[Relation, str] = {}
    level = found
    while views := {r: s.definition for r, s in level.items() if s.definition and r not in reads}:
        shown = engine.driver.try_all(f"show create view {dialect.name(view)}" for view in views)
        for (view, query), ddl in zip(views.items(), shown, strict=True):
            reads[view] = dialect.reads(query, view)
            if isinstance(ddl, StatementError) or _INVOKER.search(ddl.rows[0][0]):
                why[view] = "may run with its reader's rights"
            elif _asks_who(engine, query):
                why[view] = "depends on who reads it"
        level = engine.inspect(relation for view in views for relation in reads[view])

    def restriction(view: Relation) -> str | None:
        beneath = [view]
        for relation in beneath:
            if relation in why:
                way = f"reads {relation}, which " * (relation != view)
                return f"{way}{why[relation]}, {SAME_FOR_ALL}"
            beneath += sorted(reads.get(relation, set()).difference(beneath))
        return None

    return {r: replace(standing, restriction=restriction(r)) for r, standing in found.items()}


def _asks_who(engine: Engine, query: str) -> bool:
    from sqlglot import exp

    tree = engine.dialect.parse(query)
    return tree is not None and any(
        isinstance(call, exp.CurrentUser) or call.name.lower() == "current_groups"
        for call in tree.find_all(exp.CurrentUser, exp.Anonymous)
    )
