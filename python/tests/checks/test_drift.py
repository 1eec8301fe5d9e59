"""drift, on worked examples and against the same rule in plain Python.

A table at each published name stands for the release, so that one dbt run has every case.
"""

import random
from collections import Counter
from dataclasses import replace
from decimal import Decimal

import pytest

from harness.cases import Case, run_cases
from harness.docs import yaml_blocks
from harness.measurements import measurement, refitted
from harness.warehouses import Table
from seamgate.checks.drift import TYPE, describe

SALES = "region varchar, amount integer"
BEFORE = [("north", 10), ("north", 20), ("south", 30), (None, 40)]
TOTALS = ("failures", "state", "served_rows", "candidate_rows")
FIGURES = ("problem", "measure", "served_value", "candidate_value")
PUBLISHED = "{{ config(meta={'seamgate_publish': true}) }} select * from @candidate"


def drift(candidate, served=BEFORE, config=None, model=PUBLISHED, **arguments):
    sides = {"candidate": candidate, "served": served}
    tables = {
        name: rows if isinstance(rows, Table) else Table(SALES, rows)
        for name, rows in sides.items()
        if rows is not None
    }
    return Case("seamgate.drift", arguments, tables, model, config or {})


def run(project, cases):
    schema, warehouse = f"{project.schema}_published", project.warehouse
    statements = [f"create schema if not exists {schema}"]
    for number, case in enumerate(cases.values()):
        if served := case.tables.get("served"):
            statements.append(
                f"create table {schema}.c{number}_model as {warehouse.select(served)}"
            )
    project.sql(*statements)
    project.configure(models={"shop": {"+materialized": "view"}})
    bare = {n: replace(c, tables={"candidate": c.tables["candidate"]}) for n, c in cases.items()}
    return run_cases(project, bare)


def floats(*values):
    return Table("x double precision", list(values))


WIDER = Table(f"{SALES}, tax integer", [("north", 10, 1)])
EXPECTED = {
    "the same": (drift(BEFORE, max_drop=0, max_rise=0), (0, "compared", 4, 4)),
    "nothing served": (drift(BEFORE, None, max_rise=0), (0, "no_release", None, 4)),
    "on the edge": (drift(BEFORE[:3], max_drop="25%"), (0, "compared", 4, 3)),
    "past the edge": (drift(BEFORE[:3], max_drop="24.9 %"), (1, "compared", 4, 3)),
    "emptied": (drift([], max_drop=3, measures="count(*)"), (1, "compared", 4, 0)),
    "a ratio of counts": (
        drift([("north", None)], max_drop="10%", measures="count(amount) / count(*)"),
        (1, "compared", 4, 1),
    ),
    "a rise with no limit": (drift(BEFORE * 2, max_drop=0), (0, "compared", 4, 8)),
    "both empty, by group": (drift([], [], max_drop=0, group_by="region"), (0, "compared", 0, 0)),
    "groups come and go": (
        drift(
            [*BEFORE[:2], ("west", 30), (None, 41)],
            max_drop="10%",
            max_rise="10%",
            group_by="REGION",
            measures={"orders": "count(*)", "it's revenue": "sum(amount)"},
        ),
        (4, "compared", 4, 4),
    ),
    "a sum that is NULL now": (
        drift([("north", None)], max_drop="99%", measures=["sum(amount)"]),
        (1, "compared", 4, 1),
    ),
    "a share of a negative figure": (
        drift([("a", -105)], [("a", -100)], max_drop="5%", max_rise=0, measures="sum(amount)"),
        (0, "compared", 1, 1),
    ),
    "a closed period": (
        drift([*BEFORE[:2], ("south", 1)], max_drop=0, max_rise=0, filter="region = 'north'"),
        (0, "compared", 2, 2),
    ),
    "dbt's where narrows both sides": (
        drift(BEFORE[:2], max_drop=0, config={"where": "amount < 25"}),
        (0, "compared", 2, 2),
    ),
    "floats in another order": (
        drift(
            floats(1e12, 0.1, 0.2, 0.3),
            floats(0.3, 0.2, 0.1, 1e12),
            measures="sum(x)",
            max_drop=0,
            max_rise=0,
        ),
        (0, "compared", 4, 4),
    ),
    "a cent among floats": (
        drift(floats(1e6, 0.01), floats(1e6, 0.02), measures="sum(x)", max_drop=0),
        (1, "compared", 2, 2),
    ),
    "a group that was retyped": (
        drift(Table("amount varchar", ["10", "20", "30"]), max_drop=0, group_by=["amount"]),
        (1, "compared", 4, 3),
    ),
    "a measure of a new column": (
        drift(WIDER, max_drop=0, measures=["sum(tax)", "count(*)"]),
        (1, "compared", 4, 1),
    ),
    "a group of a new column": (
        drift(WIDER, max_drop=0, group_by="tax"),
        (0, "new_columns", None, 1),
    ),
    "new columns that are named like SQL's words": (
        drift(
            Table(f"{SALES}, year integer, date integer", [("north", 10, 1, 1)]),
            max_drop=0,
            filter="extract(year from date '2024-01-01') = 2024",
        ),
        (1, "compared", 4, 1),
    ),
    "no evidence": (drift([], max_drop=0, group_by="region", evidence=0), (3, "compared", 4, 0)),
    "some evidence": (drift([], max_drop=0, group_by="region", evidence=2), (3, "compared", 4, 0)),
}
WRONG = {
    "`max_drop` is missing": drift(BEFORE),
    "`max_rise` is -1": drift(BEFORE, max_rise=-1),
    "unknown argument `max_dorp`": drift(BEFORE, max_dorp=1),
    "must be an aggregate such as": drift(BEFORE, max_drop=0, measures="amount"),
    "It must be a number": drift(BEFORE, max_drop=0, measures="max(region)"),
    "The nearest are: region": drift(BEFORE, max_drop=0, group_by="regoin"),
    "has the meta `seamgate_publish`": drift(BEFORE, max_drop=0, model="select * from @candidate"),
}


def random_example(seed):
    pick = random.Random(seed)
    before, after = (
        [(pick.choice(["a", "b", "c", None]), pick.randint(-5, 20)) for _ in range(12)]
        for _ in range(2)
    )
    drop, rise = pick.choice([0, 25, 50]), pick.choice([0, 1, 10])
    figures = [Counter(), Counter()]
    for side, rows in zip(figures, (before, after), strict=True):
        for region, amount in rows:
            side.update({(region, "rows"): 1, (region, "sum"): amount})
    pairs = [(figures[0][key], figures[1][key]) for key in {*figures[0], *figures[1]}]
    failures = sum(100 * (a - b) > drop * abs(a) or b - a > rise for a, b in pairs)
    limits = {"max_drop": f"{drop}%", "max_rise": rise}
    case = drift(after, before, group_by="region", measures=["count(*)", "sum(amount)"], **limits)
    return case, (failures, "compared", 12, 12)


EXPECTED |= {f"seed {seed}": random_example(seed) for seed in range(4)}
CASES = {name: case for name, (case, _) in EXPECTED.items()}


@pytest.fixture(scope="module")
def outcomes(new_project):
    return run(new_project(), CASES | WRONG)


def finding(outcomes, name):
    return describe(measurement(CASES[name], outcomes[name]))


@pytest.mark.parametrize("name", EXPECTED)
def test_totals(outcomes, name):
    outcome, totals = outcomes[name], EXPECTED[name][1]
    assert outcome.status == ("fail" if totals[0] else "pass"), outcome.message
    assert {tuple(row[name] for name in TOTALS) for row in outcome.rows} == {totals}


@pytest.mark.parametrize("words", WRONG)
def test_a_wrong_declaration_is_named(outcomes, words):
    assert outcomes[words].status == "error"
    assert words.lower() in outcomes[words].message.lower()


def test_the_evidence_has_each_figure_worst_first(outcomes):
    found = finding(outcomes, "groups come and go")
    assert found.columns == ["REGION", "measure", "served", "candidate", "change", "problem"]
    assert sorted(found.rows[:2]) + sorted(found.rows[2:]) == [
        ["south", "it's revenue", "30", "0", "-100%", "dropped"],
        ["west", "it's revenue", "0", "30", "from 0", "rose"],
        ["south", "orders", "1", "0", "-100%", "dropped"],
        ["west", "orders", "0", "1", "from 0", "rose"],
    ]
    assert found.measured == [
        "4 rows, against 4 served, in 4 groups",
        "4 figures past a limit; the largest drop is 100%; the largest rise is 2.5%",
    ]
    assert found.fitting_arguments is None
    cent = ("dropped", "sum(x)", Decimal("1000000.02"), Decimal("1000000.01"))
    assert outcomes["a cent among floats"].evidence(*FIGURES) == [cent]
    assert len(outcomes["some evidence"].evidence("group_1")) == 2


@pytest.mark.parametrize("name", ["no evidence", "the same", "a share of a negative figure"])
def test_no_figure_is_stored_but_as_evidence(outcomes, name):
    [row] = outcomes[name].rows
    assert {row.get(column) for column in (*FIGURES, "group_1")} == {None}


def test_what_it_could_not_compare_is_a_warning(outcomes):
    caveats = {name: TYPE.caveat(outcomes[name].rows[0]) for name in EXPECTED}
    assert {name: text.split(",")[0] for name, text in caveats.items() if text} == {
        "both empty, by group": "compared no rows",
        "a measure of a new column": "left out 1 measure",
        "a group of a new column": "compared nothing",
    }
    assert finding(outcomes, "nothing served").measured == [
        "4 rows; not compared, as nothing is served"
    ]


def test_review_would_tighten_a_limit_that_stops_nothing(outcomes):
    calm, shrunk = (outcomes[name].rows[0] for name in ("the same", "on the edge"))
    for arguments in ({"max_rise": 5}, {"max_drop": "90%"}):
        tighter = TYPE.tightening(arguments)
        assert (tighter.fits(calm), tighter.fits(shrunk)) == (True, False)
    assert [TYPE.tightening({"max_drop": limit}) for limit in ("20%", 90)] == [None, None]


@pytest.mark.engines("duckdb")
def test_the_offered_yaml_and_the_manuals(outcomes, project):
    offered = refitted(CASES["past the edge"], finding(outcomes, "past the edge"))
    columns = "region varchar, amount integer, ordered_on date"
    before, after = (Table(columns, [("a", n, "2024-01-01")]) for n in (100, 99))
    loose, closed = (
        block["models"][0]["data_tests"][0]["seamgate.drift"]["arguments"]
        for block in yaml_blocks("drift.md")
    )
    cases = {
        "offered": offered,
        "worse": drift(BEFORE[:2], **offered.arguments),
        "loose": drift(after, before, **loose),
        "closed": drift(after, before, **closed),
    }
    assert [o.status for o in run(project, cases).values()] == ["pass", "fail", "pass", "fail"]


@pytest.mark.engines("duckdb", "postgres")
def test_no_figure_passes_against_a_served_one_that_is_no_number(project):
    case = drift(floats(1), floats("NaN"), measures="sum(x)", max_drop="10%")
    outcome = run(project, {"": case})[""]
    assert (outcome.status, "nan" in outcome.message.lower()) == ("error", True)
