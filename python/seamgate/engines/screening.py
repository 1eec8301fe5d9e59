"""Find the tables and views whose readers do not all see the same rows."""

from collections.abc import Callable, Container, Mapping
from dataclasses import replace
from typing import NamedTuple

from seamgate.engines.base import Engine
from seamgate.engines.standing import SAME_FOR_ALL, Found, Standing
from seamgate.relation import Relation


class Restriction(NamedTuple):
    why: str
    is_kept: bool = False
    """Whether a release has it too."""


def screened(
    engine: Engine,
    found: Found,
    known: Found,
    restrictions: Callable[[Found], Mapping[Relation, Restriction]],
    asking_who: Container[str],
) -> dict[Relation, Standing]:
    """A view has the restrictions of all that it reads, and one for a function `asking_who`."""
    key = engine.dialect.key
    by_key = {key(relation): standing for relation, standing in known.items()}
    reads: dict[Relation, set[Relation]] = {}
    level, everything = found, dict(found)
    while level:
        for relation, standing in level.items():
            query = standing.definition
            reads[relation] = engine.dialect.reads(query, relation) if query else set()
        new = set().union(*reads.values()) - reads.keys()
        level = {relation: by_key[key(relation)] for relation in new if key(relation) in by_key}
        level |= engine.inspect(new - level.keys())
        everything |= level
    own = dict(restrictions(everything) if everything else {})
    for relation, standing in everything.items():
        if standing.definition and _calls(engine, standing.definition, asking_who):
            own[relation] = Restriction("depends on who reads it")

    def restricted(top: Relation, standing: Standing) -> Standing:
        beneath = [top]
        for relation in beneath:
            if relation in own:
                way = f"reads {relation}, which " * (relation != top)
                why = f"{way}{own[relation].why}, {SAME_FOR_ALL}"
                is_kept = own[relation].is_kept and relation == top and standing.kind == "table"
                return replace(standing, restriction=why, is_restriction_kept=is_kept)
            beneath += sorted(reads.get(relation, set()).difference(beneath))
        return standing

    return {relation: restricted(relation, standing) for relation, standing in found.items()}


def _calls(engine: Engine, query: str, functions: Container[str]) -> bool:
    from sqlglot import exp

    tree = engine.dialect.parse(query)
    return tree is not None and any(
        (call.name if isinstance(call, exp.Anonymous) else call.sql_name()).lower() in functions
        for call in tree.find_all(exp.Func)
    )
