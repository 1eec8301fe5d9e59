"""Pair the two sides' columns, and find a form in which the warehouse can compare each pair."""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from seamgate.commands.terms import find_column, kind_of_type
from seamgate.engines.base import Engine
from seamgate.engines.driver import QueryResult
from seamgate.engines.standing import Column, Standing
from seamgate.errors import ConfigError

_NUMBER = re.compile(r"u?(tiny|small|big|huge)?int(eger|\d+)?|(decimal|numeric|number)\b[^\[]*")
_WHOLE = re.compile(r"(big)?int(eger|64)?")
_DECIMAL = re.compile(r"decimal\((\d+), ?(\d+)\)")


@dataclass(frozen=True)
class Pair:
    before: Column
    after: Column
    forms: tuple[str, str] | None = None
    """Each side's SQL. None if the warehouse cannot compare them."""
    is_text: bool = False
    """Whether they were cast to text for that."""

    @property
    def name(self) -> str:
        return self.after.name

    @property
    def family(self) -> str | None:
        """Types of one family meet in `=` and in a union. None if these do not share one."""
        families = {_family(column.type) for column in (self.before, self.after)}
        return "text" if self.is_text else families.pop() if len(families) == 1 else None


def pair_columns(before: Standing, after: Standing) -> list[Pair]:
    """By name: exactly, or else in any letter case."""
    old, names = {column.name: column for column in before.columns}, dict(after.columns)
    spare = [name for name in old if name not in names]
    pairs = []
    for column in after.columns:
        name = column.name if column.name in old else find_column(spare, column.name)
        if name is not None:
            pairs.append(Pair(old[name], column))
            spare = [other for other in spare if other != name]
    return pairs


def chosen(option: str, typed: Sequence[str], columns: Sequence[str], where: str) -> list[str]:
    """The columns that an option names. A comma splits names, unless the whole is one."""
    found = []
    for text in typed:
        parts = [text] if find_column(columns, text) else re.findall(r'(?:"[^"]*"|[^,])+', text)
        for part in [part.strip() for part in parts if part.strip()] or [text]:
            if (name := find_column(columns, part)) is None:
                near = difflib.get_close_matches(part, columns, 5, 0)
                raise ConfigError(
                    f"{option} names {part!r}, which is not a column of {where}. "
                    f"The nearest are: {', '.join(near)}."
                )
            found.append(name)
    return list(dict.fromkeys(found))


def comparable(engine: Engine, tables: Sequence[str], pairs: Sequence[Pair]) -> list[Pair]:
    """Each in the first form that the warehouse can group and sort. These queries read no row."""

    def probe(some: Sequence[Pair]) -> str:
        sides = " union all ".join(
            "select "
            + ", ".join(f"{pair.forms[side]} as c{n}" for n, pair in enumerate(some) if pair.forms)
            + f" from {table} as seamgate_side where 1 = 0"
            for side, table in enumerate(tables)
        )
        names = ", ".join(f"c{n}" for n in range(len(some)))
        return f"select {names} from ({sides}) as sides group by {names} order by {names}"

    def settle(some: Sequence[Pair]) -> list[Pair]:
        """Halving finds the few odd columns of a wide table in few statements."""
        forms = [list(_forms(engine, pair)) for pair in some]
        for tried in [[each[0] for each in forms]] if some[1:] else [[form] for form in forms[0]]:
            if isinstance(engine.driver.try_all([probe(tried)])[0], QueryResult):
                return tried
        half = len(some) // 2
        return settle(some[:half]) + settle(some[half:]) if half else list(some)

    return settle(pairs) if pairs else []


def _forms(engine: Engine, pair: Pair) -> Iterator[Pair]:
    """A retyped column is compared by value if it can be, as 1 with 1.0; else as 7 with '7'."""
    before, after = (engine.dialect.quote(column.name) for column in (pair.before, pair.after))
    kinds = [column.type.lower() for column in (pair.before, pair.after)]
    sizes, text = map(_DECIMAL.fullmatch, kinds), engine.dialect.text_forms[0].format
    scales = {int(size[2]) for size in sizes if size and int(size[1]) <= 38}
    if len(scales) == 2:  # DuckDB would round the finer one, to fit both into 38 digits.
        widen = engine.dialect.decimal
        yield replace(pair, forms=(widen(before, max(scales)), widen(after, max(scales))))
    elif _WHOLE.fullmatch(kinds[0]) and kind_of_type(kinds[1]) == "float":
        yield replace(pair, forms=(text(before), _digits(engine, after)), is_text=True)
    elif _WHOLE.fullmatch(kinds[1]) and kind_of_type(kinds[0]) == "float":
        yield replace(pair, forms=(_digits(engine, before), text(after)), is_text=True)
    elif "real" in kinds and any(kind.startswith(("decimal", "numeric")) for kind in kinds):
        # As 8 bytes, the 11.15 of 4 bytes would be 11.149999618530273.
        cast = engine.dialect.cast
        yield replace(pair, forms=(cast(text(before), "float"), cast(text(after), "float")))
    elif pair.family:
        exactly = engine.dialect.exactly
        forms = exactly(before, pair.before.type), exactly(after, pair.after.type)
        yield replace(pair, forms=forms)
    texts = engine.dialect.text_forms[: None if all(map(engine.dialect.has_json, kinds)) else -1]
    for ours in texts:
        for theirs in texts:
            yield replace(pair, forms=(ours.format(before), theirs.format(after)), is_text=True)


def _digits(engine: Engine, number: str) -> str:
    """A float, spelled as an integer is if it is one. `=` would round the integer to a float."""
    cast = engine.dialect.cast
    is_whole = f"{number} = floor({number}) and abs({number}) < {2**63 - 1}"
    whole = cast(cast(number, "int"), "text")
    return f"case when {is_whole} then {whole} else {cast(number, 'text')} end"


def _family(type_name: str) -> str:
    name = type_name.lower()
    kind = kind_of_type(name)
    if kind == "float" or _NUMBER.fullmatch(name):
        return "number"
    if name == "time":
        return "time of day"
    return name if kind == "other" else kind
