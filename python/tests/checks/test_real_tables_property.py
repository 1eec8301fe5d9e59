"""Awkward names and pairs of key types, against the join that the engine itself makes."""

import os
import random
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations

import pytest

from contract.contracts import declare, results
from harness.cases import Case, run_cases
from harness.seams import EPHEMERAL
from harness.warehouses import Table

NAMES = [
    *("order", "select", "user", "current_date", "Unit Price", "orderId", "Größe", "Número"),
    *('a"b', "it's", "sum(x)", "a-b", "50%", "1st", "key_1", "left_count", "a.b", "{x}"),
]
WHOLE = ["7", "8", "16777216", "16777217"]
NUMBERS = {
    "integer": WHOLE,
    "bigint": [*WHOLE, "9007199254740992", "9007199254740993"],
    "decimal(12, 2)": [*WHOLE, "0.1", "7.25"],
    "real": [*WHOLE, "0.1", "7.25"],
    "double precision": [*WHOLE, "0.1", "9007199254740992"],
    "varchar": ["7", "007", " 7", "8", "16777217"],
}
TIMES = {
    "date": ["2025-03-07", "2025-03-08"],
    "timestamp": ["2025-03-07 00:00:00", "2025-03-07 12:00:00"],
    "timestamp with time zone": ["2025-03-07 00:00:00+00:00", "2025-03-07 13:00:00+01:00"],
    "varchar": ["2025-03-07", "2025-3-7", "2025-03-08"],
}
WORDS = ["a", "a ", "A", "b"]
OWN = {
    "duckdb": [
        {"boolean": ["true", "false"], "integer": ["0", "1", "2"], "varchar": ["1", "01", "0"]},
    ],
    "postgres": [dict.fromkeys(["char(3)", "varchar", "text"], WORDS)],
}
UNREADABLE = ({"boolean", "varchar"},)  # '01' is no boolean: the join itself raises on the data.


@dataclass
class Side:
    name: str
    type: str
    values: list

    @property
    def quoted(self):
        return '"' + self.name.replace('"', '""') + '"'

    @property
    def table(self):
        return Table(f"{self.quoted} {self.type}", self.values)

    def spelled(self, pick):
        """As someone might write it."""
        loose = unicodedata.normalize("NFD", self.name.swapcase().replace("SS", "ß"))
        in_sql = f"`{self.name}`" if os.environ["SEAMGATE_TEST_ENGINE"] == "spark" else self.quoted
        return pick.choice([self.name, self.quoted, loose, f"coalesce({in_sql}, null)"])


def trials(engine):
    pick, drawn = random.Random(14), []
    for family in [NUMBERS, TIMES, *OWN.get(engine, ())]:
        for types in permutations(family, 2):
            sides = [
                Side(pick.choice(NAMES), t, [*family[t], *pick.choices([*family[t], None], k=1)])
                for t in types
            ]
            if set(types) not in UNREADABLE:
                drawn.append(sides)
    return drawn[:: 5 if engine == "trino" else 1]


def cases_of(number, left, right):
    """Lookups between tables have SQL of their own, and ephemeral models have no catalogue."""
    pick = random.Random(number)
    tables, models = {"l": left.table, "r": right.table}, {}
    theirs = "@r"
    if number % 3 == 0:
        theirs, models = "@e", {"e": EPHEMERAL + "select * from @r"}
    seam = {"left": "@l", "right": theirs, "relationship": "many_to_one", "output": "unchecked"}
    seam |= {"left_keys": left.spelled(pick), "right_keys": right.spelled(pick)}
    seam |= {"duplicates": "matched", "join": pick.choice(["left", "left", "full"])}
    output = {"relation": theirs, "keys": right.spelled(pick), "repeats": True}
    equation = {"input": "@l", "keys": left.spelled(pick), "outputs": {"kept": output}}
    yield ("seam", number), Case("seamgate.cardinality", seam, tables, "l", models=models)
    if number % 2:
        yield ("sum", number), Case("seamgate.reconciliation", equation, tables, "l", models=models)


def real_join(project, number, left, right):
    """Each left row's matches, and the right rows with none. None if the engine refuses."""
    raw, on = project.warehouse.raw, f"l.{left.quoted} = r.{right.quoted}"
    rows = f"(select *, row_number() over (order by {left.quoted}) as n from {raw}.l{number})"
    with suppress(Exception):
        matches, (alone,) = project.warehouse.each(
            [
                f"select count(r.{right.quoted}) as n, count(l.{left.quoted}) > 0 as keyed "
                f"from {rows} l left join {raw}.r{number} r on {on} group by l.n",
                f"select count(*) as n, count(r.{right.quoted}) as keyed from {raw}.r{number} r "
                f"left join {rows} l on {on} where l.n is null",
            ]
        )
        return matches, alone
    return None


@pytest.fixture(scope="module")
def ran(new_project, engine):
    project, drawn = new_project(), dict(enumerate(trials(engine)))
    tables = {f"{s}{n}": side.table for n in drawn for s, side in zip("lr", drawn[n], strict=True)}
    project.warehouse.load(tables)
    sources = {"name": "own", "schema": project.warehouse.raw}
    project.write(
        "models/own.yml", {"sources": [sources | {"tables": [{"name": t} for t in tables]}]}
    )
    for number, (left, right) in list(drawn.items())[::4]:
        pick = random.Random(number)
        rule = {"name": "unknown", "exists_in": "r", "keys": left.spelled(pick)}
        rule["reference_keys"] = right.spelled(pick)
        call = f"seamgate.decide(source('own', 'l{number}'), {{'r': source('own', 'r{number}')}})"
        contract = {"version": 1, "keys": left.spelled(pick), "rules": [rule]}
        declare(project, f"decided_{number}", "{{ " + call + " }}", contract)
    cases = dict(case for number, sides in drawn.items() for case in cases_of(number, *sides))
    outcomes = run_cases(project, cases)
    joins = {number: real_join(project, number, *sides) for number, sides in drawn.items()}
    return project, drawn, cases, outcomes, joins


def test_a_pair_that_the_engine_cannot_join_is_refused_with_both_types(ran, engine):
    _, drawn, _, outcomes, joins = ran
    refused = {key for key, outcome in outcomes.items() if outcome.status == "error"}
    wrong = {key: outcomes[key].message for key in refused if joins[key[1]]}
    assert wrong == {}
    assert refused == {key for key in outcomes if not joins[key[1]]}
    assert bool(refused) == (engine not in ("duckdb", "spark"))
    for key in refused:
        assert outcomes[key].message.count(", of type ") == 2, drawn[key[1]]


def test_cardinality_agrees_with_the_real_join(ran):
    _, drawn, cases, outcomes, joins = ran
    for number in filter(joins.get, joins):
        (matches, alone), outcome = joins[number], outcomes["seam", number]
        counts = [row["n"] for row in matches]
        rows = sum(max(n, 1) for n in counts)
        rows += alone["n"] * (cases["seam", number].arguments["join"] == "full")
        found = outcome.totals("predicted_rows", "unmatched_left_rows", "observed_max_matches")
        assert found == (rows, counts.count(0), max(counts)), drawn[number]
        assert outcome.status == ("fail" if max(counts) > 1 else "pass"), drawn[number]


def test_reconciliation_agrees_with_the_real_join(ran):
    _, drawn, _, outcomes, joins = ran
    for number in (n for n in joins if joins[n] and ("sum", n) in outcomes):
        matches, alone = joins[number]
        found = outcomes["sum", number].evidence("problem", "input_rows", "kept_rows")
        lost = sum(arrived for problem, arrived, _ in found if problem == "lost")
        invented = sum(kept for problem, _, kept in found if problem == "invented")
        unmatched = sum(row["keyed"] and not row["n"] for row in matches)
        assert (lost, invented) == (unmatched, alone["keyed"]), drawn[number]


def test_a_contract_looks_up_what_the_real_join_finds(ran):
    project, drawn, _, _, joins = ran
    built = results(project)
    for number in filter(joins.get, list(drawn)[::4]):
        assert built[f"decided_{number}"]["status"] == "success", built[f"decided_{number}"][
            "message"
        ]
        arrivals = (
            "coalesce(sum(case when seamgate_decision = 'accepted' then seamgate_arrivals end), 0)"
        )
        found = project.sql(
            f"select {arrivals}, sum(seamgate_arrivals) from {project.schema}.decided_{number}"
        )
        matches = joins[number][0]
        assert found == [(sum(row["n"] > 0 for row in matches), len(matches))], drawn[number]
