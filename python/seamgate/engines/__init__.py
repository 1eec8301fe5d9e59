"""One small class per engine, holding what differs. `open_engine` is the way to a warehouse."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from seamgate.engines.base import Engine
from seamgate.engines.bigquery import BigQuery
from seamgate.engines.duckdb import DuckDB
from seamgate.engines.postgres import Postgres
from seamgate.engines.snowflake import Snowflake
from seamgate.engines.spark import Spark
from seamgate.engines.trino import Trino
from seamgate.project.connection import connect
from seamgate.project.settings import Settings

ENGINES: dict[str, type[Engine]] = {
    "duckdb": DuckDB,
    "postgres": Postgres,
    "trino": Trino,
    "snowflake": Snowflake,
    "bigquery": BigQuery,
    "spark": Spark,
}


@contextmanager
def open_engine(
    settings: Settings, *, create: bool = False, is_lazy: bool = False
) -> Iterator[Engine]:
    """If `is_lazy`, it connects with its first statement."""
    with connect(settings, ENGINES, create=create) as connection:
        engine = ENGINES[connection.adapter](connection)
        with closing(engine.driver):
            if not is_lazy:
                engine.driver.open()
            yield engine
