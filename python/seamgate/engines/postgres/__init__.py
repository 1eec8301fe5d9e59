"""PostgreSQL."""

from seamgate.engines.postgres.engine import Postgres

__all__ = ["Postgres"]
