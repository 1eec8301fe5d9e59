"""On an adapter that has no engine, the command refuses by name."""

import sys
from dataclasses import dataclass
from functools import partial

import pytest

from harness.gate import published

pytestmark = pytest.mark.engines("duckdb")

BORROWED = [
    *("list_schemas", "list_relations_without_caching", "create_schema", "create_view_as"),
    *("create_table_options", "rename_relation", "drop_relation"),
]
"""What dbt needs of an adapter to build a view."""


def install_adapter(name):
    """DuckDB's adapter under another name, registered as dbt finds any other."""
    from types import ModuleType

    from dbt.adapters.base import AdapterPlugin
    from dbt.adapters.duckdb import DuckDBAdapter, DuckDBConnectionManager, DuckDBCredentials
    from dbt.include.duckdb import PACKAGE_PATH

    class Connections(DuckDBConnectionManager):
        TYPE = name

    class Adapter(DuckDBAdapter):
        ConnectionManager = Connections

    @dataclass
    class Credentials(DuckDBCredentials):
        @property
        def type(self):
            return name

    Adapter.__name__ = f"{name.title()}Adapter"
    module = ModuleType(f"dbt.adapters.{name}")
    module.Plugin, module.version = AdapterPlugin(Adapter, Credentials, PACKAGE_PATH), "1.0.0"
    for part in ("", ".__about__", ".__version__"):
        sys.modules[module.__name__ + part] = module


def test_promote_names_the_adapter_and_those_that_work(project):
    project.model("orders", "select 1 as id", config=published("table"))
    project.dbt("build")
    project.profile(prod=project.warehouse.output() | {"type": "teal"})
    refused = project.start("seamgate", "promote", before=partial(install_adapter, "teal")).wait()
    assert refused.code == 2
    assert refused.text == (
        "Error: The seamgate command does not work on teal, the adapter of target prod. "
        "It works on: duckdb, postgres, trino, snowflake, bigquery, spark."
    )
    assert project.warehouse.relations(f"{project.schema}_published") == set()


def test_the_package_breaks_no_build_until_a_model_is_published(project):
    def build():
        return project.start("dbt", "build", before=partial(install_adapter, "teal")).wait()

    project.profile(prod=project.warehouse.output() | {"type": "teal"})
    borrowed = "{% macro teal__X() %}{{ return(dbt.duckdb__X(*varargs, **kwargs)) }}{% endmacro %}"
    project.write("macros/teal.sql", "\n".join(borrowed.replace("X", name) for name in BORROWED))
    project.model("orders", "select 1 as id", config={"materialized": "view"})
    built = build()
    assert built.code == 0, built.output
    project.model("orders", "select 1 as id", config=published("view"))
    refused = build()
    assert refused.code != 0 and "seamgate cannot publish on teal" in refused.text


def connect_nowhere():
    import duckdb

    def refuse(*args, **options):
        sys.exit("It tried to connect.")

    duckdb.connect = refuse


def test_motherduck_and_ducklake_are_refused_before_they_are_opened(project):
    project.model("orders", "select 1 as id", config=published("table"))
    project.dbt("build")
    for path, name in (("md:warehouse", "MotherDuck"), ("ducklake:warehouse.ducklake", "DuckLake")):
        project.profile(prod=project.warehouse.output() | {"path": path})
        for args in (["promote"], ["rollback", "--reason", "wrong"]):
            refused = project.start("seamgate", *args, before=connect_nowhere).wait()
            assert (refused.code, f"prod is in {name}, where" in refused.text) == (2, True)
