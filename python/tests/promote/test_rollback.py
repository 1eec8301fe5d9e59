"""Rollback and retention."""

from datetime import datetime, timedelta

import pytest

from harness.gate import UNIQUE_ID, appending, ids, ledger, promote, published, ref, served, source
from seamgate.ledger.limits import Limits
from seamgate.ledger.rows import ObjectRow
from seamgate.plan.retention import expired


def night(project, *rows, code=0):
    project.load(a=ids(*rows))
    project.dbt("build", code=code)
    return promote(project, code=code)


def rollback(project, *args, code=0):
    return project.seamgate("rollback", "--reason", "wrong", *args, code=code)


def test_rollback_copies_nothing_and_keeps_groups_together(project):
    names = ("left_one", "right_one", "alone")
    for name in names:
        project.model(
            name, source("a"), config=published(group=None if name == "alone" else "pair")
        )
    project.model("child", ref("alone"), config=published())

    def serving():
        return [served(project, name)[0] for name in names]

    night(project, 1)
    assert "no earlier release" in rollback(project, code=2).text
    night(project, 2)
    night(project, 3)
    tables = project.warehouse.relations(f"{project.schema}_seamgate_releases")

    assert rollback(project, "Left_One", "--json").json["release"] == 4
    assert serving() == [2, 2, 3]
    rollback(project)
    assert serving() == [2, 2, 2]
    assert "promoted already" in project.seamgate("promote", code=3).text
    rollback(project)
    assert serving() == [1, 1, 1]
    assert "no release 9" in rollback(project, "--to", "9", code=2).text
    rollback(project, "right_one", "--to", "3")
    assert serving() == [3, 3, 1]
    assert project.warehouse.relations(f"{project.schema}_seamgate_releases") == tables

    releases = project.seamgate("history", "left_one", "--json").json["releases"]
    assert [(row["release"], row["origin"]) for row in releases] == [
        *((1, 1), (2, 2), (3, 3)),
        *((4, 2), (6, 1), (7, 3)),
    ]

    # The withdrawn build is still the candidate: neither it nor a child of it goes out.
    project.dbt("build", "-s", "child")
    held = promote(project, code=1)
    assert (held["alone"], held["child"]) == ("unchanged", "upstream_held")
    assert set(night(project, 4).values()) == {"published"}
    rollback(project, "alone")
    assert serving() == [4, 4, 1]


@pytest.mark.engines("duckdb")
def test_a_group_does_not_go_back_for_a_member_that_cannot(project):
    project.model("first", source("a"), config=published(group="pair"))
    night(project, 1)
    project.write("models/first.sql", f"select *, 0 as tax from ({source('a')}) as a")
    project.model("second", source("a"), config=published(group="pair"))
    night(project, 2)
    assert "second has no earlier release" in rollback(project, "second", code=2).text
    assert served(project, "first") == [2]
    assert "in place of 1, and without tax" in rollback(project, "first").text
    assert served(project, "first", "*") == [1]


@pytest.mark.engines("duckdb")
def test_repeated_rollbacks_step_past_a_model_that_a_release_added(project):
    project.model("first", source("a"), config=published())
    night(project, 1)
    night(project, 2)
    project.model("second", source("a"), config=published())
    night(project, 3)
    for left in (2, 1):
        rollback(project)
        assert (served(project, "first"), served(project, "second")) == ([left], [3])
    assert "first has no earlier release" in rollback(project, code=2).text


@pytest.mark.engines("duckdb")
def test_a_release_that_only_added_a_model_is_not_stepped_past(project):
    for name in ("first", "second"):
        project.model(name, source("a"), config=published())
    night(project, 1)
    project.model("third", source("a"), config=published())
    for row, name in enumerate(("second", "third", "first"), 2):
        project.load(a=ids(row))
        project.seamgate("run", "-s", name)
    rollback(project, "first")
    assert "third has no earlier release" in rollback(project, code=2).text
    assert served(project, "second") == [2]


@pytest.mark.engines("duckdb")
def test_a_later_adoption_hides_no_release(project):
    project.model("first", source("a"), config=published())
    night(project, 1)
    night(project, 2)
    view = f"{project.schema}_published.first"
    project.sql(f"drop view {view}", f"create table {view} as select 9 as id")
    project.write("models/first.sql", f"select *, 0 as tax from ({source('a')}) as a")
    project.load(a=ids(3))
    project.seamgate("run", "--adopt")

    difference = project.seamgate("diff", "first", "--from", "2", "--json").json
    assert [row["values"] for row in difference["removed"]] == [{"id": 2}]
    [model] = rollback(project, "--json").json["models"]
    assert (served(project, "first"), model["dropped_columns"]) == ([9], ["tax"])
    for args, rows in ((["--to", "2"], [2]), ([], [1]), (["--to", "0"], [9])):
        rollback(project, *args)
        assert served(project, "first") == rows


@pytest.mark.engines("duckdb")
def test_a_build_whose_table_is_served_again_is_not_withdrawn(project):
    project.model("dim", source("dim"), config=published())
    facts = f"select id from ({source('a')}) as a cross join ({ref('dim')}) as dim(n)"
    project.model("facts", appending(facts), config=published("incremental"))
    project.load(dim=ids(1))
    night(project, 1)
    night(project, 1, 2)
    project.load(dim=ids(9))
    project.seamgate("run", "-s", "dim")
    rollback(project)
    project.load(dim=ids(1))
    assert night(project, 1, 2, 3)["facts"] == "published"
    assert served(project, "facts") == [1, 2, 3]

    rollback(project, "dim", "--to", "3")  # Away from that table, and so from its newest build.
    project.dbt("build", "-s", "facts")
    assert "upstream_held" in promote(project, code=1)["facts"]


def test_old_releases_and_quarantines_expire_and_a_quarantine_is_capped(project):
    limits = {"keep_releases": 2, "keep_quarantines": "1", "quarantine_rows": 3}
    project.configure(vars={f"seamgate_{name}": value for name, value in limits.items()})
    project.model("a", source("a"), config=published(), columns=UNIQUE_ID)
    for number in (1, 2, 3):
        night(project, number)
    releases = project.warehouse.relations(f"{project.schema}_seamgate_releases")
    assert sorted(name[:2] for name in releases) == ["r2", "r3"]
    assert "These are kept: 2, 3" in rollback(project, "--to", "1", code=2).text

    night(project, 4, 4, code=1)
    night(project, 5, 5, 5, 5, code=1)
    quarantine = f"{project.schema}_seamgate_quarantine"
    candidate, evidence = sorted(project.warehouse.relations(quarantine))
    assert project.sql(f"select id from {quarantine}.{candidate}") == [(5,)] * 3
    assert project.sql(f"select * from {quarantine}.{evidence}") == [(5, 4)]
    assert f"{candidate} (cut to 3 rows)" in project.seamgate("explain", "a").text
    assert len(ledger(project, "objects", where="event = 'dropped'")) == 3


def test_hourly_releases_always_leave_one_from_over_a_day_ago():
    start, kept = datetime(2020, 1, 1), []
    for hour in range(24 * 5):
        now = start + timedelta(hours=hour)
        address = {"object_schema": "s", "object_name": f"r{hour}", "invocation_id": "run"}
        kept.append(ObjectRow(kind="release", recorded_at=now, **address))
        gone = expired(kept, Limits(), now)
        kept = [row for row in kept if row not in gone]
        ages = [(now - row.recorded_at) / timedelta(hours=1) for row in kept]
        assert len(kept) <= 5 and ages[-3:] == [2, 1, 0][-len(ages) :]
        assert hour <= 24 or any(24 < age <= 50 for age in ages)


def test_after_a_rollback_the_warnings_are_those_of_what_is_served(project):
    project.model("a", source("a"), config=published(), columns=UNIQUE_ID)
    night(project, 1)
    night(project, 2, 2, code=1)
    project.seamgate("override", "a", "--reason", "known", "--by", "ada")
    promote(project)
    night(project, 3, 4)
    warning = "a: unique on a.id failed, with 1 failure; overridden by ada: known"
    for rows, expected in (([2, 2], [warning]), ([1], [])):
        [back] = rollback(project, "--json").json["models"]
        [status] = project.seamgate("status", "--json").json["models"]
        explained = project.seamgate("explain", "a", "--json").json
        assert served(project, "a") == rows
        assert back["warnings"] == status["warnings"] == explained["warnings"] == expected
