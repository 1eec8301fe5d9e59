"""Recognise the joins that a cardinality check already covers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from seamgate.commands.suggest.expressions import conjuncts, spell
from seamgate.commands.suggest.joins import Join, Side
from seamgate.commands.suggest.versions import Expr

SAME, OTHER_FILTERS, PART_OF_KEY, ONE_SIDE = range(4)


@dataclass(frozen=True)
class Declared:
    name: str
    left: Side
    right: Side
    relationship: str
    checks_output: bool
    output: str | None = None
    """The CTE whose rows it counts, as a side's node."""
    condition: str | None = None


def match_declared(
    joins: list[Join], declared: list[Declared], dialect: str
) -> dict[int, Declared]:
    """Closest matches first, so that of two joins that differ only by a filter the right one wins.

    A declaration covers several joins only when it describes each of them exactly.
    """
    candidates = sorted(
        (distance, is_reversed, index, place)
        for (index, check), (place, join) in product(enumerate(declared), enumerate(joins))
        for distance, is_reversed in _distances(check, join, dialect)
    )
    matched: dict[int, Declared] = {}
    used = set()
    for distance, is_reversed, index, place in candidates:
        if distance == SAME or (index not in used and joins[place].number not in matched):
            check = declared[index]
            if is_reversed:
                sides = reversed(check.relationship.split("_to_"))
                check = replace(check, relationship="_to_".join(sides))
            matched.setdefault(joins[place].number, check)
            used.add(index)
    return matched


def _distances(check: Declared, join: Join, dialect: str) -> Iterator[tuple[int, bool]]:
    """Each with whether the check has the join's sides the other way round."""
    is_to_one = check.relationship.endswith("to_one")
    if _pairs_rows(join) and not (check.condition or is_to_one):
        return  # It would pass however the ranges overlap.
    lefts = [form for side in join.lefts for form in (side, *side.also)]
    # A check on one branch of a union says nothing of a key that is in two.
    rights = [join.right, *(f for f in join.right.also if not f.flow.grows)] if join.right else []
    if is_to_one and not check.condition and check.left == check.right:
        for right in rights:  # A side against itself has each key once, whatever joins it.
            is_keyed = set(_columns(check.right, dialect)) <= set(_columns(right, dialect))
            is_wider = _filters(check.right, dialect) <= _filters(right, dialect)
            if _node(check.right) == _node(right) and is_keyed and is_wider:
                yield SAME, False
    if join.no_left:
        lefts = []
    if not (lefts and rights):
        for mine, theirs in [*product([check.left], lefts), *product([check.right], rights)]:
            same_keys = set(_columns(mine, dialect)) == set(_columns(theirs, dialect))
            if _node(mine) == _node(theirs) and same_keys:
                yield ONE_SIDE, False
    for one, other in product(lefts, rights):
        for left, right in ((one, other), (other, one)):
            if (_node(check.left), _node(check.right)) != (_node(left), _node(right)):
                continue
            if left is one and _is_blinkered(check.right, right, join, dialect):
                continue
            checked, joined = _pairs(check.left, check.right, dialect), _pairs(left, right, dialect)
            if checked == joined:
                sides = ((check.left, left), (check.right, right))
                same = all(_filters(a, dialect) == _filters(b, dialect) for a, b in sides)
                conditions = (check.condition, join.condition(one, other))
                same &= len({text and _parsed(text, dialect) for text in conditions}) == 1
                # A model may have the join both ways round, and those are two joins.
                yield SAME if same and left is one else OTHER_FILTERS, left is not one
            elif checked and checked < joined:
                yield PART_OF_KEY, left is not one


def _is_blinkered(checked: Side, joined: Side, join: Join, dialect: str) -> bool:
    """Whether the check leaves out right rows by a column that the join does not look at."""

    def names(*texts: str) -> set[str]:
        return set().union(*_columns(Side("", texts), dialect))

    read = join.filtered | names(*joined.filters, *joined.keys, *joined.operands)
    return not (joined.flow.drops or names(*checked.filters) <= read)


def _pairs_rows(join: Join) -> bool:
    """Whether more than its keys decides which right rows it takes."""
    return bool(join.residual or (join.right and join.right.operands))


def _node(side: Side) -> str:
    return side.node.lower() if side.is_cte else side.node


def _pairs(left: Side, right: Side, dialect: str) -> set[tuple[frozenset[str], frozenset[str]]]:
    return set(zip(_columns(left, dialect), _columns(right, dialect), strict=False))


def _columns(side: Side, dialect: str) -> list[frozenset[str]]:
    """Keys are compared by the columns they read, since a person may leave a cast out."""
    return [
        frozenset(column.name.lower() for column in _parsed(key, dialect).find_all(exp.Column))
        for key in side.keys
    ]


def _filters(side: Side, dialect: str) -> set[str]:
    parts = conjuncts(*(_parsed(text, dialect) for text in side.filters))
    return {spell(part, dialect) for part in parts}


def _parsed(text: str, dialect: str) -> Expr:
    try:
        return normalize_identifiers(sqlglot.parse_one(text, dialect), dialect)
    except SqlglotError:
        return exp.column(text, quoted=True)
