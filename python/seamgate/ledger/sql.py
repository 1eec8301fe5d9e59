"""Plain, portable SQL on the ledger's tables. Only the modules of this package use it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from seamgate.engines.base import Engine, NewRows
from seamgate.ledger.columns import COLUMNS
from seamgate.ledger.rows import ChangeRow, NodeRow, Row
from seamgate.ledger.scope import Scope, address
from seamgate.relation import Relation

R = TypeVar("R", bound=Row)
T = TypeVar("T")
Values = tuple[Any, ...]


@dataclass(frozen=True)
class Read(Generic[T]):
    """A query whose types are known, so that it can share a statement with others."""

    terms: tuple[tuple[str, str], ...]
    """Each column's SQL, and its type."""
    source: str
    """From the word `from` on."""
    decode: Callable[[list[Values]], list[T]] = field(compare=False)


class LedgerSql:
    def __init__(self, engine: Engine, database: str, schema: str) -> None:
        self.scope: Scope | None = None
        self.engine, self.database, self.schema = engine, database, schema
        self._fetched: dict[Read[Any], list[Values]] = {}
        self._decoded: dict[Read[Any], list[Any]] = {}

    def relation(self, name: str) -> Relation:
        return Relation(self.database, self.schema, name)

    def table(self, name: str) -> str:
        return self.engine.dialect.name(self.relation(name))

    def query(self, sql: str) -> list[tuple[Any, ...]]:
        """A row that is stored twice counts once: on Spark, an insert can be made again."""
        return list(dict.fromkeys(self.engine.driver.query(sql).rows))

    def matching(self, **columns: Iterable[object] | None) -> str:
        """A condition: each column has one of its values. None leaves a column free."""
        literals = self.engine.dialect.literals
        conditions = [
            f"{column} in ({literals(sorted(set(values), key=str))})"
            for column, values in columns.items()
            if values is not None
        ]
        return " and ".join(conditions) or "true"

    def roughly_ours(self, *, by_relation: bool = False) -> str:
        """A condition that lets through all that is in scope, and little else."""
        scope = self.scope
        if scope is None:
            return "true"
        relations = map(address, scope.nodes.values()) if by_relation and scope.nodes else None
        ours = self.matching(project=[scope.project], relation=relations)
        return f"(project is null or {ours})"

    def select(self, kind: type[R], where: str = "true", joined: str = "") -> list[R]:
        return self.in_scope(self.get(self.rows(kind, where, joined)))

    def in_scope(self, rows: Iterable[R]) -> list[R]:
        scope = self.scope
        return [r for r in rows if not (scope and isinstance(r, NodeRow)) or scope.has(r)]

    def columns(
        self, table: str, names: str, where: str = "true", *, source: str = ""
    ) -> Read[Values]:
        """Of the table, or of a `source` that has its columns."""
        quote = self.engine.dialect.quote
        terms = tuple((quote(name), COLUMNS[table][name]) for name in names.split())
        return Read(terms, f"from {source or self.table(table)} where {where}", list)

    def rows(self, kind: type[R], where: str = "true", joined: str = "") -> Read[R]:
        """Everyone's, oldest first."""
        source = f"{self.table(kind.TABLE)} as kept {joined}"
        read = self.columns(kind.TABLE, " ".join(kind.columns()), where, source=source)
        return Read(
            read.terms,
            read.source,
            lambda found: sorted(map(kind.from_stored, found), key=lambda row: row.change_id),
        )

    def latest(self, kind: type[R], keys: Iterable[str], where: str = "true") -> Read[R]:
        """For each value of the text columns `keys`, the rows of the last change that wrote any."""
        named = {f"key_{n}": f"coalesce({key}, '')" for n, key in enumerate(keys)}
        newest = (
            f"select {', '.join(f'{key} as {name}' for name, key in named.items())}, "
            f"max(change_id) as last_id from {self.table(kind.TABLE)} where {where} "
            f"group by {', '.join(named.values())}"
        )
        same = " and ".join(f"{key} = {name}" for name, key in named.items())
        return self.rows(
            kind, where, f"join ({newest}) as newest on change_id = last_id and {same}"
        )

    def get(self, read: Read[T], *along: Read[Any]) -> list[T]:
        """The answer is kept until `forget`. If it has to be fetched, so are those `along`."""
        if read not in self._decoded:
            if read not in self._fetched:
                self.fetch(read, *along)
            self._decoded[read] = read.decode(self._fetched[read])
        return list(self._decoded[read])

    def fetch(self, *reads: Read[Any]) -> None:
        """Those that are not kept yet, in one statement. Reads share the columns of each type."""
        places = {read: _places(read) for read in reads if read not in self._fetched}
        if not places:
            return
        shared = sorted({place for own in places.values() for place in own})
        blank = {place: self.engine.dialect.cast("null", place[0]) for place in shared}
        selects, found = [], {}
        for number, (read, own) in enumerate(places.items()):
            terms = blank | {place: sql for place, (sql, _) in zip(own, read.terms, strict=True)}
            selects.append(f"select {number}, {', '.join(terms.values())} {read.source}")
            found[read] = _Answer([1 + shared.index(place) for place in own], [])
        answers = list(found.values())
        for row in self.query(" union all ".join(selects)):
            columns, rows = answers[row[0]]
            rows.append(tuple([row[column] for column in columns]))
        self._fetched |= {read: answer.rows for read, answer in found.items()}

    def insert(self, rows: Iterable[Row]) -> None:
        """Each table's rows in order, and a change's header after all the others."""
        self.forget()
        by_table: dict[type[Row], list[list[Any]]] = defaultdict(list)
        for row in rows:
            by_table[type(row)].append(row.stored())
        new = {k: NewRows(self.relation(k.TABLE), k.columns(), by_table[k]) for k in by_table}
        headers = [new.pop(ChangeRow)] if ChangeRow in new else []
        self.engine.append(list(new.values()), headers)

    def forget(self) -> None:
        self._fetched.clear()
        self._decoded.clear()


class _Answer(NamedTuple):
    columns: Sequence[int]
    rows: list[Values]


def _places(read: Read[Any]) -> list[tuple[str, int]]:
    """Each column's type, and how many of that type there are up to it."""
    seen: Counter[str] = Counter()
    places = []
    for _, kind in read.terms:
        seen[kind] += 1
        places.append((kind, seen[kind]))
    return places
