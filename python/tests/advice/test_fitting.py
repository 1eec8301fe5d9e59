"""What `explain` offers as the new normal passes today's data, and fails far worse data."""

from dataclasses import replace
from datetime import date, timedelta

import pytest
import yaml

from harness.cases import Case, run_cases
from harness.equations import equation
from harness.gate import published
from harness.seams import EPHEMERAL, seam
from harness.warehouses import Table
from seamgate.commands.describe import describe, fitting_yaml
from seamgate.ledger.rows import MeasurementRow

TEN = list(range(10))
DAY = date(2024, 6, 3)


def column(test, rows, config=None, **arguments):
    """Of another type than a seam's, whose model dbt would skip if they shared a failing table."""
    tables = {"t": Table("k bigint", rows), "ten": Table("k bigint", TEN)}
    return Case(test, {"column_name": "k", **arguments}, tables, "t", config or {})


def accepted(rows):
    return column("accepted_values", rows, values=[1], quote=False)


def counted(landed, amount=1, **arguments):
    """Of 100 rows on one day and 4 on the next, these have landed."""
    days = [DAY - timedelta(1), DAY]
    rows = {
        "landed": [(day, amount) for day, n in zip(days, landed, strict=True) for _ in range(n)],
        "source": [(days[0], 1)] * 100 + [(days[1], 1)] * 4,
    }
    tables = {name: Table("day date, amount decimal(9, 2)", some) for name, some in rows.items()}
    arguments |= {"source_table": "@source", "interval_column": "day"}
    return Case("seamgate.source_count", arguments, tables, "landed")


def banded(newest):
    sizes = (newest, 20, 20, 20, 20)
    days = [DAY - timedelta(weeks=n) for n, size in enumerate(sizes) for _ in range(size)]
    arguments = {"interval_column": "day", "as_of": str(DAY + timedelta(1))}
    tables = {"rows": Table("day date", days)}
    return Case("seamgate.volume_band", arguments, tables, "rows", {"severity": "error"})


def decided(rejected):
    """Of 200 identifiers."""
    contract = {
        "version": 1,
        "keys": "k",
        "rules": [{"name": "low", "require": f"k >= {rejected}"}],
    }
    model = (
        f"{{{{ config(meta={ {'seamgate_contract': contract} }) }}}} "
        "{{ seamgate.decide(ref(model.name | replace('_model', '_input'))) }}"
    )
    tables = {"t": Table("k integer", list(range(200)))}
    return Case("seamgate.rule_failures", {}, tables, model, models={"input": "select * from @t"})


def first(rows):
    return EPHEMERAL + f"select k from @l where k < {rows}"


# Today's data, and then data that is far worse in each way that the test could miss.
OFFERED = {
    "unique": [column("unique", v) for v in ([1, 1, 2], [1] * 9, TEN * 2)],
    "accepted_values": [accepted(v) for v in ([1, 7], [7] * 9, TEN)],
    "not_null": [column("not_null", v) for v in ([1, None], [None] * 9)],
    "relationships": [
        column("relationships", v, to="@ten", field="k") for v in ([1, 77], [77] * 9)
    ],
    "fan-out": [
        seam(*sides)
        for sides in (([1] * 8, [1, 1]), (TEN, TEN * 2), ([1] * 5, [1] * 5), ([1] * 40, [1, 1]))
    ],
    "unjoined repeat": [seam(TEN, right) for right in ([*TEN, 77, 77], TEN * 2)],
    "lonely repeat": [seam([1], r, unmatched_right="fail") for r in ([1, 77, 77], [1, *TEN * 2])],
    "too many": [
        seam(TEN, right, relationship="many_to_many", max_matches=2) for right in ([1] * 3, TEN * 3)
    ],
    "left repeats": [seam(v, TEN, relationship="one_to_one") for v in ([77, 77], [77, 78] * 9)],
    "unmatched": [seam(TEN, right, join="inner") for right in (TEN[1:], [1])],
    "shrank": [seam(TEN, TEN, first(rows)) for rows in (9, 1)],
    "grew": [
        seam(TEN, TEN, f"{EPHEMERAL} select k from @l union all select k from @r where k < {n}")
        for n in (1, 10)
    ],
    "lost": [equation(TEN, {"a": rows}, "k bigint") for rows in (TEN[1:], [1], TEN + [1] * 30)],
    "repeated": [
        equation(TEN, {"a": rows}, "k bigint") for rows in ([*TEN, 1], TEN * 2, TEN + [1] * 30)
    ],
    "rows off": [counted(landed) for landed in ((97, 4), (50, 4), (100, 1))],
    "sums off": [counted((100, 4), amount, sums="amount") for amount in (1.01, 2)],
    "band": [banded(newest) for newest in (12, 3, 60)],
    "rejections": [decided(1), decided(20)],
    "warning": [replace(decided(n), config={"error_if": "> 10"}) for n in (1, 20)],
}
# Whatever admitted these would admit nearly anything.
NOT_OFFERED = {
    "limit": column("not_null", [None] * 9, {"limit": 3}),
    "a test of the user's": column("few", TEN),
    "empty right": seam(TEN, [], join="inner"),
    "empty right of a var": seam(TEN, [], relationship="var('kind', 'many_to_one')"),
    "twice the rows": counted((200, 4)),
    "spike": banded(60),
    "most rejected": decided(150),
}


FEW = "select count(*) as n from {{ model }} having count(*) > 3"


@pytest.fixture(scope="module")
def offers(new_project):
    """For each case, the arguments that the offer changes and its config. Or None."""
    project, cases = new_project(), {name: c[0] for name, c in OFFERED.items()} | NOT_OFFERED
    project.write(
        "tests/generic/few.sql", f"{{% test few(model, column_name) %}}{FEW}{{% endtest %}}"
    )
    project.model("served", "select 1 as id", config=published())
    assert {outcome.status for outcome in run_cases(project, cases).values()} <= {"fail", "warn"}
    project.seamgate("promote")
    stored = project.seamgate("history", "--json").json["measurements"]
    rows = {row["check_identity"]: MeasurementRow(**row) for row in stored}
    return {name: offer(rows[f"case_{number}"]) for number, name in enumerate(cases)}


def offer(row):
    if text := fitting_yaml(row, describe(row)):
        test, before = yaml.safe_load(text)[0][row.check_type], row.declaration["arguments"]
        changed = {k: v for k, v in test.get("arguments", {}).items() if before.get(k) != v}
        return changed, test.get("config", {})
    return None


def test_where_nothing_fits_safely_nothing_is_offered(offers):
    assert [name for name, found in offers.items() if found is None] == list(NOT_OFFERED)


def test_the_offer_for_a_warning_leaves_the_error_threshold(offers):
    config = offers["warning"][1]
    assert (config["warn_if"], config["error_if"]) == ("> 0.005 * max(identifiers)", "> 10")


def test_an_offer_admits_today_and_nothing_far_worse(project, offers):
    pasted = {
        (name, number): replace(
            case,
            arguments=case.arguments | offers[name][0],
            config=offers[name][1],
        )
        for name, cases in OFFERED.items()
        for number, case in enumerate(cases)
    }
    outcomes = run_cases(project, pasted)
    is_stopped = {"pass": False, "warn": False, "fail": True}
    stopped = {key: is_stopped.get(found.status, found.message) for key, found in outcomes.items()}
    assert stopped == {(name, number): number > 0 for name, number in pasted}
