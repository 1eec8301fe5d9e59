"""The unique key that a table's rows bear today, and that is the most likely to last."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from seamgate.commands.suggest.joins import Unresolved
from seamgate.commands.suggest.outcomes import UniqueKey
from seamgate.commands.suggest.query import as_people_write, identifier

_ID = re.compile(r"(id|key)(_?\d+)?$", re.I)
_QUALIFYING = re.compile(
    r"(code|number|_no|_nr|sku|type|date|day|time|_at|_on|_from|version)$", re.I
)
_OF_THE_LOAD = re.compile(r"^_|(loaded|synced|ingested|extracted)(_at)?$", re.I)


def candidates(table: str, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Its own id; a first column that is one; its ids with what qualifies them; the whole row.

    Any other columns that are unique today may be so by chance, and would cry wolf.
    """
    words = re.findall(r"[^\W_]+", table.lower())
    stems = ["".join(words[n:]) for n in range(len(words))]
    stems += [
        re.sub(end, to, s) for s in stems for end, to in (("ies$", "y"), ("s$", ""), ("es$", ""))
    ]
    own = {stem + end for stem in ("", *stems) for end in ("id", "key", "uuid")}
    data = tuple(column for column in columns if not _OF_THE_LOAD.search(column))
    yield from ((c,) for c in columns if re.sub(r"[\W_]", "", c.lower()) in own)
    yield from ((c,) for c in data[:1] if _ID.search(c))
    if any(map(_ID.search, data)):
        yield tuple(c for c in data if _ID.search(c) or _QUALIFYING.search(c))
    yield from filter(None, (data, tuple(columns)))


def find_key(
    found: UniqueKey,
    columns: Sequence[str],
    relation: str,
    dialect: str,
    fetch: Callable[[str], Sequence[Any]],
) -> None:
    for names in dict.fromkeys(candidates(found.table.name, columns)):
        keys = tuple(as_people_write(identifier(name), dialect) for name in names)
        counted = f"select count(*) as n, count({keys[0]}) as known from {relation}"
        try:
            most, least_known = fetch(
                f"select max(n), min(known) from ({counted} group by {', '.join(keys)}) as counted"
            )
        except Unresolved as reason:
            found.reason = f"it could not be measured: {reason}"
            continue
        if most is None:
            found.reason = "it is empty"
            return
        if most == 1:
            found.keys, found.has_nulls, found.reason = keys, not least_known, None
            return
        found.reason = "it has whole rows twice today"
