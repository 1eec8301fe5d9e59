"""source_count against a source that the warehouse can query, and against a control table."""

from datetime import datetime
from decimal import Decimal

import pytest

from harness.cases import Case, run_cases
from harness.seams import TEN
from harness.warehouses import Table

MON, TUE, WED, THU = (f"2024-01-0{day}" for day in range(1, 5))
TOTALS = ("failures", "intervals", "source_rows", "landed_rows")
PROBED = "interval_start date, row_count bigint, seamgate_probed_at timestamp with time zone"


def days(*rows):
    return Table("day date", list(rows))


def amounts(*rows):
    return Table("day date, amount decimal(18, 2)", list(rows))


def regions(*rows):
    return Table("day date, region varchar", list(rows))


def control(*rows, more=""):
    return Table(f"interval_start date, row_count bigint{more}", list(rows))


def against(kind, landed, source, config=None, **arguments):
    defaults = {kind: "@source", "interval_column": "day", "as_of": THU}
    tables = {"landed": landed, "source": source}
    return Case("seamgate.source_count", defaults | arguments, tables, "landed", config or {})


def queried(landed, source, **arguments):
    return against("source_table", landed, source, **arguments)


def controlled(landed, source, **arguments):
    return against("control_table", landed, source, **arguments)


THREE = days(MON, TUE, WED)
FULL = [(MON, 1), (TUE, 1), (WED, 1)]
HUNDRED = days(*[MON] * 100)

# A name, a case, its totals, and (problem, day, source_count, landed_count) worst first.
EXPECTED = {
    "equal": (queried(THREE, THREE), (0, 3, 3, 3), []),
    "both empty": (queried(days(), days()), (0, 0, 0, 0), []),
    "landed empty": (
        queried(days(), days(MON, MON, MON)),
        (3, 1, 3, 0),
        [("not_landed", MON, 3, 0)],
    ),
    "a day absent from each side, whatever the tolerance": (
        queried(days(MON, WED, WED), days(MON, TUE), tolerance=10),
        (3, 3, 2, 3),
        [("not_in_source", WED, 0, 2), ("not_landed", TUE, 1, 0)],
    ),
    "errors that cancel": (
        queried(days(MON, TUE, TUE), days(MON, MON, TUE)),
        (2, 2, 3, 3),
        [("rows_missing", MON, 2, 1), ("rows_surplus", TUE, 1, 2)],
    ),
    "the open interval has grown": (queried(THREE, days(MON, TUE, WED, THU)), (0, 3, 3, 3), []),
    "not yet settled": (
        queried(days(MON, TUE), THREE, as_of=f"{THU} 01:59:59", settle="2h"),
        (0, 2, 2, 2),
        [],
    ),
    "just settled": (
        queried(days(MON, TUE), THREE, as_of=f"{THU}T03:00+01:00", settle="1 hour 60 min"),
        (1, 3, 3, 2),
        [("not_landed", WED, 1, 0)],
    ),
    "before the lookback": (queried(days(TUE, WED), THREE, lookback=2), (0, 2, 2, 2), []),
    "the cut-off is the start of the run": (
        queried(THREE, days(MON, TUE, WED, "2999-01-01"), as_of=None),
        (0, 3, 3, 3),
        [],
    ),
    "no time is an interval, also with a lookback": (
        queried(THREE, days(MON, TUE, WED, None), lookback=1),
        (1, 2, 2, 1),
        [("not_landed", None, 1, 0)],
    ),
    "whole tables": (
        queried(days(MON, TUE), THREE, interval_column=None),
        (1, 1, 3, 2),
        [("rows_missing", None, 3, 2)],
    ),
    "whole empty tables": (queried(days(), days(), interval_column=None), (0, 1, 0, 0), []),
    "at the tolerance": (queried(days(*[MON] * 99), HUNDRED, tolerance="1%"), (0, 1, 100, 99), []),
    "past the tolerance": (
        queried(days(*[MON] * 98), HUNDRED, tolerance=1),
        (2, 1, 100, 98),
        [("rows_missing", MON, 100, 98)],
    ),
    "negative sums": (
        queried(amounts((MON, -100)), amounts((MON, -900)), sums="amount", sum_tolerance="1%"),
        (1, 1, 1, 1),
        [("sum_differs", MON, 1, 1)],
    ),
    "negative sums within tolerance": (
        queried(amounts((MON, -891)), amounts((MON, -900)), sums="amount", sum_tolerance="1%"),
        (0, 1, 1, 1),
        [],
    ),
    "amounts as text, and at a finer scale than is summed": (
        queried(
            Table("day date, amount varchar", [(MON, "1.25"), (MON, "1.25")]),
            amounts((MON, 1.34), (MON, 1.34)),
            sums="amount",
            sum_scale=1,
        ),
        (0, 1, 2, 2),
        [],
    ),
    "a sum that became NULL": (
        queried(amounts((MON, None)), amounts((MON, 5)), sums=["amount"]),
        (1, 1, 1, 1),
        [("sum_differs", MON, 1, 1)],
    ),
    "other names at the source": (
        queried(
            amounts((MON, 1.5)),
            Table('"Sold On" date, cents integer', [(MON, 150), (MON, -1)]),
            source_interval_column='"Sold On"',
            sums={"amount": "cents * 0.01"},
            source_where="cents > 0 -- refunds are kept elsewhere",
            interval="Day",
            time_zone="europe/paris",
        ),
        (0, 1, 1, 1),
        [],
    ),
    "groups": (
        queried(regions((MON, "it's")), regions((MON, None)), group_by="region"),
        (2, 1, 1, 1),
        [("not_in_source", MON, 0, 1), ("not_landed", MON, 1, 0)],
    ),
    "the count is exact with little evidence": (
        queried(days(), days(MON, TUE, TUE), evidence=1),
        (3, 2, 3, 0),
        [("not_landed", TUE, 2, 0)],
    ),
    "an old gap inside the lookback, on a local clock": (
        queried(
            days(MON), days(MON, TUE, WED, WED), lookback=3, evidence=1, time_zone="Asia/Tokyo"
        ),
        (3, 3, 4, 1),
        [("not_landed", WED, 2, 0)],
    ),
    "and with none": (queried(days(), THREE, evidence=0), (3, 3, 3, 0), []),
    "a where config": (
        queried(THREE, days(MON), config={"where": f"day = date '{MON}'"}),
        (0, 1, 1, 1),
        [],
    ),
    "control: equal, with a repeated row": (
        controlled(THREE, control(*FULL, (WED, 1))),
        (0, 3, 3, 3),
        [],
    ),
    "control: a quiet day": (
        controlled(days(MON, WED), control((MON, 1), (TUE, 0), (WED, 1))),
        (0, 3, 2, 2),
        [],
    ),
    "control: rows on a quiet day, whatever the tolerance": (
        controlled(days(WED, WED), control((WED, 0)), tolerance=5),
        (2, 1, 0, 2),
        [("rows_surplus", WED, 0, 2)],
    ),
    "a constant for a group": (
        queried(regions((MON, "shop")), days(MON), group_by={"region": "'shop'"}),
        (0, 1, 1, 1),
        [],
    ),
    "control: a gap inside the lookback": (
        controlled(days(TUE), control((TUE, 1)), lookback=3),
        (2, 3, 1, 1),
        [("no_control_row", MON, None, 0), ("no_control_row", WED, None, 0)],
    ),
    "control: the file and the load both stopped": (
        controlled(days(MON), control((MON, 1))),
        (2, 3, 1, 1),
        [("no_control_row", TUE, None, 0), ("no_control_row", WED, None, 0)],
    ),
    "control: rows from before its first": (
        controlled(THREE, control(*FULL[1:]), tolerance=5),
        (1, 3, 2, 3),
        [("no_control_row", MON, None, 1)],
    ),
    "control: empty": (
        controlled(days(), control()),
        (1, 1, 0, 0),
        [("no_control_row", WED, None, 0)],
    ),
    "control: a row with no time vouches for no day": (
        controlled(days(None), control((None, 1))),
        (1, 2, 1, 1),
        [("no_control_row", WED, None, 0)],
    ),
    "control: rows that disagree": (
        controlled(THREE, control(*FULL, (WED, 0))),
        (1, 3, 3, 3),
        [("conflicting_control_rows", WED, 1, 1)],
    ),
    "control: sums that disagree": (
        controlled(
            amounts((WED, 2)),
            control((WED, 1, 2), (WED, 1, None), more=", sum_amount integer"),
            sums="amount",
        ),
        (1, 1, 1, 1),
        [("conflicting_control_rows", WED, 1, 1)],
    ),
    "control: no count": (
        controlled(days(), control((WED, None))),
        (1, 1, 0, 0),
        [("invalid_control_row", WED, None, 0)],
    ),
    "control: a day where a week should start": (
        controlled(days(), control((TUE, 0)), interval="week", as_of="2024-01-08"),
        (2, 2, 0, 0),
        [("no_control_row", MON, None, 0), ("misaligned_control_row", TUE, 0, 0)],
    ),
    "control: groups, one unknown and one day uncovered": (
        controlled(
            regions((TUE, "a"), (TUE, "b"), (WED, "a"), (WED, "a")),
            control((TUE, 1, "a"), more=", region varchar"),
            group_by=["region"],
        ),
        (3, 2, 1, 4),
        [("no_control_row", WED, None, 2), ("not_in_source", TUE, None, 1)],
    ),
    "control: whole tables": (
        controlled(THREE, Table("row_count integer", [4]), interval_column=None),
        (1, 1, 4, 3),
        [("rows_missing", None, 4, 3)],
    ),
    "control: whole tables, empty": (
        controlled(days(), control(), interval_column=None),
        (1, 1, 0, 0),
        [("no_control_row", None, None, 0)],
    ),
    "control: probed before the day had settled": (
        controlled(
            days(TUE, WED),
            Table(PROBED, [(day, 1, f"{THU} 01:00:00+00:00") for day in (TUE, WED)]),
            as_of=f"{THU} 09:00",
            settle="2h",
        ),
        (1, 2, 2, 2),
        [("stale_control_row", WED, 1, 1)],
    ),
    "control: a whole table probed long ago": (
        controlled(
            THREE, Table(PROBED, [(None, 3, f"{TUE} 12:00:00+00:00")]), interval_column=None
        ),
        (1, 1, 3, 3),
        [("stale_control_row", None, 3, 3)],
    ),
    "control: over a year of hours is missing": (
        controlled(days(), control(("2022-01-04", 0)), interval="hour", evidence=0),
        (17519, 17520, 0, 0),
        [],
    ),
}

FLOATS = f"""
    with digits as (select n as d from ({TEN}) as ten),
    numbers as (
        select a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d as n
        from digits a, digits b, digits c, digits d, digits e
    )
    select date '2024-01-01' as day, sqrt(n) * n * 45 as amount
    from numbers order by n
"""
EPHEMERAL = "{{ config(materialized='ephemeral') }} select * from @rows"


def on_models(model, source, kind="source_table", tables=None, **arguments):
    arguments = {kind: "@source", "interval_column": "day", "as_of": THU} | arguments
    return Case("seamgate.source_count", arguments, tables or {}, model, models={"source": source})


EXPECTED |= {
    "floats in another order": (
        on_models(FLOATS, FLOATS + " desc", sums="amount"),
        (0, 1, 100_000, 100_000),
        [],
    ),
    "control: ephemeral": (
        on_models(
            "select * from @three",
            EPHEMERAL,
            "control_table",
            {"three": THREE, "rows": control(*FULL)},
        ),
        (0, 3, 3, 3),
        [],
    ),
    "control: a vendor's file as a seed": (
        controlled(
            amounts((TUE, "123456789012.34"), (WED, "0.10"), (WED, "0.20")),
            days(),
            control_table="ref('vendor')",
            sums="amount",
        ),
        (0, 2, 3, 3),
        [],
    ),
    "control: a seed with a header alone": (
        controlled(days(), days(), control_table="ref('headed')"),
        (1, 1, 0, 0),
        [("no_control_row", WED, None, 0)],
    ),
}


@pytest.fixture(scope="module")
def outcomes(new_project):
    project = new_project()
    vendor = f"Interval_Start,ROW_COUNT,Sum_Amount\n{TUE},1,123456789012.34\n{WED},2,0.30\n"
    project.write("seeds/vendor.csv", vendor)
    project.write("seeds/headed.csv", "interval_start,row_count\n")
    return run_cases(project, {name: case for name, (case, _, _) in EXPECTED.items()})


@pytest.mark.parametrize("name", EXPECTED)
def test_totals_and_evidence(outcomes, name):
    _, totals, evidence = EXPECTED[name]
    outcome = outcomes[name]
    assert outcome.status == ("fail" if totals[0] else "pass"), outcome.message
    assert outcome.failures == totals[0]
    assert outcome.totals(*TOTALS) == totals
    assert len(outcome.rows) == max(len(evidence), 1)
    found = outcome.evidence("problem", "interval_start", "source_count", "landed_count")
    assert [(p, start and str(start.date()), *rest) for p, start, *rest in found] == evidence


@pytest.mark.parametrize(
    ("name", "compared_from", "oldest_offending"),
    [
        ("equal", None, None),
        ("whole tables", None, None),
        ("before the lookback", TUE, None),
        ("no time is an interval, also with a lookback", WED, None),
        ("and with none", None, MON),
        ("control: a gap inside the lookback", MON, MON),
        ("an old gap inside the lookback, on a local clock", "2023-12-31 15:00", f"{MON} 15:00"),
    ],
)
def test_says_how_far_back_it_looked_in_utc(outcomes, name, compared_from, oldest_offending):
    times = [text and datetime.fromisoformat(text) for text in (compared_from, oldest_offending)]
    assert outcomes[name].totals("compared_from", "oldest_offending") == tuple(times)
    columns = list(outcomes[name].rows[0])
    assert columns.index("oldest_offending") < columns.index("problem")


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("whole tables", (None, None)),
        ("before the lookback", (THU, None)),
        ("and with none", (THU, WED)),
    ],
)
def test_says_how_far_forward_it_looked_in_utc(outcomes, name, times):
    expected = tuple(text and datetime.fromisoformat(text) for text in times)
    assert outcomes[name].totals("compared_until", "newest_offending") == expected


def test_evidence_names_the_group_and_both_sums(outcomes):
    assert outcomes["groups"].evidence("group_1") == [("it's",), (None,)]
    sums = outcomes["negative sums"].evidence("source_sum_1", "landed_sum_1")
    assert sums == [(Decimal(-900), Decimal(-100))]


@pytest.mark.parametrize("name", ["negative sums", "control: a quiet day"])
def test_each_input_is_named_once(outcomes, name):
    assert outcomes[name].compiled.count("_raw") == 2


@pytest.mark.engines("duckdb", "postgres")
def test_a_sum_that_is_no_number_stops_the_check(project):
    sound, flawed = (
        Table("day date, amount double precision", [(MON, 1), (MON, value)]) for value in (9, "NaN")
    )
    sides = {"source": (sound, flawed), "landed": (flawed, sound), "both": (flawed, flawed)}
    cases = {name: queried(*two, sums="amount", sum_tolerance="1%") for name, two in sides.items()}
    for outcome in run_cases(project, cases).values():
        assert (outcome.status, "nan" in outcome.message.lower()) == ("error", True)
