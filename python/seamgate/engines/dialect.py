"""How SQL is written for an engine: names, literals and the clock."""

from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from typing import ClassVar

from seamgate.relation import Relation


class Dialect:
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
        return "'" + str(value).replace("'", "''").replace("\0", "\ufffd") + "'"

    def literals(self, values: Iterable[object]) -> str:
        """The inside of an `in (...)`. With no values, nothing matches."""
        return ", ".join(map(self.literal, values)) or "null"

    def seconds_since(self, timestamp: str) -> str:
        return f"cast(extract(epoch from {self.utc_now} - {timestamp}) as bigint)"

    def key(self, relation: Relation) -> Relation:
        """Equal for two spellings of one relation."""
        return relation.folded()
