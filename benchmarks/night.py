"""A whole night on TPC-H, what its stamps cost, and a promotion of what has not changed."""

import os
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks import tpch
from benchmarks.measure import (
    ENGINE_NAMES,
    Figure,
    Settings,
    declare_sources,
    figure,
    millions,
    new_project,
    server_port,
    together,
)
from benchmarks.process import cost
from harness.gate import published, ref, source
from harness.project import Project

ORDERS = 10_000_000
JOIN = (
    "select o.order_id, o.customer_id, c.region, o.order_id % 997 as amount "
    "from {{ ref('orders') }} as o left join {{ ref('customers') }} as c using (customer_id)"
)
NEWER = (
    "{% if is_incremental() %} where order_id > (select max(order_id) from {{ this }}) {% endif %}"
)
SEAM = {"left": "ref('orders')", "right": "ref('customers')", "keys": ["customer_id"]}
SAME_ROWS = (
    "select 1 as differs where (select count(*) from {{ ref('fct') }}) "
    "<> (select count(*) from {{ ref('orders') }})"
)


def figures(settings: Settings) -> Iterator[Figure]:
    for engine in ("duckdb", "postgres"):
        if engine in settings.engines:
            with server_port(engine) as port:
                yield from nights(settings, engine, port)


def nights(settings: Settings, engine: str, port: int) -> Iterator[Figure]:
    unchanged = []
    for orders in (settings.rows(ORDERS), settings.rows(ORDERS) // 100):
        with ExitStack() as stack:
            project = stack.enter_context(new_project(engine, port))
            tpch.load(project, orders)
            rounds = [night(project) for _ in range(settings.repeats + 1)][1:]
        plain, build, unstamped, promote, again = zip(*rounds, strict=True)
        unchanged.append(again)
        size = f"{ENGINE_NAMES[engine]}, {millions(orders)} orders"
        whole = together(build, promote)
        yield figure(f"A night, {size}", "dbt's own tests", 1.25, whole, plain)
        yield figure(f"Its `dbt build`, {size}", "dbt's own tests", None, build, plain)
        yield figure(f"Its `dbt build`, {size}", "less its hooks", 1.1, build, unstamped)
    work = f"`promote` of an unchanged incremental, {ENGINE_NAMES[engine]}"
    yield figure(work, "a hundredth of the rows", 1.5, *unchanged)


def night(project: Project) -> tuple[float, ...]:
    """The seconds of: dbt alone; seamgate's build, and that less its hooks; its promotion; and
    the promotion of an incremental that got no new rows."""

    def seconds(program: str, *args: str) -> float:
        os.sync()
        return cost(project.folder, program, *args).seconds

    def build(is_gated: bool) -> float:
        declare(project, is_gated)
        project.dbt("parse")
        return seconds("dbt", "build")

    # Each builds in a schema of its own, and so takes the same increment.
    raw = project.warehouse.raw
    project.sql(
        f"insert into {raw}.orders select order_id + (select max(order_id) from {raw}.orders), "
        f"customer_id from {raw}.orders limit 1000"
    )
    builds = [build(False), build(True)]
    results = project.artifact("run_results")["results"]
    hooks = [r["execution_time"] for r in results if r["unique_id"].startswith("operation.")]
    assert len(hooks) == 2, hooks
    builds.append(builds[1] - sum(hooks))
    promote = seconds("seamgate", "promote")
    project.dbt("build", "--select", "events")
    return *builds, promote, seconds("seamgate", "promote")


def declare(project: Project, is_gated: bool) -> None:
    """Two staging tables, their join, an incremental over it, and a sum."""
    project.configure(vars={"seamgate_targets": ["prod" if is_gated else "none"]})
    schema = project.schema + ("" if is_gated else "_plain")
    project.profile(prod=project.warehouse.output() | {"schema": schema, "threads": 2})
    declare_sources(project, {"orders": [], "customer": []})
    key = [{"name": "order_id", "data_tests": ["unique", "not_null"]}]
    seam = {"seamgate.cardinality": {"arguments": SEAM | {"relationship": "many_to_one"}}}
    found = {"relationships": {"arguments": {"to": "ref('customers')", "field": "customer_id"}}}
    dbts = [{"name": "customer_id", "data_tests": [found]}]
    once = [{"name": "customer_id", "data_tests": ["unique"]}]
    customers = source("customer").replace("*", "customer_id, customer_id % 25 as region")
    project.model("orders", source("orders"), columns=key + ([] if is_gated else dbts))
    project.model("customers", customers, columns=[] if is_gated else once)
    project.model("fct", JOIN, config=published("table"), data_tests=[seam] if is_gated else [])
    project.model("events", f"{ref('fct')} {NEWER}", config=published("incremental"), columns=key)
    total = "select region, sum(amount) as amount from {{ ref('fct') }} group by region"
    project.model("revenue", total, config=published("table"))
    project.write("tests/same_rows.sql", f"{{{{ config(enabled={not is_gated}) }}}} {SAME_ROWS}")
