"""What Snowflake, BigQuery and Spark share: each statement is dear, and backslashes escape."""

import re
from functools import partial

import pytest

from engines.books import stored_keys
from engines.faults import Delay, statements
from harness.cloud_warehouses import Native
from harness.gate import (
    UNIQUE_ID,
    appending,
    ids,
    ledger,
    promote,
    published,
    ref,
    served,
    source,
)
from harness.hooks import Watching

pytestmark = pytest.mark.engines("snowflake", "bigquery", "spark")
READER = {"roles/bigquery.dataViewer": ["user:ada@example.com"]}
ODD = 'it\'s \\n a \\ ${spark.app.name} $x; -- "two"\nlines \\'


@pytest.mark.smoke
def test_any_text_is_stored_as_it_is(project):
    project.model("orders", "select 1 as id", config=published(owner=ODD))
    error = "{{ exceptions.raise_compiler_error(var('odd')) if execute }} select 1 as id"
    project.model("broken", error, config=published())
    project.configure(vars={"odd": ODD.replace("$", "{{ '$' }}")[:10] + "${x}\\"})
    project.dbt("build", code=1)
    assert promote(project, code=1) == {"orders": "published", "broken": "build_failed"}
    [result] = ledger(project, "node_results", "message", "status = 'error'")
    assert "it's \\n a ${x}\\" in result["message"]
    assert ODD in {row["owner"] for row in ledger(project, "verdicts", "owner")}


@pytest.mark.engines("snowflake", "bigquery")
def test_a_check_stores_no_key_of_a_table_under_a_policy(project, engine):
    project.load(plain=ids(7, 7), secret=ids(7, 7))
    secret = f"{project.warehouse.raw}.secret"
    policy = {
        "snowflake": f"insert into emulator.policies values ('WAREHOUSE.{secret.upper()}', 'P', null, null)",  # noqa: E501
        "bigquery": f"create row access policy p on {secret} filter using (true)",
    }
    project.sql(Native(policy[engine]))
    assert stored_keys(project, "plain", "secret") == [[(4, 7)], [(4, None)]]


def count(folder, sql):
    with (folder / "sent").open("a") as log:
        print(" ".join(sql.split())[:200], file=log)


def promotion_statements(project):
    """Without the renewals of its lease, which depend on how long it takes. On Spark, with the
    statement that PyHive sends on the new connection for the stamps."""
    promoted = project.start("seamgate", "promote", before=Delay(0)).wait()
    assert promoted.code == 0, promoted.output
    sent = statements(promoted) + ["use default"] * (project.warehouse.name == "spark")
    renewals = [sql for sql in sent if re.search(r"(?i)lock_\d", sql)][1:-1]
    return [sql for sql in sent if sql not in renewals]


def hooks_statements(project):
    """Those of a build that are no node's."""
    (project.folder / "sent").unlink(missing_ok=True)
    built = project.start("dbt", "build", before=Watching(partial(count, project.folder))).wait()
    assert built.code == 0, built.output
    sent = (project.folder / "sent").read_text().splitlines()
    ours = r"(?i)_seamgate\b|last_change_commit_time|is_dynamic|^show (schemas|table extended .*'m)"
    return len([sql for sql in sent if re.search(ours, sql)])


@pytest.mark.parametrize(
    ("is_full", "sizes"),
    [(False, (1, 4)), pytest.param(True, (1, 6), marks=pytest.mark.smoke("snowflake"))],
)
def test_the_hooks_take_a_fixed_number_of_statements_and_a_promotion_few_for_each_model(
    project, engine, is_full, sizes
):
    """A full model has a reader and one of seamgate's checks. Each night, a release expires."""
    project.profile(prod=project.warehouse.output() | {"threads": 4})
    project.configure(vars={"seamgate_keep_releases": 1})
    project.load(orders=ids(1))
    reader = {"snowflake": {"select": ["reporter"]}}.get(engine, READER)
    config = published() | ({"grants": reader} if is_full and engine != "spark" else {})
    checks = [{"seamgate.drift": {"arguments": {"max_drop": 0}}}] * is_full
    hooks, promotions = {}, {}
    for size in sizes:
        for n in range(size):
            project.model(
                f"m{n}", source("orders"), config=config, columns=UNIQUE_ID, data_tests=checks
            )
        project.dbt("build")
        first = promotion_statements(project)
        # Spark finds a schema missing by an error, which it then has to explain.
        new = ("grant ", "create schema ", *("show schemas", "select 1") * (engine == "spark"))
        once = [sql for sql in first if sql.startswith(new)]
        assert len(first) - len(once) <= 20 + 4 * size
        hooks[size] = hooks_statements(project)
        promotions[size] = len(promotion_statements(project))
    few, many = sizes
    assert 0 < hooks[few] == hooks[many] <= 15
    assert promotions[many] - promotions[few] <= 3 * (many - few)
    # Snowflake also asks whom a future grant has let into seamgate's schemas.
    assert promotions[few] <= 20 + (engine == "snowflake") + 3 * few


@pytest.mark.parametrize("materialized", ["view", "incremental"])
def test_views_and_incrementals_take_as_few_statements(project, materialized):
    """Each reads two sources of its own, through a staging view."""
    project.configure(vars={"seamgate_keep_releases": 1})
    checks = [{"seamgate.drift": {"arguments": {"max_drop": 0}}}]
    for size in (1, 3):
        for n in range(size):
            both = f"{source(f'a{n}')} union all {source(f'b{n}')} where id < 0"
            project.model(f"s{n}", both, config={"materialized": "view"})
            sql = ref(f"s{n}") if materialized == "view" else appending(ref(f"s{n}"))
            project.model(f"m{n}", sql, config=published(materialized), data_tests=checks)
        for rows in (range(1, 2 * size), range(1, 2 * size + 1)):
            project.load(**{f"{side}{n}": ids(*rows) for side in "ab" for n in range(size)})
            project.dbt("build")
            sent = promotion_statements(project)
        assert served(project, f"m{size - 1}") == list(rows)
        # Spark reads a view's text again in a statement of its own.
        extra = (project.warehouse.name, materialized) == ("spark", "view")
        assert len(sent) <= 20 + extra + 3 * size, sent


@pytest.mark.engines("snowflake", "spark")
def test_a_table_beneath_a_view_that_has_come_to_ask_who_reads_it_is_not_published(project):
    project.load(orders=ids(1), kept=ids(1))
    project.model("m", source("orders"), config=published("view"), columns=UNIQUE_ID)
    project.dbt("build")
    raw = project.warehouse.raw
    asking = f"select id from {raw}.kept where current_user() <> 'nobody'"
    project.sql(f"drop table {raw}.orders", Native(f"create view {raw}.orders as {asking}"))
    (held,) = project.seamgate("promote", "--json", code=1).json["models"]
    assert "depends on who reads it" in held["holds"][0]["message"]
    assert "m" not in project.warehouse.relations(f"{project.schema}_published")


@pytest.mark.engines("snowflake", "bigquery")
def test_releases_of_tables_and_incrementals_are_clones(project):
    project.model("orders", source("orders"), config=published("table"))
    project.model("events", appending(source("orders")), config=published("incremental"))
    project.model("seen", source("orders"), config=published("view"))
    for rows in ([1], [2]):
        project.load(orders=ids(*rows))
        project.dbt("build")
        project.seamgate("promote")
    assert [served(project, name) for name in ("orders", "events", "seen")] == [[2], [1, 2], [2]]
    made = (
        re.match(r"(?i)create .*?table \S+r2_([a-z]+)\S+ (\w+)", s)
        for s in project.warehouse.sent()
    )
    ways = {found[1].lower(): found[2] for found in made if found}
    assert ways == {"orders": "clone", "events": "clone", "seen": "as"}
