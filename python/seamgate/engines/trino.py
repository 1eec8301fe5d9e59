"""Trino with Iceberg."""

from seamgate.engines.base import Engine


class Trino(Engine):
    has_transactions = False
    utc_now = "cast(current_timestamp(6) at time zone 'UTC' as timestamp(6))"

    def seconds_since(self, timestamp: str) -> str:
        return f"date_diff('second', {timestamp}, {self.utc_now})"
