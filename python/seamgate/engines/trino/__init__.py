"""Trino with Iceberg."""

from seamgate.engines.trino.engine import Trino

__all__ = ["Trino"]
