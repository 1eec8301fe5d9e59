"""The command on a real project: what it prints, pasted in, builds green."""

import pytest
import yaml

from harness.docs import blocks
from harness.warehouses import Table

ORDERS, CUSTOMERS = "{{ source('raw', 'orders') }}", "{{ source('raw', 'customers') }}"
LINES = "{{ source('raw', 'lines') }}"
MODELS = {
    "renamed": "{{ config(materialized='ephemeral') }} "
    f'select id as customer_id, "Home Region" as region from {CUSTOMERS} where is_current',
    "with_lines": "{{ config(materialized='ephemeral') }} "
    f"select o.order_id, l.amount from {ORDERS} o join {LINES} l on l.order_id = o.order_id",
    "fct_orders": f"""
        with orders as (select * from {ORDERS}),
        totals as (
            select order_id, sum(amount) as total from {{{{ ref('with_lines') }}}} group by 1
        )
        select o.order_id, buyer.region, totals.total
        from orders as o
        left join {{{{ ref('renamed') }}}} as buyer using (customer_id)
        left join {{{{ ref('renamed') }}}} as payer
            on cast(o.payer as integer) = payer.customer_id and payer.region <> 'it''s: #1'
        left join totals on totals.order_id = o.order_id
        where o.order_id < 100""",
    "history": f"""{{{{ config(materialized='incremental') }}}}
        select o.order_id from {ORDERS} o
        join {CUSTOMERS} c on o.customer_id = c.id and o.order_id between c.since and c.upto
        {{% if is_incremental() %}}
        where o.order_id > (select max(order_id) from {{{{ this }}}})
        {{% endif %}}""",
    "by_region_v1": "{{ config(materialized='view') }} "
    "select region, count(*) as n from {{ ref('fct_orders') }} f "
    f"join {ORDERS} o on o.order_id = f.order_id group by 1",
    "spine": f"select o.order_id from {ORDERS} o cross join {LINES} l",
}


@pytest.fixture(scope="module")
def shop(new_project):
    project = new_project()
    project.load(
        orders=Table(
            "order_id integer, customer_id integer, payer varchar",
            [(1, 1, "1"), (2, 1, "2"), (3, 2, None), (4, None, "9"), (200, 1, "1")],
        ),
        customers=Table(
            'id integer, "Home Region" varchar, is_current boolean, since integer, upto integer',
            [(1, "north", False, 0, 1), (1, "south", True, 2, 999), (2, "east", True, 0, 999)],
        ),
        lines=Table("order_id integer, amount integer", [(1, 5), (1, 6), (2, 7)]),
    )
    quote = project.warehouse.expression("'it''s'")[3:-2]  # As this engine escapes it.
    for name, sql in MODELS.items():
        project.write(f"models/{name}.sql", sql.replace("''", quote))
    versioned = {"name": "by_region", "versions": [{"v": 1}]}
    project.write("models/seams.yml", {"models": [versioned]})
    project.dbt("run")
    return project


def state(project):
    files = {path.name: path.read_bytes() for path in project.folder.glob("target/*.json")}
    return files, project.warehouse.relations(project.schema)


@pytest.fixture(scope="module")
def first(shop):
    before = state(shop)
    finished = shop.seamgate("suggest")
    return finished, before, state(shop)


def seams(text):
    return {
        test["seamgate.cardinality"]["name"]: test["seamgate.cardinality"]["arguments"]
        for model in yaml.safe_load(text)["models"]
        for holder in model.get("versions", [model])
        for test in holder["data_tests"]
    }


def test_it_changes_neither_the_artifacts_nor_the_warehouse(first):
    _, before, after = first
    assert {"manifest.json", "run_results.json"} <= set(before[0])
    assert after == before


def test_it_prints_each_undeclared_join_with_its_measurement(first):
    printed = first[0].stdout
    found = seams(printed)
    assert {name: (seam["relationship"], seam["output"]) for name, seam in found.items()} == {
        "by_region_v1_joins_o": ("many_to_one", "at_most"),
        "fct_orders_joins_buyer": ("many_to_one", "exact"),
        "fct_orders_joins_payer": ("many_to_one", "unchecked"),
        "history_joins_c": ("many_to_one", "unchecked"),
        "spine_joins_l": ("many_to_many", "exact"),
        "with_lines_joins_l": ("one_to_many", "exact"),
    }
    assert found["fct_orders_joins_buyer"] == {
        "left": "source('raw', 'orders')",
        "right": "source('raw', 'customers')",
        "left_keys": ["customer_id"],
        "right_keys": ["id"],
        "left_where": "order_id < 100",
        "right_where": "is_current",
        "join": "left",
        "relationship": "many_to_one",
        "duplicates": "matched",
        "output": "exact",
    }
    assert "left_where" not in found["history_joins_c"]
    assert found["history_joins_c"]["condition"] == "l.order_id between r.since and r.upto"
    assert "# Rows: 4 left (1 unmatched), 2 right, 4 joined." in printed
    assert "merge this into models/seams.yml" in printed


def test_the_manual_shows_what_it_prints(first):
    shown = blocks("suggest.md", "yaml")[0]
    assert shown.removeprefix("models:\n") in first[0].stdout


def test_it_accounts_for_every_join(first):
    said = first[0].stderr
    assert "[1/7] Measuring by_region.v1" in said
    assert "\n  with_lines: inner join lines as l: 5 rows become 6" in said
    assert "fct_orders: left join totals: `group by` on the key" in said
    assert "spine: cross join lines as l: 5 rows become 15" in said
    assert "raw.orders (read by by_region.v1): order_id" in said
    assert "Could not" not in said
    assert said.endswith("Coverage: 0 of 7 joins declared; 6 of 7 with this YAML; 1 need none.\n")


@pytest.fixture(scope="module")
def pasted(shop, first):
    shop.write("models/seams.yml", first[0].stdout)
    shop.dbt("build")
    return [r for r in shop.artifact("run_results")["results"] if r["unique_id"].startswith("test")]


def test_pasted_in_it_builds_green(pasted):
    assert [result["status"] for result in pasted] == ["pass"] * 6


@pytest.mark.engines("duckdb")
def test_declared_joins_are_recognised_and_bad_models_stop_nothing(shop, pasted):
    shop.write("models/garbled.sql", f"select from {ORDERS} join (")
    shop.write("models/snake.py", "def model(dbt, session):\n    return dbt.ref('fct_orders')\n")
    shop.write("models/refuses.sql", "{{ exceptions.raise_compiler_error('no') if execute }}")
    shop.write("models/early.sql", f"select 1 from {ORDERS} join {{{{ ref('garbled') }}}} on a = b")
    found = shop.seamgate("suggest", "--json", "-s", "+by_region", "garbled+", "snake refuses").json
    assert yaml.safe_load(found["yaml"]) is None
    assert found["coverage"] == {
        "found": 6,
        "suggested": 0,
        "declared": 4,
        "unique_by_construction": 1,
        "not_an_equi_join": 0,
        "unresolved": 1,
    }
    (early,) = (join for join in found["joins"] if join["status"] == "unresolved")
    assert "garbled cannot be read; is it built?" in early["reason"]
    assert [model["reason"].partition(":")[0] for model in found["unread"]] == [
        "its SQL could not be parsed",
        "dbt could not compile it",
        "it is written in Python",
    ]


@pytest.mark.engines("duckdb")
def test_a_var_behind_two_macros_and_the_name_of_a_disabled_check(project):
    project.load(things=Table("id integer, tenant varchar", [(1, "acme")]))
    macros = {"mine": "tenant = '{{ tenant() }}'", "tenant": "{{ var('tenant') }}"}
    for name, body in macros.items():
        project.write(f"macros/{name}.sql", f"{{% macro {name}() %}}{body}{{% endmacro %}}")
    things = "{{ source('raw', 'things') }}"
    sql = f"select a.id from {things} a left join {things} b on a.id = b.id and b.{{{{ mine() }}}}"
    off = {"not_null": {"name": "m_joins_b", "config": {"enabled": False}}}
    project.model("m", sql, columns=[{"name": "id", "data_tests": [off]}])
    project.configure(vars={"tenant": "acme"})
    project.dbt("run")
    suggested = project.seamgate("suggest").stdout
    assert "seamgate.cardinality" in suggested
    assert "acme" not in suggested and "name: m_joins_b\n" not in suggested
