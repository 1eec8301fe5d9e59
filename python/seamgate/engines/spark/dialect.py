"""How SQL is written for Spark."""

from typing import ClassVar

from seamgate.engines.dialect import BACKSLASH_ESCAPES, Dialect

_EXACTLY = (
    "map('ignoreNullFields', 'false', 'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS', "
    "'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS', 'timeZone', 'UTC')"
)
"""Without these, JSON leaves out microseconds and null fields."""


class SparkDialect(Dialect):
    sqlglot = "spark"
    writes_comments = False  # A column's comment follows it into a copy and a view.
    utc_now = (
        "(timestamp_ntz '1970-01-01' + unix_micros(current_timestamp()) "
        "* interval '0.000001' second)"
    )
    """With no zone in it: a view would mix its creator's with its reader's."""
    types: ClassVar = {
        **Dialect.types,
        "text": "string",
        "float": "double",
        "time": "timestamp_ntz",
        "instant": "timestamp",
    }
    time_keyword = "timestamp_ntz"
    escapes = BACKSLASH_ESCAPES | {"$": r"\u0024"}  # It replaces `${x}` even inside a literal.
    epoch_seconds = "timestampdiff(second, timestamp_ntz '1970-01-01', {})"
    from_epoch = "timestamp_seconds({})"
    trim = "btrim({}, {})"
    ltrim = "trim(leading {1} from {0})"
    lines = "(select explode(split({}, '[|]')) as line) as listed"
    json = f"to_json({{}}, {_EXACTLY})"

    def quote(self, identifier: str) -> str:
        return "`" + identifier.replace("`", "``") + "`"

    def exactly(self, value: str, kind: str) -> str:
        return f"({value} collate utf8_binary)" if " collate " in kind else value

    def with_zone(self, time: str, kind: str) -> str:
        """PyHive gives an instant as the session's clock shows it, without the zone."""
        iso = self.literal("yyyy-MM-dd HH:mm:ss.SSSSSSxxx")
        return f"date_format({time}, {iso})" if kind == "timestamp" else time

    def seconds_since(self, timestamp: str) -> str:
        return f"timestampdiff(second, {timestamp}, {self.utc_now})"


DIALECT = SparkDialect()
