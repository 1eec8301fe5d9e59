"""A microbatch model's gaps, and the commands that fill them without emptying other days."""

import shlex
import time

import pytest

from harness.gate import (
    UNIQUE_ID,
    appending,
    hanging,
    kill_dbt,
    promote,
    published,
    ref,
    served,
    source,
)
from harness.warehouses import Table

pytestmark = pytest.mark.engines("duckdb")

BATCHES = {"incremental_strategy": "microbatch", "batch_size": "day", "begin": "2020-01-01"}
BATCHES |= {"concurrent_batches": False, "event_time": "at_time"}
TESTED = [{"name": "id", "data_tests": ["not_null"]}]


@pytest.fixture
def project(project):
    project.model("a", source("a"), config={"event_time": "at_time"}, columns=UNIQUE_ID)
    project.model("b", ref("a"), config=published("incremental") | BATCHES, columns=TESTED)
    return project


def deliver(project, *days, without_id=(), to="a"):
    rows = [(None if day in without_id else day, f"2020-01-0{day}") for day in days]
    project.load(**{to: Table("id integer, at_time timestamp", rows)})


def build(project, first, last, *flags, code=0):
    window = ("--event-time-start", f"2020-01-0{first}", "--event-time-end", f"2020-01-0{last}")
    project.dbt("build", *window, *flags, code=code)


def follow(project, commands):
    for command in commands:
        if " override " not in command:
            project.start(*shlex.split(command)).wait()


def test_the_nights_that_dbt_skipped_hold_it_until_they_are_built(project):
    deliver(project, 1)
    build(project, 1, 2)
    promote(project)
    for day in (2, 3):
        deliver(project, 1, 1, 2, 3)
        build(project, day, day + 1, code=1)
        assert promote(project, code=1) == {"b": "upstream_held"}
    deliver(project, 1, 2, 3, 4)
    build(project, 4, 5)
    held = project.seamgate("promote", code=1).text
    window = "--event-time-start '2020-01-02 00:00:00' --event-time-end '2020-01-04 00:00:00'"
    assert f"carries_held_rows: it lacks what dbt skipped, which {window} builds" in held
    assert served(project, "b") == [1]
    follow(project, project.seamgate("explain", "b", "--json").json["next"])
    assert served(project, "b") == [1, 2, 3, 4]


def test_a_skipped_night_with_no_window_is_made_up_by_a_build_that_reaches_back(project):
    deliver(project, 1)
    build(project, 1, 2)
    promote(project)
    deliver(project, 1, 1)
    time.sleep(1)  # The gap is the whole seconds since the last run began.
    project.dbt("build", code=1)
    deliver(project, 1, 2)
    build(project, 2, 3)
    assert promote(project, code=1) == {"b": "carries_held_rows"}
    project.dbt("build")
    assert (promote(project), served(project, "b")) == ({"b": "published"}, [1, 2])


def test_a_gap_is_as_long_as_the_longest_window_and_can_be_filled_day_by_day(project):
    deliver(project, 1)
    build(project, 1, 2)
    deliver(project, 1, 1)
    build(project, 2, 5, code=1)
    build(project, 2, 3, code=1)
    deliver(project, 1, 2, 3, 4)
    found = []
    for day in (2, 4, 3):
        build(project, day, day + 1)
        found.append(promote(project, code=None)["b"])
    assert found == ["carries_held_rows", "carries_held_rows", "published"]
    assert served(project, "b") == [1, 2, 3, 4]


def test_a_backfill_that_is_skipped_leaves_no_gap(project):
    deliver(project, 1, 2)
    build(project, 1, 3)
    deliver(project, 1, 1)
    build(project, 1, 3, code=1)
    deliver(project, 3)
    build(project, 3, 4)
    assert (promote(project), served(project, "b")) == ({"b": "published"}, [1, 2, 3])


@pytest.mark.parametrize(
    ("built", "outcome"),
    [([(1, 2), (3, 4)], "carries_held_rows"), ([(1, 4), (1, 2), (3, 4)], "published")],
)
def test_a_skipped_day_is_a_gap_if_no_build_has_made_it_in_any_order(project, built, outcome):
    deliver(project, 1, 2, 3)
    for window in built:
        build(project, *window)
        promote(project)
    deliver(project, 1, 1)
    build(project, 2, 3, code=1)
    deliver(project, 4)
    build(project, 4, 5)
    assert promote(project, code=None) == {"b": outcome}
    assert served(project, "b") == ([1, 2, 3, 4] if outcome == "published" else [1, 3])


@pytest.mark.parametrize("how", ["an opening hook fails", "dbt is killed"])
def test_a_night_with_no_result_is_a_gap(project, how):
    project.model(
        "b", ref("a") + hanging(), config=published("incremental") | BATCHES, columns=TESTED
    )
    hook = "select {{ env_var('BROKEN', '1') }}"
    project.configure(**{"on-run-start": hook}, flags={"skip_nodes_if_on_run_start_fails": True})
    deliver(project, 1)
    build(project, 1, 2)
    promote(project)
    window = ("--event-time-start", "2020-01-02", "--event-time-end", "2020-01-03")
    if how == "dbt is killed":
        kill_dbt(project, "build", *window)
    else:
        project.dbt("build", *window, env={"BROKEN": "nonsense"}, code=1)
    deliver(project, 1, 2, 3)
    build(project, 3, 4)
    assert (promote(project, code=1), served(project, "b")) == ({"b": "carries_held_rows"}, [1])
    follow(project, project.seamgate("explain", "b", "--json").json["next"])
    assert served(project, "b") == [1, 2, 3]


def test_the_batches_of_a_table_that_was_dropped_are_not_had(project):
    deliver(project, 1, 2, 3)
    build(project, 1, 4)
    promote(project)
    project.sql(f"drop table {project.schema}.b")
    build(project, 3, 4)
    deliver(project, 1, 1)
    build(project, 2, 3, code=1)
    deliver(project, 1, 2, 3)
    build(project, 1, 2)
    assert promote(project, code=1) == {"b": "carries_held_rows"}
    build(project, 2, 3)
    assert (promote(project), served(project, "b")) == ({"b": "published"}, [1, 2, 3])


YEARS = published("incremental") | BATCHES | {"batch_size": "year"}
IN_SECOND_YEAR = "model.batch and model.batch.event_time_start.year == 2021"


def deliver_years(project, *years):
    project.load(a=Table("id integer, at_time timestamp", [(n, f"202{n}-06-01") for n in years]))


@pytest.mark.parametrize("flags", [[], ["--full-refresh"]], ids=["first build", "refresh"])
def test_a_killed_build_from_nothing_leaves_a_gap_from_its_beginning(project, flags):
    project.model("b", ref("a") + hanging(IN_SECOND_YEAR), config=YEARS)
    deliver_years(project, 0, 1, 2)
    if flags:
        project.dbt("build")
        promote(project)
    deliver_years(project, 0, 1, 2, 3)
    kill_dbt(project, "build", *flags)
    project.dbt("build")
    assert promote(project, code=1) == {"b": "carries_held_rows"}
    follow(project, project.seamgate("explain", "b", "--json").json["next"])
    assert served(project, "b") == [0, 1, 2, 3]


def test_a_reset_brings_back_what_a_killed_refresh_wiped(project):
    project.model("b", ref("a") + hanging(IN_SECOND_YEAR), config=YEARS)
    deliver_years(project, 0, 1)
    project.dbt("build")
    promote(project)
    deliver_years(project, 0)
    kill_dbt(project, "build", "--full-refresh")
    project.dbt("build")
    follow(project, project.seamgate("reset-candidate", "b", "--json").json["next"])
    project.dbt("build")
    assert (promote(project), served(project, "b")) == ({"b": "published"}, [0, 1])


def test_a_refresh_that_is_killed_before_its_turn_leaves_no_gap(project):
    project.model("a", source("a") + hanging(), config={"event_time": "at_time"})
    project.model("b", ref("a"), config=YEARS)
    deliver_years(project, 0, 1, 2)
    project.dbt("build")
    promote(project)
    kill_dbt(project, "build", "--full-refresh")
    project.dbt("build")
    assert (promote(project), served(project, "b")) == ({"b": "published"}, [0, 1, 2])


@pytest.mark.parametrize("asked", [["explain", "new"], ["override", "a", "--reason", "twins"]])
def test_what_is_suggested_builds_all_of_a_new_model_that_was_skipped(project, asked):
    project.model("b", ref("a"), config=YEARS)
    deliver_years(project, 0, 1)
    project.dbt("build")
    promote(project)
    project.model("new", ref("b"), config=YEARS)
    deliver_years(project, 0, 1, 1)
    project.dbt("build", code=1)
    promote(project, code=1)
    if "explain" in asked:
        deliver_years(project, 0, 1)
    follow(project, project.seamgate(*asked, "--json").json["next"])
    assert served(project, "new") == [0, 1]


def skip_a_night(project, *rows):
    deliver(project, 1)
    build(project, 1, 2)
    promote(project)
    deliver(project, *rows)
    build(project, 2, 3, code=1)
    promote(project, code=1)


def test_what_a_reset_suggests_builds_the_night_that_was_skipped_too(project):
    skip_a_night(project, 1, 1, 2)
    deliver(project, 1, 2, 3, without_id=[3])
    build(project, 3, 4, code=1)
    promote(project, code=1)
    deliver(project, 1, 2, 3)
    reset = project.seamgate("reset-candidate", "b", "--json").json
    assert reset["missing_batches"] == [["2020-01-02 00:00:00", "2020-01-04 00:00:00"]]
    follow(project, reset["next"])
    assert served(project, "b") == [1, 2, 3]


def test_what_is_suggested_builds_the_child_of_two_once_both_are_whole(project):
    config = published("incremental")
    project.model("b2", ref("a").replace("*", "id + 100 as id, at_time"), config=config | BATCHES)
    newer = "{{ 'where at_time > (select max(at_time) from %s)' % this if is_incremental() }}"
    project.model(
        "pair", f"select * from ({ref('b')} union all {ref('b2')}) {newer}", config=config
    )
    skip_a_night(project, 1, 1)
    deliver(project, 1, 2)
    follow(project, project.seamgate("explain", "pair", "--json").json["next"])
    assert served(project, "pair") == [1, 2, 101, 102]


@pytest.mark.parametrize("kind", ["microbatch", "appending"])
def test_what_is_suggested_clears_a_child_that_was_built_over_the_gap(project, kind):
    config = published("incremental") | (BATCHES if kind == "microbatch" else {})
    project.model("c", ref("b") if kind == "microbatch" else appending(ref("b")), config=config)
    skip_a_night(project, 1, 1)
    deliver(project, 1, 2, 3)
    build(project, 3, 4)
    promote(project, code=1)
    deliver(project, *([2, 3] if kind == "microbatch" else [2]))
    follow(project, project.seamgate("explain", "c", "--json").json["next"])
    assert [served(project, name) for name in "bc"] == [[1, 2, 3]] * 2


def test_what_is_suggested_clears_the_gap_of_a_model_that_has_no_batches_now(project):
    skip_a_night(project, 1, 1)
    project.model("b", appending(ref("a")), config=published("incremental"))
    deliver(project, 1, 2, 3)
    project.dbt("build")
    assert promote(project, code=1) == {"b": "carries_held_rows"}
    follow(project, project.seamgate("explain", "b", "--json").json["next"])
    assert served(project, "b") == [1, 2, 3]


def test_what_an_override_suggests_builds_the_window_that_was_skipped(project):
    project.model("ahead", ref("a"), config=published("incremental") | BATCHES)
    deliver(project, 1)
    build(project, 1, 3, "-s", "+ahead")
    skip_a_night(project, 1, 2, 2)
    follow(project, project.seamgate("override", "a", "--reason", "twins", "--json").json["next"])
    assert served(project, "b") == [1, 2, 2]
    assert served(project, "ahead") == [1]  # It had that day, so it is not built again.


def test_what_an_override_suggests_builds_no_child_that_another_failure_blocks(project):
    project.model("twins", "select 1 as id union all select 1", columns=UNIQUE_ID)
    both = f"{ref('twins')} where id in (select id from {{{{ ref('b') }}}})"
    project.model("blocked", both, config=published("incremental"))
    deliver(project, 1, 1)
    build(project, 1, 2, code=1)
    follow(project, project.seamgate("override", "a", "--reason", "twins", "--json").json["next"])
    assert served(project, "b") == [1, 1]
    assert "blocked" not in project.warehouse.relations(project.schema)


def test_what_is_suggested_after_a_skipped_night_builds_a_child_once(project):
    project.model(
        "counts", ref("b").replace("*", "count(*) as id"), config=published("incremental")
    )
    skip_a_night(project, 1, 1)
    deliver(project, 1, 2)
    follow(project, project.seamgate("explain", "counts", "--json").json["next"])
    assert [served(project, name) for name in ("b", "counts")] == [[1, 2], [1, 2]]


@pytest.mark.parametrize("asked", ["reset-candidate", "explain"])
def test_what_is_suggested_builds_the_held_days_and_no_others(project, asked):
    project.model("other", source("other"), config={"event_time": "at_time"})
    project.model("beside", ref("other"), config=published("incremental") | BATCHES)
    project.model("mart", f"{ref('b')} union all {ref('beside')}", config=published())
    deliver(project, 1, 2, 3)
    deliver(project, 1, to="other")
    build(project, 1, 4)
    promote(project)
    deliver(project, 1, 4, without_id=[1])
    deliver(project, 9, to="other")
    build(project, 1, 2, "-s", "a", "b", code=1)
    build(project, 4, 5, "-s", "b", code=1)
    promote(project, code=1)

    deliver(project, 1, 4)
    done = project.seamgate(asked, "b", "--json").json
    if asked == "reset-candidate":
        days = [[start[:10], end[:10]] for start, end in done["missing_batches"]]
        assert days == [["2020-01-01", "2020-01-02"], ["2020-01-04", "2020-01-05"]]
    follow(project, done["next"])
    assert [served(project, name) for name in ("b", "mart")] == [[1, 2, 3, 4], [1, 1, 2, 3, 4]]
