"""Spark with a Hive metastore."""

from seamgate.engines.spark.engine import Spark

__all__ = ["Spark"]
