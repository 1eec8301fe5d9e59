"""A person's key leaves every relation in the database, by `purge` or by expiry."""

import signal

import pytest

from engines.faults import Kill, kill, statements
from harness import format_1
from harness.cloud_warehouses import Native
from harness.gate import UNIQUE_ID, appending, ledger, promote, published, served, source
from harness.warehouses import Table

KEY = "erika-mustermann"
PURGE = ("purge", "mart", "events", "--reason", "request 12", "--by", "privacy")
SEAM = {
    "left": "ref('people')",
    "right": "ref('people')",
    "keys": "name",
    "relationship": "many_to_one",
    "output": "unchecked",
}


def found_in(project, in_snapshots=True):
    """Each table and view that has the key, and on Iceberg each table that had it."""
    listed = [
        (schema, name, kind)
        for schema in project.warehouse.schemas()
        for name, kind in project.warehouse.kinds(schema).items()
    ]
    queries = {}
    for schema, name, kind in listed:
        table = f'{schema}."{name}"'
        queries[f"select * from {table}"] = (schema, name)
        is_ours = kind != "VIEW" and "_seamgate" in schema
        if in_snapshots and is_ours and project.warehouse.name == "trino":
            for (snapshot,) in project.sql(f'select snapshot_id from {schema}."{name}$snapshots"'):
                queries[f"select * from {table} for version as of {snapshot}"] = (schema, name)
    answers = zip(queries.values(), project.warehouse.each(queries), strict=True)
    return {
        f"{schema.removeprefix(project.schema)}.{name}"
        for (schema, name), rows in answers
        if KEY in str(rows)
    }


def kinds(places):
    """A release's or a quarantine's table by the first letter of its name."""
    return {p.split(".")[1][0] if p.startswith("_seamgate_") else p.split(".")[1] for p in places}


def declare(project, **variables):
    project.configure(vars={f"seamgate_{name}": value for name, value in variables.items()})
    seam = {"seamgate.cardinality": {"name": "once", "arguments": SEAM}}
    project.model("people", source("people"), data_tests=[seam])
    # The database's error quotes the name that is no number.
    name = "raise_error(name)" if project.warehouse.name == "spark" else "name"
    mart = f"select id, name, cast(case when id = 9 then {name} else '0' end as integer) as n from "
    project.model("mart", mart + "{{ ref('people') }}", config=published())
    odd = {"accepted_values": {"arguments": {"values": ["a"]}, "config": {"store_failures": True}}}
    odd["accepted_values"]["config"]["severity"] = "warn"
    newest = {"unique": {"config": {"where": "id > 0"}}}
    columns = [{"name": "name", "data_tests": [odd, newest]}]
    project.model(
        "events", appending(source("people")), config=published("incremental"), columns=columns
    )
    project.model("apart", "select 1 as id", config=published())


def night(project, *rows, refresh=False):
    project.load(people=Table("id integer, name varchar", [(1, "a"), *rows]))
    project.dbt("build", *["--full-refresh"] * refresh, code=None)
    return promote(project, code=None)


def leave_copies(project):
    """The key is published, fails a seam and a test, is reset, fails a build, and is deleted."""
    declare(project)
    assert set(night(project, (2, KEY)).values()) == {"published"}
    held = night(project, (3, KEY), (4, KEY))
    assert (held["mart"], held["events"]) == ("upstream_held", "check_failed")
    project.seamgate("reset-candidate", "events", "--reason", "start again")
    assert night(project, (9, KEY))["mart"] == "build_failed"
    assert set(night(project, refresh=True).values()) == {"published"}


def assert_serves_the_last_night(project):
    assert [served(project, name) for name in ("mart", "events", "apart")] == [[1]] * 3


def test_purge_leaves_nothing_of_a_key(project, engine):
    leave_copies(project)
    before = found_in(project, in_snapshots=False)
    assert kinds(before) >= {"r", "c", "e", "k", "measurements", "node_results"}
    # A hold has the error's first line, where the emulator does not quote the value.
    assert "holds" in kinds(before) or engine == "bigquery"
    counts = ledger(
        project, "measurements", "check_id, failures, totals", "true order by measured_at"
    )
    releases = project.warehouse.relations(f"{project.schema}_seamgate_releases")

    planned = project.seamgate(*PURGE, "--dry-run", "--json").json
    assert planned["models"] == ["events", "mart", "people", "raw.people"]
    assert project.warehouse.relations(f"{project.schema}_seamgate_releases") == releases
    assert ledger(project, "changes", where="kind = 'purge'") == []
    assert project.seamgate(*PURGE, "--json").json == planned | {"dry_run": False}

    assert found_in(project) == set()
    assert_serves_the_last_night(project)
    if project.warehouse.name == "trino":
        for table in ("intents", "holds", "measurements", "node_results"):
            files = f'select distinct content from {project.schema}_seamgate."{table}$files"'
            assert project.sql(files) == [(0,)], "no file of deletes hides rows in another"
    left = project.warehouse.relations(f"{project.schema}_seamgate_releases")
    apart = {name for name in releases if "apart" in name}
    assert apart < left and len(left - apart) == 2
    assert counts == ledger(
        project, "measurements", ", ".join(counts[0]), "true order by measured_at"
    )
    history = project.seamgate("history", "mart").text
    assert "purge, by privacy: request 12" in history and "its build failed: (erased)" in history
    assert "was purged" in project.seamgate("rollback", "mart", "--reason", "x", code=2).text


def test_purge_drops_what_a_check_stored_before_it_was_changed(project):
    def declared(**changes):
        named = {"name": f"of_{len(changes)}", "arguments": SEAM | changes}
        tests = [{"seamgate.cardinality": t} for t in (named, {"arguments": SEAM | changes})]
        project.model("people", source("people"), config=published(), data_tests=tests)

    declared()
    night(project, (2, KEY), (3, KEY))
    declared(evidence=5)
    assert night(project) == {"people": "check_removed"}
    audit = f"{project.schema}_dbt_test__audit"
    before = project.warehouse.relations(audit)
    project.seamgate("purge", "people", "--reason", "request 12")
    assert found_in(project) == set()
    assert (len(before), len(project.warehouse.relations(audit))) == (4, 2)


def test_purge_drops_failures_wherever_a_run_stored_them(project):
    def declare(*tests):
        columns = [{"name": "name", "data_tests": ["unique", *tests]}]
        project.model("people", source("people"), config=published(), columns=columns)

    def stored_as(alias):
        config = {"store_failures_as": "table", "schema": "qa", "alias": alias, "severity": "warn"}
        return {"accepted_values": {"arguments": {"values": ["a", alias]}, "config": config}}

    declare(stored_as("odd"), stored_as("reused"))
    project.model("apart", "select 1 as id", config=published(), columns=UNIQUE_ID)
    project.load(people=Table("id integer, name varchar", [(2, KEY), (3, KEY)]))
    project.dbt("build", "--store-failures", code=1)
    declare()
    project.model("reused", "select 1 as id", config={"schema": "qa", "materialized": "table"})
    assert night(project) == {"people": "published", "apart": "published"}
    assert found_in(project) == {"_qa.odd", "_dbt_test__audit.unique_people_name"}

    project.seamgate("purge", "people", "--reason", "request 12")
    assert found_in(project) == set()
    assert project.warehouse.relations(f"{project.schema}_qa") == {"reused"}
    assert project.warehouse.relations(f"{project.schema}_dbt_test__audit") == {"unique_apart_id"}


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("was_published", [True, False])
def test_purge_reaches_what_a_model_left_under_its_earlier_name(project, was_published):
    config = published() | {"alias": "folk"}
    columns = [{"name": "name", "data_tests": ["unique"]}]
    project.model("old", source("people"), config=config, columns=columns)
    if was_published:
        night(project, (2, KEY))
    assert night(project, (2, KEY), (3, KEY)) == {"old": "check_failed"}
    for suffix in ("sql", "yml"):
        (project.folder / f"models/old.{suffix}").unlink()
    project.model("new", source("people"), config=config, columns=columns)
    assert night(project) == {"new": "published"}
    project.seamgate("purge", "new", "--reason", "request 12")
    assert found_in(project) == set()


@pytest.mark.engines("duckdb")
def test_purge_reaches_what_was_kept_under_the_projects_earlier_name(project):
    declare(project)
    night(project, (2, KEY))
    night(project, (3, KEY), (4, KEY))
    project.configure(name="store", models={"store": {"+materialized": "table"}})
    assert set(night(project, refresh=True).values()) == {"published"}
    project.seamgate(*PURGE)
    assert found_in(project) == set()


@pytest.mark.engines("duckdb")
def test_purge_says_what_it_leaves_and_a_hold_outlives_it(project):
    declare(project)
    night(project, (2, KEY))
    night(project, (3, KEY), (4, KEY))
    said = project.seamgate(*PURGE).text
    assert f"{project.schema}_published.mart serves" in said and f"{project.schema}.people" in said
    assert f"{project.schema}_dbt_test__audit.once" in said
    assert kinds(p for p in found_in(project) if p.startswith("_seamgate")) == {"r"}
    assert served(project, "mart", "name") == ["a", KEY]
    for command in (("explain", "mart"), ("report",), ("history",)):
        assert KEY not in project.seamgate(*command).text
    assert "once failed, with 4 failures" in project.seamgate("explain", "mart").text
    assert "carries_held_rows" in night(project, (5, "b"))["events"]


@pytest.mark.engines("duckdb", "postgres")
def test_a_release_that_was_purged_after_its_view_was_dropped_is_not_served(project):
    project.model("other", "select 1 as id", config=published())
    project.model("gone", "select 1 as id", config=published())
    project.seamgate("run")
    project.model("gone", "select 1 as id")
    project.sql(f"drop view {project.schema}_published.gone")
    project.seamgate("run")
    project.seamgate("purge", "gone", "--reason", "erased")
    twice = "select 1 as id union all select 1"
    project.model("gone", twice, config=published(), columns=UNIQUE_ID)
    assert "nothing is served yet" in project.seamgate("run", code=1).text
    status = project.seamgate("status", "--json", code=1).json["models"]
    assert [(model["name"], model["release"]) for model in status] == [("gone", None), ("other", 3)]
    shown = f"select model from {project.schema}_published.seamgate_status where built_at is null"
    assert project.sql(shown) == [("gone",)]


@pytest.mark.engines("duckdb", "postgres")
def test_purge_names_a_backup_that_dbt_left(project):
    project.model("orders", "select 1 as id", config=published())
    project.dbt("build")
    promote(project)
    project.sql(f"create table {project.schema}.orders__dbt_backup as select 1 as id")
    purged = project.seamgate("purge", "orders", "--reason", "asked", "--json").json
    tables = (f"{project.schema}.{name}" for name in ("orders", "orders__dbt_backup"))
    kept = f"dbt's own tables keep their rows until it builds them anew: {', '.join(tables)}."
    assert kept in purged["remaining"]


@pytest.mark.engines("duckdb", "spark")
def test_purge_drops_a_copy_that_lands_after_its_change_was_undone(project):
    project.model("people", source("people"), config=published(), columns=UNIQUE_ID)
    project.load(people=Table("id integer, name varchar", [(1, KEY)]))
    project.dbt("build")
    copying = Kill(matching=r"^create table \S+r1_", is_by_intent=True)
    late = statements(kill(project, copying, "promote"))[-1]
    assert night(project, (1, "b")) == {"people": "check_failed"}
    assert night(project) == {"people": "published"}
    project.seamgate("purge", "people", "--reason", "erases the plans")
    project.sql(Native(late.replace("select *", f"select '{KEY}' as name")))
    (left,) = found_in(project)
    purged = project.seamgate("purge", "people", "--reason", "request 12", "--json").json
    assert purged["dropped"] == [project.schema + left]
    assert (found_in(project), served(project, "people")) == (set(), [1])


@pytest.mark.engines("duckdb", "postgres")
def test_a_purge_that_was_killed_is_finished_by_the_next(project):
    leave_copies(project)
    stops = ["insert into \\S+objects", "insert into \\S+changes"]
    tables = ("intents", "changes", "verdicts", "holds", "measurements", "node_results")
    hooks = [
        *(Kill(1, stop) for stop in stops),
        Kill(1, "drop table"),
        Kill(4, "drop table"),
        Kill(2, stops[0]),
        *(Kill(1, rf"update \S+{table}") for table in tables),
    ]
    for hook in hooks:
        assert project.start("seamgate", *PURGE, before=hook).wait().code == -signal.SIGKILL, hook
        assert_serves_the_last_night(project)
    project.seamgate(*PURGE)
    assert found_in(project) == set()


@pytest.mark.engines("duckdb", "postgres")
def test_evidence_goes_with_its_quarantine_and_other_values_with_time(project):
    declare(project, keep_quarantines=1, keep_releases=1)
    night(project, (2, "b"))
    night(project, (3, KEY), (4, KEY))
    night(project, (9, KEY), refresh=True)

    def with_evidence():
        rows = ledger(project, "measurements", "check_type, status", f"evidence like '%{KEY}%'")
        return sorted((row["check_type"], row["status"]) for row in rows)

    warned = [("accepted_values", "warn")] * 2
    assert with_evidence() == [*warned, ("seamgate.cardinality", "fail"), ("unique", "fail")]
    night(project, (3, "b"), (4, "b"), refresh=True)
    assert with_evidence() == warned
    failed = ledger(project, "measurements", "failures", "check_type = 'seamgate.cardinality'")
    assert sorted(row["failures"] for row in failed) == [0, 0, 4, 4]
    assert "_seamgate.node_results" in found_in(project)

    declare(project, keep_quarantines=1, keep_releases=1, keep_evidence="1s")
    project.load(people=Table("id integer, name varchar", [(1, "a")]))
    for table in ("intents", "holds", "measurements", "node_results"):
        project.dbt("build", "--full-refresh")
        killed = project.start("seamgate", "promote", before=Kill(1, rf"update \S+{table}")).wait()
        assert killed.code == -signal.SIGKILL, killed.output
        assert_serves_the_last_night(project)
    night(project, refresh=True)
    assert found_in(project) == set()
    standing = ledger(project, "measurements", "evidence", "status = 'fail' and evidence <> '[]'")
    assert len(standing) == 2, "the newest quarantine is still there"


@pytest.mark.engines("duckdb", "postgres")
def test_what_format_1_stored_stays_until_it_is_purged(project):
    format_1.load(project)
    project.configure(vars={"seamgate_keep_evidence": "1s"})
    stored = ledger(project, "measurements", "evidence", "evidence <> '[]'")
    assert len(stored) == 2
    project.dbt("build", "--select", "dim")
    promote(project)
    assert ledger(project, "measurements", "evidence", "evidence <> '[]'") == stored

    project.seamgate("purge", "fct", "events", "dim", "--reason", "request 13")
    assert ledger(project, "measurements", where="evidence <> '[]'") == []
    assert project.warehouse.relations(f"{project.schema}_seamgate_quarantine") == set()
    assert len(project.warehouse.relations(f"{project.schema}_seamgate_releases")) == 3
    assert [served(project, name) for name in ("dim", "events", "fct")] == [[3], [1, 2], [1, 2]]


@pytest.mark.engines("duckdb")
def test_purge_reaches_a_model_before_its_versions_and_a_test_that_stores_no_more(project):
    def declare(is_stored, **more):
        test = {"unique": {"name": "once", "config": {"store_failures": is_stored}}}
        columns = [{"name": "name", "data_tests": [test]}]
        project.model("people", source("people"), config=published(), columns=columns, **more)

    declare(True)
    night(project, (2, KEY))
    declare(True, versions=[{"v": 1}])
    night(project, (2, KEY))
    night(project, (2, KEY), (3, KEY))
    project.sql(f"create table {project.schema}_dbt_test__audit.mine as select 1 as id")
    project.write("tests/mine.sql", "select * from {{ ref('people') }} where false")
    declare(False, versions=[{"v": 1}])
    assert night(project) == {"people.v1": "published"}
    project.sql(f"drop view {project.schema}_published.people")
    purged = project.seamgate("purge", "people", "--reason", "request 12", "--json").json
    assert purged["models"] == ["people", "people.v1", "raw.people"]
    assert found_in(project) == {".people"}
    assert project.warehouse.relations(f"{project.schema}_dbt_test__audit") == {"mine"}
    assert any(line.endswith(f"yourself: {project.schema}.people.") for line in purged["remaining"])


@pytest.mark.engines("duckdb")
def test_purge_leaves_the_past_that_another_version_has_taken_over(project):
    project.model("people", source("people"), config=published())
    night(project, (2, "b"))
    project.write("models/people_v2.sql", source("people"))
    versions = [{"v": 1, "defined_in": "people", "config": {"alias": "people"}}, {"v": 2}]
    project.model("people", source("people"), config=published(), versions=versions)
    night(project)
    assert project.seamgate("purge", "people.v2", "--reason", "r", "--json").json["dropped"] == []
