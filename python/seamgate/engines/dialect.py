"""How SQL is written for an engine: names, literals and the clock."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, ClassVar

from seamgate.relation import Relation

if TYPE_CHECKING:
    from sqlglot import exp

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
BACKSLASH_ESCAPES = {"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r"}


class Dialect:
    sqlglot: ClassVar[str]
    """Its name for this dialect."""
    utc_now: ClassVar[str] = "(current_timestamp at time zone 'UTC')"
    """SQL for the warehouse's clock, as a timestamp without a zone."""
    max_statement_bytes: ClassVar[int] = 800_000
    max_unions: ClassVar[int] = 200
    """How many tables one statement may read."""
    types: ClassVar[Mapping[str, str]] = {
        "text": "varchar",
        "int": "bigint",
        "float": "double precision",
        "time": "timestamp(6)",
        "instant": "timestamp with time zone",
        "bool": "boolean",
    }
    time_keyword: ClassVar[str] = "timestamp"
    """What the literal of a time without a zone begins with."""
    escapes: ClassVar[Mapping[str, str]] = {"'": "''"}
    """Within a literal, in order."""
    reading: ClassVar[str] = "select"
    """The privilege to read a view."""
    epoch_seconds: ClassVar[str] = "date_part('epoch', {})"
    from_epoch: ClassVar[str] = "to_timestamp({})"
    day: ClassVar[str] = "date '{}'"
    """A day that a column of any type of time can be compared with."""
    spells_floats: ClassVar[bool] = True
    """Whether a float's text has all its digits, where a cast to a decimal loses some."""
    writes_comments: ClassVar[bool] = True
    """Whether a copy and a view need `comment on` to keep a table's."""
    trim: ClassVar[str] = "trim({}, {})"
    ltrim: ClassVar[str] = "ltrim({}, {})"
    lines: ClassVar[str] = "unnest(string_to_array({}, '|')) as listed(line)"
    """What follows `from`, for a `line` of each part of a text."""
    field: ClassVar[str] = "split_part(line, ',', {})"
    json: ClassVar[str] = "to_json({})"
    digest: ClassVar[str]
    """Aggregates that are equal for equal rows of the table `whole_row`, in any order."""

    def quote(self, identifier: str) -> str:
        return '"' + identifier.replace('"', '""') + '"'

    def spelled(self, stored: str) -> str:
        """A name from the warehouse, as `quote` takes it."""
        return stored

    def name(self, relation: Relation) -> str:
        return ".".join(self.quote(part) for part in relation if part)

    def cast(self, value: str, kind: str) -> str:
        return f"cast({value} as {self.types[kind]})"

    @property
    def text_forms(self) -> Sequence[str]:
        """Ways to make text of a value. The last is for what is nested."""
        return (self.cast("{}", "text"), self.json)

    def has_json(self, kind: str) -> bool:
        """False for a type on which `json` fails only once it meets a row."""
        return True

    def exactly(self, value: str, kind: str) -> str:
        """A value of this type, in a form that equals only what a reader sees as the same."""
        return value

    def decimal(self, value: str, scale: int) -> str:
        return f"cast({value} as decimal(38, {scale}))"

    def name_in_view(self, relation: Relation) -> str:
        """How a stored view refers to a relation."""
        return self.name(relation)

    def literal(self, value: object) -> str:
        if value is None:
            return "null"
        if isinstance(value, bool | int | Decimal):
            return str(value).lower()
        if isinstance(value, float):
            return f"{value:.17e}"
        if isinstance(value, datetime):
            return f"{self.time_keyword} '{value.isoformat(' ', 'microseconds')}'"
        if isinstance(value, date):
            return f"date '{value}'"
        text = _UNSTORABLE.sub("\ufffd", str(value))
        for sign, escaped in self.escapes.items():
            text = text.replace(sign, escaped)
        return f"'{text}'"

    def literals(self, values: Iterable[object]) -> str:
        """The inside of an `in (...)`. With no values, nothing matches."""
        return ", ".join(map(self.literal, values)) or "null"

    def with_zone(self, time: str, kind: str) -> str:
        """So that a time of this type arrives with its zone, if it has one: as text if need be."""
        return time

    def seconds_since(self, timestamp: str) -> str:
        return f"cast(extract(epoch from {self.utc_now} - {timestamp}) as bigint)"

    def key(self, relation: Relation) -> Relation:
        """Equal for two spellings of one relation."""
        return relation.folded()

    def role(self, grantee: str) -> str:
        """The role that dbt means by an entry of `grants`."""
        return grantee

    def privilege(self, given: str) -> str:
        return given.lower()

    def granting(self, verb: str, privilege: str, view: Relation, role: str) -> str:
        way = "to" if verb == "grant" else "from"
        return f"{verb} {privilege} on {self.name(view)} {way} {self.quote(role)}"

    def commenting(
        self, kind: str, relation: Relation, comments: Mapping[str | None, str]
    ) -> Iterator[str]:
        name = self.name(relation)
        for column, text in comments.items() if self.writes_comments else ():
            what = f"column {name}.{self.quote(column)}" if column else f"{kind} {name}"
            yield f"comment on {what} is {self.literal(text)}"

    def parse(self, sql: str) -> "exp.Expr | None":
        """None if sqlglot cannot. It is slow to import, so most promotions never do."""
        import sqlglot

        try:
            return sqlglot.parse_one(sql, self.sqlglot)
        except sqlglot.errors.SqlglotError:
            return None

    def reads(self, sql: str, view: Relation) -> set[Relation]:
        """The tables in a view's query. What they leave unsaid is as in the view's own address."""
        from sqlglot import exp

        tables = tree.find_all(exp.Table) if (tree := self.parse(sql)) else ()
        names = ([self._as_written(part) for part in table.parts] for table in tables if table.name)
        return {Relation(*[*view[: 3 - len(parts)], *parts][-3:]) for parts in names}

    def _as_written(self, part: "exp.Expr") -> str:
        return self.spelled(part.name) if part.args.get("quoted") else str(part.name)
