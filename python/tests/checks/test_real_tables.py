"""Names, types and empty tables as people have them, in each check."""

import re
from dataclasses import replace
from decimal import Decimal

import pytest

from harness.cases import Case, run_cases
from harness.seams import EPHEMERAL, changed, seam
from harness.warehouses import Table

MON, TUE, WED, THU = (f"2024-01-0{day}" for day in range(1, 5))
AWKWARD = '"order" date, "Unit Price" integer, "orderId" integer, "user" varchar, "Is Paid" boolean'
SOLD = Table(AWKWARD, [(MON, 5, 1, "ann", True), (MON, 7, 2, "bob", True)])
SWAPPED = Table(AWKWARD, [(MON, 7, 1, "ann", True), (MON, 5, 2, "bob", True)])
ISO = ["2024-01-01", " 2024-01-01T23:59:59.5", "2024-01-02 00:30+01:00", "2024-01-02T00:00:00Z", ""]
MOMENTS = [f"{MON} 12:00:00"] * 3 + [f"{TUE} 12:00:00", None]


def counted(landed, source, config=None, model="landed", **arguments):
    arguments = {"source_table": "@source", "interval_column": "day", "as_of": THU} | arguments
    tables = {"landed": landed, "source": source}
    return Case("seamgate.source_count", arguments, tables, model, config or {})


def days(kind, *values):
    return Table(f"day {kind}", list(values))


def summed(kind, ours, theirs, their_kind=None, **arguments):
    landed = Table(f"day date, amount {kind}", [(MON, ours)])
    source = Table(f"day date, amount {their_kind or kind}", [(MON, theirs)])
    return counted(landed, source, sums="amount", **arguments)


def band(table, column):
    arguments = {"interval_column": column, "as_of": TUE}
    return Case("seamgate.volume_band", arguments, {"landed": table}, "landed")


BY_NAME = {"interval_column": "ORDER", "sums": "unit price", "source_where": "is paid"}
LAYERED = {
    "inner": EPHEMERAL + "select * from @stored -- the end",
    "stored": "select * from @source",
    "outer": EPHEMERAL + "{{ all_of('inner') }} where {{ var('paid', 'true') }}",
}
# Each case, its failures, and its problems.
JUDGED = {
    "names in source_count": (counted(SOLD, SOLD, group_by="orderId", **BY_NAME), 0, []),
    "a column wins over a function": (
        counted(SOLD, SWAPPED, group_by="user", **BY_NAME),
        2,
        ["sum_differs"] * 2,
    ),
    "names under a where config": (
        counted(SOLD, SWAPPED, {"where": "true"}, group_by="user", **BY_NAME),
        2,
        ["sum_differs"] * 2,
    ),
    "names in an ephemeral model under a where config": (
        counted(SOLD, SOLD, {"where": "true"}, EPHEMERAL + "select * from @landed", **BY_NAME),
        0,
        [],
    ),
    "names behind layers of ephemeral models": (
        replace(counted(SOLD, SOLD, source_table="@outer", **BY_NAME), models=LAYERED),
        0,
        [],
    ),
    "an empty lookup": (seam([1, 1, None], []), 3, ["empty_right"]),
    "an empty lookup, grouped": (seam([1, 2], [], relationship="one_to_one"), 2, ["empty_right"]),
    "a lookup filtered to nothing": (seam([1], [2], right_where="k < 0"), 1, ["empty_right"]),
    "an empty lookup, with no evidence": (seam([1], [], evidence=0), 1, []),
    "an empty lookup, allowed": (seam([1], [], unmatched="allow"), 0, []),
    "an empty lookup whose keys offend": (seam([1], [], join="inner"), 1, ["unmatched_left_key"]),
    "no children are no empty lookup": (seam([1], [], relationship="one_to_many"), 0, []),
    "nothing landed, and the source is all in the open day": (
        counted(days("date"), days("date", THU)),
        1,
        ["empty_model"],
    ),
    "nothing landed, and the source is all before the lookback": (
        counted(days("date"), days("date", "2020-01-01"), lookback=2, group_by="day"),
        1,
        ["empty_model"],
    ),
    "a source filtered to nothing": (
        counted(*[days("date", "2020-01-01")] * 2, lookback=2, source_where=False),
        1,
        ["empty_source"],
    ),
    "both sides before the lookback": (counted(*[days("date", MON)] * 2, lookback=1), 0, []),
    "4-byte floats": (summed("real", 1234567, 1234568), 1, ["sum_differs"]),
    "8-byte floats": (
        summed("double precision", 1234567890123456, 1234567890123457),
        1,
        ["sum_differs"],
    ),
    "a 4-byte float is its decimal": (summed("real", 123.45, 123.45, "decimal(9, 2)"), 0, []),
    "a large float is its decimal": (
        summed("double precision", "123456789012.34", "123456789012.34", "decimal(18, 2)"),
        0,
        [],
    ),
    "numbers as text": (summed("varchar", " 1.5e1 ", 15, "integer"), 0, []),
    "a sum of booleans": (summed("boolean", True, 1, "integer"), 0, []),
    "ISO text": (counted(days("varchar", *ISO), days("timestamp", *MOMENTS), lookback=3), 0, []),
    "ISO text by the hour, on a local clock": (
        counted(
            days("varchar", "2024-01-01 05:30:00 +0100", "2024-01-01T10:14"),
            days("timestamp", "2024-01-01 04:20:00", "2024-01-01 10:15:00"),
            interval="hour",
            time_zone="Asia/Kathmandu",
        ),
        2,
        ["not_in_source", "not_landed"],
    ),
    "an expression that gives ISO text": (
        counted(*[days("varchar", "2024-01-01 UTC")] * 2, interval_column="substr(day, 1, 10)"),
        0,
        [],
    ),
}
BANDS = {"a name": (band(SOLD, "order"), 2), "ISO text": (band(days("varchar", *ISO), "day"), 3)}
SECONDS = days("bigint", 1704110400)
REFUSED = {
    "`keys` reads the column `order_id`, which t": seam([], [], columns=AWKWARD, keys="order_id"),
    "The nearest are: unit price,": seam([], [], columns=AWKWARD, keys="Unit Prise"),
    "`left_where` reads the column `paid`": seam([], [], left_where="paid"),
    "`group_by` reads the column `user`": counted(*[days("date")] * 2, group_by="user"),
    "`interval_column` is day, of type bigint. It must be a date, a timestamp or ISO text": counted(
        SECONDS, SECONDS
    ),
    "`source_interval_column` is day + 0, of type bigint": counted(
        days("date"), SECONDS, source_interval_column="day + 0"
    ),
    "volume_band: `interval_column` is day, of type bigint": band(SECONDS, "day"),
    "`sums` is day, of type date. It must be a number": counted(*[days("date")] * 2, sums="day"),
    "The value is: 07.03.2023": counted(days("varchar", "07.03.2023"), days("date"), lookback=2),
    "The value is: 1,5": summed("varchar", "1,5", 1, "integer"),
}
UNRENDERED = replace(
    changed(seam([7], [], output="unchecked"), {"right": "@e"}),
    tables={"l": Table("k integer", [7]), "r": Table("k varchar", ["7", "007"])},
    models={"e": EPHEMERAL + "select k from @r -- {{ config.get('materialized') }}"},
)


@pytest.fixture(scope="module")
def outcomes(new_project, engine):
    project = new_project()
    macro = "select * from {{ ref(model.name | replace('outer', name)) }}"
    project.write("macros/all_of.sql", "{% macro all_of(name) %}" + macro + "{% endmacro %}")
    cases = {name: entry[0] for name, entry in JUDGED.items()} | REFUSED
    cases |= {("band", name): case for name, (case, _) in BANDS.items()}
    written = {
        "trino": 'from_unixtime("day")',
        "snowflake": 'to_timestamp("DAY")',
        "bigquery": "timestamp_seconds(`day`)",
        "spark": "timestamp_seconds(`day`)",
    }.get(engine, 'to_timestamp("day")')
    cases["seconds"] = counted(
        SECONDS, days("date", MON), interval_column=written, source_interval_column="day"
    )
    return run_cases(project, cases | {"unrendered": UNRENDERED})


@pytest.mark.parametrize("name", JUDGED)
def test_judged(outcomes, name):
    _, failures, problems = JUDGED[name]
    outcome = outcomes[name]
    assert outcome.status == ("fail" if failures else "pass"), outcome.message
    assert outcome.totals("failures") == (failures,)
    assert sorted(problem for (problem,) in outcome.evidence("problem")) == problems


def test_what_was_compared(outcomes):
    totals = ("intervals", "source_rows", "landed_rows", "disagreements", "oldest_offending")
    assert outcomes["ISO text"].totals(*totals) == (3, 5, 5, 0, None)
    assert outcomes["both sides before the lookback"].totals(*totals) == (0, 0, 0, 0, None)
    assert outcomes["a source filtered to nothing"].totals(*totals) == (0, 0, 0, 1, None)
    sums = outcomes["4-byte floats"].evidence("landed_sum_1", "source_sum_1")
    assert sums == [(Decimal(1234567), Decimal(1234568))]


@pytest.mark.parametrize("name", BANDS)
def test_the_band_counts(outcomes, name):
    assert outcomes["band", name].rows, outcomes["band", name].message
    assert outcomes["band", name].totals("actual_rows") == (BANDS[name][1],)


@pytest.mark.parametrize("message", REFUSED)
def test_refused(outcomes, message):
    assert outcomes[message].status == "error"
    said = re.sub(
        r"type (number(\(38, ?0\))?|fixed|int64)", "type bigint", outcomes[message].message
    )
    assert message.lower() in said.lower()


def test_the_expression_that_the_error_offers_works(outcomes):
    offered = outcomes["volume_band: `interval_column` is day, of type bigint"].message
    assert offered.split(" write ")[1].split(".\n")[0] in outcomes["seconds"].compiled
    assert outcomes["seconds"].totals("failures", "landed_rows") == (0, 1)


def test_keys_of_unknown_types_never_hide_a_fan_out(outcomes, engine):
    assert outcomes["unrendered"].status in ("fail", "error")
    assert ("greatest((k)" if engine == "spark" else "coalesce(") in outcomes["unrendered"].compiled


@pytest.mark.engines("duckdb", "postgres")
def test_one_query_for_each_relation_and_none_before_it_is_built(project, engine):
    project.load(l=SOLD, r=SWAPPED)
    raw = {side: f"source('raw', '{side[0]}')" for side in ("left", "right")}
    states = {name: {"relation": raw["right"], "where": "Is Paid"} for name in "ab"}
    checks = {
        "cardinality": raw | {"keys": ["user", "order"], "relationship": "many_to_one"},
        "reconciliation": {"input": raw["left"], "keys": "orderId", "outputs": states},
        "source_count": {"source_table": raw["right"], **BY_NAME},
    }
    tests = [{f"seamgate.{k}": {"name": k, "arguments": a}} for k, a in checks.items()]
    project.model("m", "select * from {{ source('raw', 'l') }}", data_tests=tests)
    project.dbt("compile")

    log = project.dbt("build", "--debug", "--no-partial-parse", code=1).output
    once = 2 if engine == "postgres" else 0  # `jit`, and whether any input is restricted.
    for name in checks:
        began = log.split(f"Began compiling node test.shop.{name}")[1]
        assert began.split("Began executing")[0].count('"app": "dbt"') == 2 + once, name

    project.profile(
        prod=project.warehouse.output() | {"port": 1}
        if project.warehouse.port
        else {"type": "duckdb", "path": "absent/x.duckdb"}
    )
    project.dbt("parse")


@pytest.mark.engines("duckdb")
def test_a_source_that_is_a_file(project):
    project.write("orders.csv", "Order Id\n1\n1\n")
    seam = dict.fromkeys(["left", "right"], "source('files', 'orders')")
    seam |= {"keys": "order id", "relationship": "many_to_one", "output": "unchecked"}
    table = {"name": "orders", "data_tests": [{"seamgate.cardinality": {"arguments": seam}}]}
    table["config"] = {"meta": {"external_location": "read_csv('orders.csv')"}}
    project.write("models/files.yml", {"sources": [{"name": "files", "tables": [table]}]})
    project.dbt("compile")
    assert "Got 4 results" in project.dbt("test", code=1).output
