"""seamgate probe, from a second database into the warehouse, and the check that reads its rows."""

import os
import socket
from decimal import Decimal

import pytest

from harness.docs import blocks, yaml_blocks
from harness.project import Project
from harness.servers import PostgresServer
from harness.warehouses import DuckDB, Postgres, Table

COLUMNS = "ordered_at timestamp with time zone, amount decimal(12, 2)"
# In Chicago: the first and last moments of a day of 23 hours, a quiet day, a day, an open day.
ORDERS = [
    ("2025-03-09 06:00:00+00:00", "10.25"),
    ("2025-03-10 04:59:59+00:00", "-0.05"),
    ("2025-03-11 05:00:00+00:00", None),
    ("2025-03-12 05:30:00+00:00", "7"),
]
NIGHT = "2025-03-12T06:00:00+00:00"
COUNTED = [("2025-03-09", 2), ("2025-03-10", 0), ("2025-03-11", 1)]
CHICAGO = {"time_zone": "America/Chicago"}


def checked(project, at, code):
    """The problems of the one check, at a given time."""
    project.dbt("build", code=code, env={"SEAMGATE_RUN_STARTED_AT": at})
    results = project.artifact("run_results")["results"]
    (stored,) = (r["relation_name"] for r in results if r["unique_id"].startswith("test."))
    rows = project.warehouse.dicts(f"select * from {stored}")
    return [(r["problem"], str(r["interval_start"].date())) for r in rows if r["problem"]]


def tell_the_manuals_example(probing):
    project = probing.project
    probing.source.load({"orders": Table(COLUMNS, ORDERS)})
    (example,) = yaml_blocks("probe.md")
    example["sources"][0]["schema"] = probing.schema
    project.write("models/example.yml", example)
    project.write("models/orders.sql", project.warehouse.model_of(Table(COLUMNS, ORDERS[:2])))

    assert probing.probe(NIGHT).stdout == blocks("probe.md", "console")[0].split("\n", 1)[1]
    assert probing.rows("order_totals", "sum_amount") == [
        *((f"2025-03-0{day}", 0, 0) for day in range(4, 9)),
        *[("2025-03-09", 2, Decimal("10.20")), ("2025-03-10", 0, 0), ("2025-03-11", 1, 0)],
    ]
    # At one in the morning yesterday has not settled, so the lookback begins a day earlier.
    assert checked(project, NIGHT, code=0) == []
    assert checked(project, "2025-03-13T12:00:00+00:00", code=1) == [
        ("not_landed", "2025-03-11"),
        ("no_control_row", "2025-03-12"),
    ]


@pytest.fixture
def postgres_source(tmp_path):
    port = os.environ.get("SEAMGATE_TEST_POSTGRES_PORT")
    server = None if port else PostgresServer()
    source = Postgres(tmp_path, int(port or server.port))
    yield source
    (server or source).remove()


def test_the_manuals_example(probing):
    tell_the_manuals_example(probing)


@pytest.mark.engines("postgres")
def test_from_postgres_into_a_duckdb_file_that_is_not_there_yet(
    new_probing, postgres_source, tmp_path
):
    tell_the_manuals_example(new_probing(Project(tmp_path, DuckDB(tmp_path, 0)), postgres_source))


@pytest.mark.engines("trino")
def test_from_postgres_into_trino(new_probing, postgres_source, project):
    probing = new_probing(project, postgres_source)
    postgres_source.load({"orders": Table(COLUMNS, ORDERS)})
    probing.declare(days=CHICAGO, most={"interval": "hour", "lookback": 10_000, "sums": "amount"})
    probing.probe(NIGHT)
    assert probing.rows("days") == COUNTED
    totals = f"select count(*), sum(row_count), sum(sum_amount) from {probing.schema}.most"
    assert project.sql(totals) == [(10_000, 4, Decimal("17.20"))]


def test_a_second_probe_replaces_the_rows_and_leaves_the_artifacts(probing):
    project, control = probing.project, f"{probing.schema}.totals"
    probing.source.load({"orders": Table(COLUMNS, ORDERS)})
    probing.declare(totals=CHICAGO)
    project.write("target/run_results.json", "the last run's")
    (found,) = probing.probe(NIGHT, "--json").json["probes"]
    assert found.pop("probed_at").endswith("+00:00")
    assert found == {
        **{"source": "controls.totals", "control_table": control},
        **{"target": "shop_db", "table": "orders", "intervals": 3, "source_rows": 3},
        **{"first_interval": "2025-03-09", "last_interval": "2025-03-11"},
    }
    assert [file.read_text() for file in (project.folder / "target").iterdir()] == [
        "the last run's"
    ]

    project.sql(f"create view {probing.schema}.theirs as select * from {control}")
    probing.source.load({"orders": Table(COLUMNS, [*ORDERS[2:], (None, 1)])})
    probing.probe("2025-03-13T06:00:00+00:00")
    assert probing.rows("theirs") == [("2025-03-11", 1), ("2025-03-12", 1), (None, 1)]

    project.sql(f"drop view {probing.schema}.theirs")
    sums = {"Cents": "amount * 100"}
    probing.declare(totals={"interval_column": None, "sums": sums, "where": "amount > 1 -- paid"})
    probing.probe(NIGHT)
    assert probing.rows("totals", "sum_cents") == [(None, 1, 700)]


@pytest.mark.engines("duckdb", "postgres")
def test_landed_rows_with_no_time_are_not_in_a_source_that_has_none(probing):
    project, grid = probing.project, {"sums": 'coalesce("amount", 0)'}
    probing.source.load({"orders": Table(COLUMNS, ORDERS[:1])})
    probing.declare(totals=grid)
    grid |= {"control_table": "source('controls', 'totals')", "interval_column": "ordered_at"}
    check = {"seamgate.source_count": {"name": "counted", "arguments": grid}}
    landed = project.warehouse.model_of(Table(COLUMNS, [ORDERS[0], (None, "1")]))
    project.model("orders", landed, data_tests=[check])
    probing.probe(NIGHT)
    project.dbt("build", code=1, env={"SEAMGATE_RUN_STARTED_AT": NIGHT})
    stored = f"select problem, interval_start from {project.schema}_dbt_test__audit.counted"
    assert project.sql(stored) == [("not_in_source", None)]


def test_days_cut_on_another_clock_do_not_pass(probing):
    probing.source.load({"orders": Table(COLUMNS)})
    probing.declare(totals={})
    arguments = {"control_table": "source('controls', 'totals')", "interval_column": "ordered_at"}
    check = {"seamgate.source_count": {"arguments": arguments | CHICAGO}}
    nothing = probing.project.warehouse.model_of(Table(COLUMNS))
    probing.project.model("orders", nothing, data_tests=[check])
    probing.probe(NIGHT)
    assert checked(probing.project, NIGHT, code=1) == [("misaligned_control_row", "2025-03-11")]


@pytest.mark.engines("duckdb", "postgres")
def test_a_failed_probe_leaves_the_earlier_rows_whole(probing, engine):
    probing.source.load({"orders": Table(COLUMNS, ORDERS)})
    probing.declare(totals=CHICAGO)
    probing.probe(NIGHT)

    probing.declare(totals={"sums": "amuont"})
    assert "amuont" in probing.probe(NIGHT, code=2).text
    counter = f"{probing.source.raw}.counter"
    probing.source.sql(f"create sequence {counter}")
    probing.declare(totals={"where": f"nextval('{counter}') > 0"})
    assert "read-only" in probing.probe(NIGHT, code=4).text

    probing.declare(totals=CHICAGO)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        gone = {"duckdb": {"path": "gone.duckdb"}, "postgres": {"port": closed.getsockname()[1]}}
        probing.connect_to(**gone[engine])
        refused = probing.probe(NIGHT, "--json", code=4)
    assert "controls.totals, which is left as it was" in refused.json["error"]
    assert "target shop_db" in refused.json["error"]
    assert "hunter2" not in refused.output
    assert not (probing.project.folder / "gone.duckdb").exists()
    assert probing.rows("totals") == COUNTED


@pytest.mark.parametrize("kind", ["table", "view"])
def test_never_replaces_what_it_did_not_make(probing, kind):
    probing.source.load({"orders": Table(COLUMNS, ORDERS)})
    probing.declare(totals={})
    vendors = "select date '2025-01-01' as interval_start, 5 as row_count"
    probing.project.sql(
        f"create schema {probing.schema}", f"create {kind} {probing.schema}.totals as {vendors}"
    )
    assert f"is a {kind} that `seamgate probe` did not make" in probing.probe(NIGHT, code=2).text
    assert probing.rows("totals") == [("2025-01-01", 5)]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize(
    ("first", "probe", "message"),
    [
        ("2025-01-01", {"target": "shopdb"}, "does not have a target named 'shopdb'"),
        ("2025-01-01", {"interval": "daily"}, "controls.totals: `interval` is 'daily'"),
        ("2025-01-01", {"interval_column": "ordered at"}, "The nearest are: ordered_at"),
        ("2025-01-01", {"interval_column": "epoch(ordered_at)"}, "of type double. It must be a"),
        ("2025-01-01", {"interval_column": "strftime(ordered_at, '%d.%m.%Y')"}, "'01.01.2025'"),
        ("1970-01-01", {}, "goes back to 1970-01-01, and a probe counts at most 10,000"),
        ("0001-01-01", {}, "Give the probe and its check a `lookback`"),
    ],
)
def test_refuses_before_it_writes(probing, first, probe, message):
    probing.source.load({"orders": Table("ordered_at date", [first])})
    probing.declare(totals=probe)
    assert message in probing.probe(NIGHT, code=2).text
    assert probing.project.warehouse.relations(probing.schema) == set()


@pytest.mark.engines("duckdb")
def test_a_placeholder_in_a_text_column_is_in_no_interval(probing):
    times = ["0001-01-01 00:00:00", "2025-03-11 12:00:00", "9999-12-31 23:59:59"]
    probing.source.load({"orders": Table("ordered_at varchar", times)})
    probing.declare(totals={"lookback": 1, "time_zone": "Europe/Berlin"})
    probing.probe(NIGHT)
    assert probing.rows("totals") == [("2025-03-11", 1)]


@pytest.mark.engines("duckdb")
def test_nothing_declared(project):
    assert "Nothing to probe" in project.seamgate("probe").text
