"""`--write` and `--check` on a real project with a package: it builds green, and holds repeats."""

import pytest

from harness.gate import promote, published
from harness.warehouses import Table

pytestmark = pytest.mark.engines("duckdb", "postgres")

SALES = """
with sales as (select * from @sales),
shops as (select shop_id from @shops union all select shop_id from @more_shops),
refunded as (select sale_id, sum(amount) as amount from @refunds group by 1),
joined as (select sales.* from sales left join shops on shops.shop_id = sales.shop_id),
priced as (
    select joined.sale_id, prices.price from joined
    left join @prices as prices on joined.sold_on between prices.since and prices.upto
)
select sum(price - coalesce(amount, 0)) as total from priced left join refunded using (sale_id)"""
VISITS = """with shops as (select shop_id from @shops where shop_id in (select shop_id from @sales))
select visits.* from @visits as visits left join shops on shops.shop_id = visits.shop_id"""
DESCRIBED = """# Ours.
models:
    - name: revenue   # by day
      config: {meta: {seamgate_publish: true}}
"""
TABLES = {
    "sales": Table(
        "sale_id integer, shop_id integer, sold_on integer", [(n, 1, n) for n in range(20)]
    ),
    "shops": Table("shop_id integer", [1, 5]),
    "more_shops": Table("shop_id integer", [2]),
    "prices": Table("since integer, upto integer, price integer", [(0, 9, 5), (10, 30, 6)]),
    "refunds": Table("sale_id integer, line_no integer, amount integer", [(1, 1, 2), (1, 2, 2)]),
    "visits": Table("visit_id integer, shop_id integer", [(1, 1), (2, 1)]),
}
ALL = ("--select", "package:this package:vendor")


def sql(text):
    for name in TABLES:
        text = text.replace(f"@{name}", f"{{{{ source('raw', '{name}') }}}}")
    return text


def files(project):
    paths = [project.folder / "dbt_project.yml", *project.folder.glob("models/*.yml")]
    paths += project.folder.glob("dbt_packages/vendor/**/*.yml")
    return {path: path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def shop(new_project):
    project = new_project()
    project.load(**TABLES)
    project.write("models/revenue.sql", sql(SALES))
    project.write("models/revenue.yml", DESCRIBED)
    project.package("vendor")
    project.write("dbt_packages/vendor/models/traffic.sql", sql(VISITS))
    described = {"models": [{"name": "traffic", "config": published("table")}]}
    project.write("dbt_packages/vendor/models/traffic.yml", described)
    project.configure(models={"+materialized": "table"})
    project.dbt("run")
    return project


def without_warehouse(project, code):
    output = project.warehouse.output()
    nowhere = {"path": "no/such.duckdb"} if output["type"] == "duckdb" else {"dbname": "no_such"}
    project.profile(offline=output | nowhere)
    return project.seamgate(
        "suggest", "--check", "--json", "--target", "offline", *ALL, code=code
    ).json


@pytest.fixture(scope="module")
def written(shop):
    checked, before = without_warehouse(shop, code=1), files(shop)
    found = shop.seamgate("suggest", "--write", "--severity", "ERROR", "--json", *ALL).json
    return checked, before, found


def test_check_counts_the_undeclared_joins_and_then_none(shop, written):
    assert written[0]["coverage"]["undeclared"] == 3
    counted = without_warehouse(shop, code=0)["coverage"]
    assert (counted["found"], counted["declared"], counted["unique_by_construction"]) == (4, 3, 1)


def test_it_writes_only_the_projects_own_files(shop, written):
    _, before, found = written
    changed = {path for path, content in files(shop).items() if before.get(path) != content}
    assert changed == {shop.folder / file for file in found["written"]}
    assert found["written"] == [
        *(
            "dbt_project.yml",
            "models/_raw.yml",
            "models/revenue.yml",
            "models/seamgate_packages.yml",
        )
    ]
    assert found["yaml"] == ""
    assert (
        (shop.folder / "models/revenue.yml").read_text().startswith(DESCRIBED.removesuffix("}\n"))
    )
    assert {table["table"].split(".")[-1]: table["keys"] for table in found["unique_tests"]} == {
        "refunds": ["sale_id", "line_no"],
        "sales": ["sale_id"],
        "visits": ["visit_id"],
    }
    seams = [j["data_tests"][0]["seamgate.cardinality"] for j in found["joins"] if j["data_tests"]]
    assert [(s["arguments"]["output"], s["arguments"].get("output_cte")) for s in seams] == [
        *(("exact", "joined"), ("exact", "priced"), ("exact", None))
    ]


def test_a_second_run_changes_nothing(shop, written):
    before = files(shop)
    assert shop.seamgate("suggest", "--write", *ALL).stdout == ""
    assert files(shop) == before


def test_it_builds_green_and_holds_a_repeat_that_matters(shop, written):
    def night(table, row, code):
        shop.load(**TABLES | {table: Table(TABLES[table].columns, [*TABLES[table].rows, row])})
        shop.dbt("build", code=code)
        return {name for name, is_ in promote(shop, code=code).items() if is_ != "published"}

    assert night("shops", 5, code=0) == set()
    assert night("shops", 1, code=1) == {"revenue", "traffic"}
    assert night("prices", (8, 10, 7), code=1) == {"revenue"}
    assert night("refunds", (1, 2, 2), code=1) == {"revenue"}
    assert (
        "one row for each sale_id, line_no in"
        in shop.seamgate("explain", "revenue", code=None).text
    )


@pytest.mark.engines("duckdb")
def test_a_file_that_cannot_be_edited_is_left_and_named(shop, written):
    shop.load(**TABLES)
    text = "models:\n  - name: revenue\n    config: &all {tags: a}\n"
    text += "  - name: other\n    config: *all\n"
    shop.write("models/other.sql", "select 1 as n")
    shop.write("models/revenue.yml", text)
    finished = shop.seamgate("suggest", "--write", code=1)
    assert "models/revenue.yml: the edit would change more than it adds" in finished.stderr
    assert "name: revenue_joins_shops" in finished.stdout
    assert (shop.folder / "models/revenue.yml").read_text() == text
