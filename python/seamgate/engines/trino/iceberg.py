"""What an Iceberg table can store, and how one was defined."""

import re
from dataclasses import dataclass

_WIDER = {
    r"\b(tinyint|smallint)(?=[,)]|$)": "integer",
    r"\b(var)?char\(\d+\)": "varchar",
    r"\b(time|timestamp)\(\d+\)": r"\1(6)",
    r"\bunknown(?=[,)]|$)": "varchar",
}
_AS_TEXT = re.compile(r"interval .*|ipaddress|time\(\d+\) with time zone", re.IGNORECASE)
_STRING = r"(?:U&)?'(?:[^']|'')*'"
_QUOTED = r'"(?:[^"]|"")*"'


def storable(column: str, kind: str) -> str:
    """SQL for a column's values, in the nearest type that Iceberg has."""
    if kind == "json":
        return f"json_format({column})"
    if _AS_TEXT.fullmatch(kind):
        return f"cast({column} as varchar)"
    wider = kind
    for pattern, replacement in _WIDER.items():
        wider = re.sub(pattern, replacement, wider)
    return column if wider == kind else f"cast({column} as {wider})"


@dataclass(frozen=True)
class Definition:
    """The parts of `show create table`, as SQL."""

    columns: str
    settings: str
    """The comment and the properties, without the location."""


def read_definition(ddl: str) -> Definition:
    parts = re.fullmatch(
        rf"CREATE TABLE (?:{_QUOTED}|[^(\"])+(?P<columns>\(\n.*?\n\))"
        rf"(?P<comment>\nCOMMENT {_STRING})?(?:\nWITH \(\n(?P<properties>.*)\n\))?",
        ddl.strip(),
        re.DOTALL,
    )
    assert parts, ddl
    properties = [line.strip() for line in (parts["properties"] or "").split(",\n") if line]
    locations = [line for line in properties if re.match(r"(\w+_)?location =", line)]
    kept = ", ".join(line for line in properties if line not in locations)
    return Definition(
        parts["columns"],
        (parts["comment"] or "") + (f" with ({kept})" if kept else ""),
    )
