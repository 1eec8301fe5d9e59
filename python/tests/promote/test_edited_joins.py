"""An incremental model's held rows, when its `cardinality` is edited."""

import pytest

from harness.gate import appending, ids, promote, published, ref, served, source

pytestmark = pytest.mark.engines("duckdb")

KEPT = {"materialized": "incremental"}


def night(project, *args):
    project.dbt(*(args or ["build"]), code=None)
    return promote(project, code=None)["days"]


def looked_up(project, config=None, key="id", name="days", **arguments):
    """An incremental model of a join, in which a fact's `key` finds its dimension."""
    sides = {"left": "source('raw', 'facts')", "right": "source('raw', 'dims')"}
    seam = sides | {"left_keys": key, "right_keys": "id", "relationship": "many_to_one"}
    facts = f"select id, {key} as wanted from ({source('facts')})"
    kind = arguments.get("join", "left")
    join = f"({facts}) as facts {kind} join ({source('dims')}) as dims on wanted = dims.id"
    project.model(
        name,
        appending(f"select * from (select facts.id, dims.id as dim from {join})"),
        config=published("incremental", publish=name == "days"),
        data_tests=[
            {"seamgate.cardinality": {"arguments": seam | arguments, "config": config or {}}}
        ],
    )


@pytest.mark.parametrize("output", ["exact", "at_most"])
@pytest.mark.parametrize(
    ("edit", "outcome"),
    [
        ({"unmatched": "allow"}, "published"),
        ({"config": {"error_if": "> 2 or max(observed_max_matches) > 1"}}, "published"),
        ({"config": {"error_if": "> 1 or max(observed_max_matches) > 1"}}, "carries_held_rows"),
        ({"key": "abs(id)"}, "carries_held_rows"),
    ],
    ids=["allowed", "tolerated", "too many", "respelled"],
)
def test_an_edit_clears_unmatched_rows_only_if_it_accepts_them(project, output, edit, outcome):
    declared = {"output": output, "unmatched": "fail"}
    looked_up(project, **declared)
    project.load(facts=ids(1, 2, 3), dims=ids(1))
    assert night(project) == "check_failed"
    looked_up(project, **declared | edit)
    project.load(facts=ids(1, 2, 3, 4), dims=ids(1, 2, 3, 4))
    assert night(project) == outcome
    if outcome == "published":
        assert served(project, "days", "id, dim") == [(1, 1), (2, None), (3, None), (4, 4)]


@pytest.mark.parametrize(("command", "output"), [("build", "exact"), ("run", "at_most")])
def test_unmatched_rows_stay_held_though_no_promotion_saw_them(project, command, output):
    looked_up(project, unmatched="fail", output=output)
    project.load(facts=ids(1, 2), dims=ids(1))
    project.dbt(command, code=int(command == "build"))
    project.load(dims=ids(1, 2))
    assert night(project) == "carries_held_rows"


@pytest.mark.parametrize(
    ("repeated", "edit", "outcome"),
    [
        (9, {}, "published"),
        (9, {"duplicates": "matched"}, "published"),
        (2, {}, "carries_held_rows"),
        (2, {"right_where": "id > 0"}, "carries_held_rows"),
        (2, {"relationship": "many_to_many", "max_matches": 2}, "published"),
    ],
)
def test_a_repeated_key_leaves_held_rows_only_if_it_fanned_out(project, repeated, edit, outcome):
    looked_up(project, output="unchecked")
    project.load(facts=ids(1, 2), dims=ids(1, 2, 9, repeated))
    assert night(project) == "check_failed"
    looked_up(project, output="unchecked", **edit)
    project.load(dims=ids(1, 2, 9))
    assert night(project) == outcome
    if outcome == "published":
        assert served(project, "days") == ([1, 2] if repeated == 9 else [1, 2, 2])


@pytest.mark.parametrize("before", ["other", "none"])
def test_a_new_declaration_does_not_hold_an_unpublished_model_for_its_past(project, before):
    looked_up(project, name="joined", output="at_most")
    if before == "none":
        project.write("models/joined.yml", {"models": [{"name": "joined", "config": KEPT}]})
    project.model("days", ref("joined"), config=published())
    project.load(facts=ids(1), dims=ids(1, 2))
    assert night(project) == "published"
    looked_up(project, name="joined", output="at_most", unmatched="fail")
    project.load(facts=ids(1, 2))
    assert (night(project), served(project, "days")) == ("published", [1, 2])
    project.load(facts=ids(1, 2, 3))
    assert night(project, "run") == "upstream_held"
    project.load(dims=ids(1, 2, 3))
    for _ in range(2):
        assert (night(project), served(project, "days")) == ("upstream_held", [1, 2])


@pytest.mark.parametrize(
    ("is_tested", "outcome", "rows"), [(True, "published", [1, 2]), (False, "upstream_held", [1])]
)
def test_a_view_has_served_only_the_rows_of_its_release(project, is_tested, outcome, rows):
    looked_up(project, name="joined", output="at_most")
    project.model("days", ref("joined"), config=published("view"))
    project.load(facts=ids(1), dims=ids(1, 2))
    assert night(project) == "published"
    project.load(facts=ids(1, 2))
    if not is_tested:
        project.dbt("run", "-s", "joined")
    looked_up(project, name="joined", output="at_most", evidence=5)
    assert (night(project), served(project, "days")) == (outcome, rows)


def test_an_edit_that_is_taken_back_holds_nothing_that_was_served(project):
    project.model("days", ref("joined"), config=published())
    for rows, edit in (([1], {}), ([1, 2], {"evidence": 5}), ([1, 2, 3], {})):
        looked_up(project, name="joined", output="at_most", **edit)
        project.load(facts=ids(*rows), dims=ids(1, 2, 3))
        assert (night(project), served(project, "days")) == ("published", rows)


def test_a_release_that_was_rolled_back_vouches_for_no_untested_rows(project):
    looked_up(project, name="joined", output="at_most", unmatched="fail")
    project.model("days", ref("joined"), config=published())
    project.load(facts=ids(1), dims=ids(1))
    assert night(project) == "published"
    project.load(facts=ids(1, 2))
    assert night(project, "run") == "upstream_held"
    project.seamgate("override", "joined", "--reason", "in a hurry")
    promote(project)
    project.seamgate("rollback", "days", "--reason", "2 has no dimension")
    project.load(facts=ids(1, 2, 3), dims=ids(1, 2, 3))
    assert (night(project), served(project, "days")) == ("upstream_held", [1])


def test_an_edit_does_not_undo_the_override_of_an_unpublished_model(project):
    looked_up(project, name="joined", unmatched="fail")
    project.model("days", ref("joined"), config=published())
    project.load(facts=ids(1, 2), dims=ids(1))
    assert night(project) == "upstream_held"
    project.seamgate("override", "joined", "--reason", "a guest")
    assert night(project, "build", "-s", "days") == "published"
    looked_up(project, name="joined", unmatched="fail", evidence=5)
    project.load(facts=ids(1, 2, 3), dims=ids(1, 2, 3))
    assert (night(project), served(project, "days")) == ("published", [1, 2, 3])


def test_an_edit_does_not_clear_a_build_that_left_the_test_out(project):
    looked_up(project, output="unchecked")
    project.load(facts=ids(1), dims=ids(1, 1))
    assert night(project, "build", "--exclude", "test_type:generic") == "not_tested"
    looked_up(project, output="unchecked", evidence=5)
    project.load(dims=ids(1))
    assert night(project) == "carries_held_rows"


def test_a_left_join_does_not_bring_back_what_an_inner_one_dropped(project):
    looked_up(project, output="at_most", join="inner")
    project.load(facts=ids(1, 2, 3), dims=ids(1, 3))
    assert night(project) == "check_failed"
    looked_up(project, output="at_most", join="left")
    assert night(project) == "carries_held_rows"


def test_a_threshold_that_was_there_when_it_failed_accepts_nothing(project):
    looked_up(project, {"error_if": "> 10"}, unmatched="fail")
    project.load(facts=ids(1, 2), dims=ids(1))
    assert night(project, "build", "--warn-error") == "check_failed"
    project.load(dims=ids(1, 2))
    assert night(project, "build", "--warn-error") == "carries_held_rows"


def test_mended_keys_do_not_pass_on_the_rows_of_the_old_sql(project):
    looked_up(project, unmatched="fail")
    project.load(facts=ids(-1), dims=ids(1))
    assert night(project) == "check_failed"
    looked_up(project, unmatched="fail", key="abs(id)")
    assert [night(project, "test"), night(project)] == ["check_failed", "carries_held_rows"]
    assert night(project, "build", "--full-refresh") == "published"
    assert served(project, "days", "id, dim") == [(-1, 1)]
