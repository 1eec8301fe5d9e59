"""What an argument means on a table, for the commands that write SQL without dbt.

macros/columns is the same for the checks.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Literal

from seamgate.engines.dialect import Dialect

TypeKind = Literal["float", "text", "time", "other"]
_KINDS: dict[TypeKind, str] = {
    "float": r"real|float\d*|double( precision)?",
    "text": r"(varchar|char|character|bpchar|text|citext|name|string|enum)\b.*(?<!\])",
    "time": r"date|datetime|timestamp.*(?<!\])",
}


def find_column(columns: Sequence[str], text: str) -> str | None:
    """The column of exactly that name, or of that name in lower case, or in any case."""
    name = unquoted(text)
    alike = [column for column in columns if _folded(column) == _folded(name)]
    exact = [spelling for spelling in (name, name.lower()) if spelling in alike]
    return next(iter(exact or (alike if len(alike) == 1 else [])), None)


def term(dialect: Dialect, columns: Sequence[str], text: str) -> str:
    """A column by its name, or else the project's own SQL."""
    column = find_column(columns, text.strip())
    return dialect.quote(column) if column else f"({text}\n)"


def unknown_names(columns: Sequence[str], texts: Iterable[str]) -> list[str]:
    """Those that can only be meant as a column, and are none."""
    names = (text for text in texts if re.fullmatch(r'[\w ]+|"[^"]+"', text))
    return [name for name in names if not find_column(columns, name)]


def unquoted(text: str) -> str:
    found = re.fullmatch(r'"(?:[^"]|"")+"|`(?:[^`]|``)+`', text)
    return text[1:-1].replace(text[0] * 2, text[0]) if found else text


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", unquoted(name).strip().lower())


def kind_of_type(name: str) -> TypeKind:
    return next((kind for kind, form in _KINDS.items() if re.fullmatch(form, name)), "other")


def coerced_type(adapter: str, left: str, right: str) -> str | None:
    """The type in which `=` compares the two, where a union of them would take another."""
    kinds = {kind_of_type(left), kind_of_type(right)}
    if left == right:
        return None
    if adapter in ("duckdb", "spark") and "text" in kinds and len(kinds) > 1:
        other = right if kind_of_type(left) == "text" else left
        return "double" if adapter == "spark" and other.startswith("decimal") else other
    if adapter == "postgres" and kinds == {"text"}:
        return "bpchar" if {left, right} == {"bpchar", "character varying"} else "text"
    if adapter == "postgres" and "float" in kinds and kinds <= {"float", "other"}:
        return "double precision"
    return None
