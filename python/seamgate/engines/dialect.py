"""How SQL is written for an engine: names, literals and the clock."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, ClassVar

from seamgate.relation import Relation

if TYPE_CHECKING:
    from sqlglot import exp

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Dialect:
    sqlglot: ClassVar[str]
    """Its name for this dialect."""
    utc_now: ClassVar[str] = "(current_timestamp at time zone 'UTC')"
    """SQL for the warehouse's clock, as a timestamp without a zone."""
    max_statement_length: ClassVar[int] = 800_000

    def quote(self, identifier: str) -> str:
        return '"' + identifier.replace('"', '""') + '"'

    def name(self, relation: Relation) -> str:
        return ".".join(self.quote(part) for part in relation)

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
            return f"timestamp '{value.isoformat(' ', 'microseconds')}'"
        if isinstance(value, date):
            return f"date '{value}'"
        return "'" + _UNSTORABLE.sub("\ufffd", str(value)).replace("'", "''") + "'"

    def literals(self, values: Iterable[object]) -> str:
        """The inside of an `in (...)`. With no values, nothing matches."""
        return ", ".join(map(self.literal, values)) or "null"

    def seconds_since(self, timestamp: str) -> str:
        return f"cast(extract(epoch from {self.utc_now} - {timestamp}) as bigint)"

    def key(self, relation: Relation) -> Relation:
        """Equal for two spellings of one relation."""
        return relation.folded()

    def role(self, grantee: str) -> str:
        """The role that dbt means by an entry of `grants`."""
        return grantee

    def commenting(
        self, kind: str, relation: Relation, comments: Mapping[str | None, str]
    ) -> Iterator[str]:
        name = self.name(relation)
        for column, text in comments.items():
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
        return {Relation(t.catalog or view.database, t.db or view.schema, t.name) for t in tables}
