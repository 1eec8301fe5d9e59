"""Keys and their counts in words, for cardinality and reconciliation."""

from collections.abc import Mapping, Sequence
from typing import Any

from seamgate.checks.finding import Cell, Row, count
from seamgate.contract import as_list


def key_names(arguments: Mapping[str, Any], name: str = "keys") -> list[str]:
    """A check declared under a column has that column as its key."""
    declared = arguments.get(name) or arguments.get("keys") or arguments.get("column_name")
    return [str(part).strip() for part in as_list(declared)]


def key_of(row: Row) -> list[Cell]:
    parts = sum(name.startswith("key_") and name[4:].isdigit() for name in row)
    return [row[f"key_{number}"] for number in range(1, parts + 1)]


def key_headings(names: Sequence[str], row: Row) -> list[str]:
    """The user's own names, unless Jinja stood for a list, whose items only dbt knows."""
    parts = len(key_of(row))
    return list(names) if len(names) == parts else [f"key_{n}" for n in range(1, parts + 1)]


def worst_first(evidence: Sequence[Row], counts: Sequence[str]) -> list[Row]:
    """The rows that stand for a key: most rows first, then by key, with NULL last."""

    def place(row: Row) -> tuple[int, list[tuple[bool, bool, Cell]]]:
        key = [(part is None, isinstance(part, str), part) for part in key_of(row)]
        return -sum(count(row, name) for name in counts), key

    return sorted((row for row in evidence if row.get(counts[0]) is not None), key=place)


def filtered(relation: Any, where: Any) -> str:
    return f"{relation} where {where}" if where else str(relation)
