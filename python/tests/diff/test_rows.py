"""The comparison, on real tables, against the same in plain Python."""

import json
import random
from collections import Counter
from datetime import date
from pathlib import Path

import pytest

from harness.cloud_warehouses import ONE_INTEGER
from harness.warehouses import Table
from seamgate.commands.diff.comparing import diff
from seamgate.commands.diff.sides import Side
from seamgate.engines import open_engine
from seamgate.errors import ConfigError
from seamgate.project.settings import Settings
from seamgate.relation import Relation

DOMAINS = {
    "id": ("integer", [None, *range(12)]),
    "Order Date": ("date", [None, date(2000, 1, 1), date(2024, 2, 29)]),
    "section": ("varchar", [None, "", "it's", "é"]),
    "amount": ("integer", [None, 0, 7]),
    "flag": ("boolean", [None, True, False]),
}


def random_example(seed):
    """Two sides, with a column dropped, added or retyped; and keys, which may repeat."""
    pick = random.Random(seed)
    keys = pick.choice([[], [], ["id"], ["id", "section"], ["Order Date", "id"]])

    def row():
        return {name: pick.choice(values) for name, (_, values) in DOMAINS.items()}

    before = [row() for _ in range(pick.choice([0, 6, 20, 20]))]
    after = [
        old | ({name: row()[name]} if (name := pick.choice([*DOMAINS, *[None] * 5])) else {})
        for old in before
        if pick.random() < 0.85
    ] + [row() for _ in range(pick.randint(0, 3))]
    sides = [before, after]
    if keys:
        sides = [list({tuple(r[k] for k in keys): r for r in rows}.values()) for rows in sides]
    for rows in (rows for rows in sides if rows and pick.random() < (0.15 if keys else 0.7)):
        rows.append(pick.choice(rows))
    types = [{name: kind for name, (kind, _) in DOMAINS.items()} for _ in sides]
    pick.choice([*types, {}]).pop("flag", None)
    types[1][pick.choice(["id", "amount"])] = pick.choice(["integer", "bigint", "varchar"])
    return sides, types, keys


def in_python(sides, types, keys):
    shared = [name for name in types[0] if name in types[1]]
    if not keys:
        old, new = (Counter(tuple(r[n] for n in shared) for r in rows) for rows in sides)
        return (new - old).total(), (old - new).total(), None, {}
    old, new = ({tuple(r[k] for k in keys): r for r in rows} for rows in sides)
    if [len(old), len(new)] != list(map(len, sides)):
        return "repeats"
    changes = [[n for n in shared if old[k][n] != new[k][n]] for k in old.keys() & new.keys()]
    by_column = Counter(name for names in changes for name in names)
    return len(new.keys() - old), len(old.keys() - new), sum(map(bool, changes)), dict(by_column)


def as_table(rows, types):
    columns = ", ".join(f'"{name}" {kind}' for name, kind in types.items())
    return Table(columns, [tuple(row[name] for name in types) for row in rows])


def compare_all():
    """In a process of its own, as the engine keeps a DuckDB file."""
    with open_engine(Settings.resolve()) as engine:
        answers = []
        for schema, names, keys in json.loads(Path("asked.json").read_text()):
            sides = [
                Side("candidate", Relation(engine.connection.database, schema, n)) for n in names
            ]
            try:
                answers.append(diff(engine, ("id", "name"), sides, keys, [], 2).as_json())
            except ConfigError as error:
                answers.append(str(error))
    print(json.dumps(answers))


def compare(project, asked):
    project.write("asked.json", json.dumps([(project.warehouse.raw, *each) for each in asked]))
    finished = project.python(compare_all).wait()
    assert finished.code == 0, finished.output
    return finished.json


def counts(found):
    if isinstance(found, str):
        return "repeats" if "does not tell the rows" in found else found
    by_column = {
        c["name"].lower(): c["rows_changed"] for c in found["columns"] if c["rows_changed"]
    }
    return found["rows_added"], found["rows_removed"], found["rows_changed"], by_column


def test_it_agrees_with_python(project, engine):
    examples = [
        random_example(seed) for seed in range(50 if engine in ("duckdb", "postgres") else 8)
    ]
    project.warehouse.load(
        {
            f"t{n}_{side}": as_table(sides[side], types[side])
            for n, (sides, types, _) in enumerate(examples)
            for side in (0, 1)
        }
    )
    asked = [([f"t{n}_0", f"t{n}_1"], keys) for n, (*_, keys) in enumerate(examples)]
    for seed, found in enumerate(compare(project, asked)):
        expected = in_python(*examples[seed])
        if expected != "repeats":
            expected = (*expected[:3], {name.lower(): n for name, n in expected[3].items()})
        assert counts(found) == expected, seed


def test_samples_columns_and_repeats(project):
    pairs = "id integer, amount integer"
    project.warehouse.load(
        {
            "old": Table(f"{pairs}, note varchar", [(1, 10, "a"), (2, 20, "b"), (None, None, "c")]),
            "new": Table(
                "id bigint, amount varchar, day date",
                [(1, "10", None), (3, "30", None), (None, "5", "2024-01-01")],
            ),
            "ones": Table(pairs, [(1, 1), (1, 1), (2, 1)]),
            "twos": Table(pairs, [(1, 1), (2, 1), (2, 1)]),
        }
    )
    keyed, whole, crossed, same, missing = compare(
        project,
        [
            (["old", "new"], ["ID"]),
            (["old", "ones"], []),
            (["ones", "twos"], ["id"]),
            (["ones", "ones"], ['"id", amount']),
            (["old", "new"], ["note"]),
        ],
    )
    told = [(c["name"], c["change"], c["compared_as"], c["rows_changed"]) for c in keyed["columns"]]
    assert told == [
        ("id", None if project.warehouse.name in ONE_INTEGER else "retyped", "value", None),
        ("amount", "retyped", "text", 1),
        ("day", "added", None, None),
        ("note", "dropped", None, None),
    ]
    assert keyed["added"] == [{"values": {"id": 3, "amount": "30"}, "times": 1}]
    assert keyed["removed"] == [{"values": {"id": 2, "amount": "20"}, "times": 1}]
    assert keyed["changed"] == [
        {"key": {"id": None}, "before": {"amount": None}, "after": {"amount": "5"}}
    ]
    assert (counts(whole), len(whole["removed"])) == ((3, 3, None, {}), 2)
    assert whole["added"][0] == {"values": {"id": 1, "amount": 1}, "times": 2}
    assert "twos apart: 1 key repeated, and id = 2 is on 2 rows" in crossed
    assert "id = 1, amount = 1 is on 2 rows" in same
    assert "'note', which is not a column of both sides" in missing


@pytest.mark.engines("duckdb", "postgres")
def test_a_wide_table_counts_each_column(project):
    columns = ", ".join(["id integer", *(f"c{n} integer" for n in range(499))])
    odd = {0: [0, 29, 30], 1: [30, 498], 2: []}
    old = Table(columns, [(key, *[0] * 499) for key in odd])
    new = Table(columns, [(key, *(int(n in odd[key]) for n in range(499))) for key in odd])
    project.warehouse.load({"old": old, "new": new})
    [found] = compare(project, [(["old", "new"], ["id"])])
    assert counts(found) == (0, 0, 2, {"c0": 1, "c29": 1, "c30": 2, "c498": 1})
    assert [row["after"] for row in found["changed"]] == [
        {"c0": 1, "c29": 1, "c30": 1},
        {"c30": 1, "c498": 1},
    ]


ODD = {
    "duckdb": "[{0}] as odd, {{'a': {0}}} as odder, date 'infinity' as day",
    "postgres": "cast('[{0}]' as json) as odd, point({0}, 0) as odder, date 'infinity' as day",
    "trino": "array[{0}] as odd, map(array['a'], array[{0}]) as odder, date '2024-01-01' as day",
}


@pytest.mark.engines(*ODD)
def test_columns_without_equality_or_order_are_compared_as_text(project, engine):
    raw = project.warehouse.raw
    rows = {n: f"select {n} as id, {ODD[engine].format(n)}" for n in (1, 2)}
    project.sql(
        f"create schema {raw}",
        f"create table {raw}.old as {rows[1]} union all {rows[2]}",
        f"create table {raw}.new as {rows[1]} union all select 2, {ODD[engine].format(9)}",
    )
    keyed, whole = compare(project, [(["old", "new"], ["id"]), (["old", "new"], [])])
    assert counts(keyed) == (0, 0, 1, {"odd": 1, "odder": 1})
    assert counts(whole) == (1, 1, None, {})
    as_text = [c["name"] for c in whole["columns"] if c["compared_as"] == "text"]
    assert as_text == {"duckdb": [], "postgres": ["odd", "odder"], "trino": ["odder"]}[engine]


@pytest.mark.engines("duckdb", "postgres")
def test_a_key_that_all_rows_share_is_refused_without_joining_them_all(project):
    raw = project.warehouse.raw
    rows = "select 1 as id, n from generate_series(1, 200000) as numbers(n)"
    project.sql(f"create schema {raw}", f"create table {raw}.flat as {rows}")
    [refusal] = compare(project, [(["flat", "flat"], ["id"])])
    assert "id = 1 is on 200,000 rows" in refusal


@pytest.mark.engines("duckdb")
def test_a_time_of_day_is_a_key_though_it_is_null(project):
    raw, rows = project.warehouse.raw, "from (values (time '10:00', 1), (null, {})) as t(slot, n)"
    project.sql(f"create schema {raw}")
    project.sql(*(f"create table {raw}.t{n} as {rows.format(n)}" for n in (2, 3)))
    [found] = compare(project, [(["t2", "t3"], ["slot"])])
    assert counts(found) == (0, 0, 1, {"n": 1})


@pytest.mark.engines("duckdb", "postgres")
def test_values_that_the_engine_calls_equal_and_readers_do_not(project, engine):
    raw = project.warehouse.raw
    project.sql(f"create schema {raw}")
    loose = "cast('{}' as varchar) collate nocase"
    if engine == "postgres":
        project.sql(f"create extension citext schema {raw}")
        loose = f"cast('{{}}' as {raw}.citext)"
    for table, name, span in (("old", "ann", "1 month"), ("new", "ANN", "30 days")):
        values = f"{loose.format(name)} as name, cast('{span}' as interval) as span"
        project.sql(f"create table {raw}.{table} as select 1 as id, {values}")
    keyed, whole = compare(project, [(["old", "new"], ["id"]), (["old", "new"], [])])
    assert counts(keyed) == (0, 0, 1, {"name": 1, "span": 1})
    assert counts(whole) == (1, 1, None, {})


@pytest.mark.engines("snowflake", "bigquery")
def test_a_change_of_case_under_a_collation_counts(project, engine):
    raw, loose = project.warehouse.raw, "en-ci" if engine == "snowflake" else "und:ci"
    project.sql(f"create schema {raw}")
    for table, name in (("t1", "ann"), ("t2", "ANN")):
        values = f"1 as id, collate('{name}', '{loose}') as name"
        project.sql(f"create table {raw}.{table} as select {values}")
    assert project.sql(f"select count(*) from {raw}.t1 join {raw}.t2 using (name)") == [(1,)]
    keyed, whole = compare(project, [(["t1", "t2"], ["id"]), (["t1", "t2"], [])])
    assert counts(keyed) == (0, 0, 1, {"name": 1})
    assert counts(whole) == (1, 1, None, {})


@pytest.mark.engines("duckdb", "postgres")
def test_a_change_within_an_array_or_of_a_decimals_scale_counts(project, engine):
    raw = project.warehouse.raw
    project.sql(f"create schema {raw}")
    loose = "['{}' collate nocase]"
    if engine == "postgres":
        project.sql(
            f"create collation {raw}.nocase "
            "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )
        loose = f"array['{{}}' collate {raw}.nocase]"
    for table, name, day, scale in (("old", "a", "2020-01-01", 2), ("new", "A", "infinity", 0)):
        project.sql(
            f"create table {raw}.{table} as select 1 as id, {loose.format(name)} as names, "
            f"array[date '{day}'] as days, cast(1.25 as decimal(38, {scale})) as amount"
        )
    keyed, whole = compare(project, [(["old", "new"], ["id"]), (["old", "new"], [])])
    assert counts(keyed) == (0, 0, 1, {"names": 1, "days": 1, "amount": 1})
    assert counts(whole) == (1, 1, None, {})
    assert whole["removed"][0]["values"]["amount"] == "1.25"
    assert "infinity" in whole["added"][0]["values"]["days"]


@pytest.mark.engines("duckdb", "postgres", "trino", "spark")
def test_an_integer_that_a_float_has_rounded_is_a_change(project):
    rows = [(1, 7, 7.0), (2, 2**53 + 1, 2.0**53), (3, 2**60, 2.0**60), (4, 7, 7.5), (5, None, None)]
    old = Table("id integer, n bigint", [(key, whole) for key, whole, _ in rows])
    new = Table("id integer, n double precision", [(key, near) for key, _, near in rows])
    project.warehouse.load({"old": old, "new": new})
    keyed, back = compare(project, [(["old", "new"], ["id"]), (["new", "old"], [])])
    assert counts(keyed) == (0, 0, 2, {"n": 2})
    assert keyed["changed"][0]["before"] == {"n": "9007199254740993"}
    assert keyed["changed"][0]["after"] == {"n": "9007199254740992"}
    assert counts(back) == (2, 2, None, {})


@pytest.mark.engines("postgres", "trino")
def test_a_decimal_that_becomes_a_short_float_has_changed_only_if_it_lost_digits(project):
    rows = [(1, 11.15), (2, 12345678.91)]
    old, new = (Table(f"id integer, n {kind}", rows) for kind in ("decimal(10, 2)", "real"))
    project.warehouse.load({"old": old, "new": new})
    [keyed] = compare(project, [(["old", "new"], ["id"])])
    assert counts(keyed) == (0, 0, 1, {"n": 1})
    assert keyed["changed"][0]["before"] == {"n": 12345678.91}
