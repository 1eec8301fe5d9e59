"""How a build went, what it was built from, and the runs around it."""

from dataclasses import replace

import pytest

from seamgate.project.contracts import read_contract
from seamgate.relation import Relation
from seamgate.verdict.gist import gist
from verdict.records import check, ephemeral, source, table, view
from verdict.story import DEPENDED_ON, EMPTY, GONE, PUBLISHED, SUPERSEDED, UNCHANGED, Story


def pair(parent=table, **policy):
    return Story(
        parent("a", **policy), check("ta", "a"), table("b", "a", publish=True), check("tb", "b")
    )


@pytest.mark.parametrize("status", ["error", "skipped", "partial_success", "novel"])
def test_a_build_that_did_not_succeed_is_held_for_good(status):
    story = pair()
    story.dbt(f"a ta b:{status} tb")
    assert story.promote() == {"b": "build_failed"}
    assert not story.override("b")


@pytest.mark.parametrize("flag", ["empty", "sample"])
def test_partial_builds(flag):
    story = pair(publish=True)
    story.dbt("a ta b tb", partial=flag)
    assert story.promote() == {"a": "partial_build", "b": "partial_build"}
    story.dbt("ta b tb")
    assert story.promote() == {"a": "partial_build", "b": "upstream_held"}
    assert not story.override("a")
    assert not story.override("b")


def test_the_guard_s_stop_is_a_failed_check():
    story = pair()
    run = story.begin("b")
    stop = 'seamgate_guard: {"check": "test.shop.tb", "totals": {"failures": 1200}, "evidence": []}'
    run.report(story.parts["b"], "error", story.tick(), message=f"Error\n  {stop}")
    story.end(run)
    assert story.promote() == {"b": "check_failed"}
    assert story.why("b") == "tb stopped the build, with 1,200 failures"


@pytest.mark.parametrize(
    ("candidate", "outcome"),
    [
        (EMPTY, "empty_output"),
        (GONE, "build_failed"),
        (DEPENDED_ON, "breaking_change"),
    ],
)
def test_what_the_warehouse_shows(candidate, outcome):
    story = pair()
    story.dbt("a ta b tb")
    story.promote()
    story.dbt("b tb")
    assert story.promote(b=candidate) == {"b": outcome}


def test_when_an_empty_result_is_published():
    story = Story(table("a", publish=True, allow_empty=True), table("b", publish=True))
    for candidates in ({"b": EMPTY}, {"a": EMPTY, "b": EMPTY}):
        story.dbt("a b")
        assert story.promote(**candidates) == {"a": PUBLISHED, "b": PUBLISHED}


@pytest.mark.parametrize("then", ["a:skipped", "a ta"])
def test_an_empty_build_holds_its_readers_after_a_newer_attempt(then):
    story = pair(publish=True)
    story.dbt("a ta b tb")
    story.promote()
    story.dbt("a ta b tb")
    assert story.promote(a=EMPTY) == {"a": "empty_output", "b": "upstream_held"}
    story.dbt(then)
    assert story.promote()["b"] == "upstream_held"


def test_a_build_is_of_its_relation_and_not_of_its_model():
    story = pair()
    story.dbt("a ta b tb")
    here = story.parts["b"]
    story.declare(replace(here, relation=Relation("db", "build", "other")))
    story.dbt("ta")
    assert story.promote() == {"b": UNCHANGED}
    story.declare(replace(here, id="c", name="c"), without="b tb")
    story.dbt("ta")
    assert story.promote() == {"c": PUBLISHED}


def test_new_rules_need_a_new_version():
    story = Story(table("a", publish=True))
    for version, rules, outcome in [
        ("1", "x", PUBLISHED),
        ("1", "y", "rules_changed"),
        ("1", "x", PUBLISHED),
        ("2", "y", PUBLISHED),
    ]:
        declared = {"seamgate_contract": {"version": version, "keys": rules}}
        story.declare(replace(story.parts["a"], contract=read_contract(declared)))
        story.dbt("a")
        assert story.promote() == {"a": outcome}


def test_a_hold_reaches_descendants_and_no_other_branch():
    story = pair()
    story.declare(table("c", "b", publish=True), table("apart", publish=True))
    story.dbt("a ta:fail b:skipped tb:skipped c:skipped apart")
    assert story.promote() == {"b": "upstream_held", "c": "upstream_held", "apart": PUBLISHED}
    assert story.why("b") == "dbt skipped it, as a is held (check_failed)"


def test_mending_a_parent_does_not_mend_its_child():
    story = pair()
    story.dbt("a ta:fail")
    story.dbt("b tb")
    story.dbt("a ta")
    assert story.promote() == {"b": "upstream_held"}
    assert "an earlier build of a" in story.why("b")


@pytest.mark.parametrize("then", ["a ta:fail", "a", "a:error"])
def test_breaking_a_parent_does_not_break_its_child(then):
    story = pair()
    story.dbt("a ta b tb")
    story.dbt(then)
    assert story.promote() == {"b": PUBLISHED}


def test_a_child_reads_the_build_before_a_skipped_attempt():
    story = pair(publish=True)
    story.dbt("a ta")
    story.dbt("a:skipped")
    story.dbt("b tb")
    assert story.promote() == {"a": "build_failed", "b": PUBLISHED}


def test_a_published_build_is_settled_until_it_fails():
    story = pair(publish=True)
    story.dbt("a ta")
    story.promote()
    story.declare(check("new", "a"))
    story.dbt("b tb")
    assert story.promote() == {"a": UNCHANGED, "b": PUBLISHED}
    story.dbt("new:fail b tb")
    assert story.promote() == {"a": UNCHANGED, "b": "upstream_held"}
    assert story.warnings["a"] == ["since this build was published: new failed, with 1 failure"]


def test_a_failure_that_is_reported_after_the_release_is_news():
    story = pair(publish=True)
    built = story.dbt("a ta")
    slow = story.begin("ta")
    story.play(slow, "ta:fail")
    assert story.promote(built)["a"] == PUBLISHED
    story.end(slow)
    story.dbt("b tb")
    assert story.promote() == {"a": UNCHANGED, "b": "upstream_held"}


def test_a_failure_outlasts_its_check_once_the_build_is_replaced():
    story = pair()
    story.dbt("a ta:fail b tb")
    story.promote()
    story.declare(check("ta", "a", severity="warn"))
    story.dbt("a ta")
    assert story.promote() == {"b": "upstream_held"}


def test_retry():
    story = pair(publish=True)
    story.dbt("a:error ta:skipped b:skipped tb:skipped")
    assert story.promote() == {"a": "build_failed", "b": "upstream_held"}
    story.dbt("a ta b tb", command="retry")
    assert story.promote() == {"a": PUBLISHED, "b": PUBLISHED}


@pytest.mark.parametrize(
    ("script", "outcome"), [("a ta b:cut", "upstream_held"), ("a ta:fail b:cut", PUBLISHED)]
)
def test_fail_fast_may_have_cancelled_a_model_halfway(script, outcome):
    story = pair()
    story.declare(table("c", "b", publish=True))
    story.dbt("a ta b tb")
    story.dbt(script)
    story.dbt("c")
    assert story.promote()["c"] == outcome


def test_a_cancelled_model_may_have_overwritten_the_build_of_a_job_beside_it():
    story = Story(table("a", publish=True))
    nightly = story.begin("a")
    hourly = story.dbt("a")
    story.play(nightly, "a:cut")
    story.end(nightly)
    assert story.promote(nightly) == story.promote(hourly) == {"a": "build_failed"}


@pytest.mark.parametrize("command", ["build", "retry"])
def test_a_killed_run_may_have_written_anything(command):
    story = pair(publish=True)
    story.dbt("a ta")
    story.dbt("a:skipped")
    story.begin("a", command=command)
    story.dbt("ta b tb")
    assert story.promote() == {"a": "build_failed", "b": "upstream_held"}
    story.dbt("a ta b tb")
    assert story.promote() == {"a": PUBLISHED, "b": PUBLISHED}


def test_a_model_that_a_later_run_has_begun_on_is_superseded():
    story = pair(publish=True)
    nightly = story.dbt("a ta b tb")
    hourly = story.begin("a")
    assert story.promote(nightly) == {"a": SUPERSEDED, "b": PUBLISHED}
    story.play(hourly, "a ta")
    story.end(hourly)
    assert story.promote(nightly) == {"a": SUPERSEDED, "b": UNCHANGED}
    assert story.promote(hourly) == {"a": PUBLISHED, "b": UNCHANGED}


def test_a_test_that_ran_on_another_job_s_build():
    story = pair()
    nightly = story.begin("a b")
    story.play(nightly, "a b tb")
    story.dbt("a")
    story.play(nightly, "ta")
    story.end(nightly)
    assert story.promote() == {"b": "upstream_held"}
    assert story.why("a") == "ta did not run on this build before it was replaced"


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [("", "", PUBLISHED), (":fail", "", "upstream_held"), ("", ":fail", "upstream_held")],
)
def test_a_model_built_while_its_parent_was_replaced_needs_both(old, new, outcome):
    story = pair()
    story.dbt(f"a ta{old}")
    slow, start = story.begin("b"), story.tick()
    story.dbt(f"a ta{new}")
    story.play(slow, "b", started_at=start)
    story.play(slow, "tb")
    story.end(slow)
    assert story.promote() == {"b": outcome}


def test_defer():
    story = pair()
    story.dbt("b", deferred=("a",))
    story.dbt("ta tb")
    assert story.promote() == {"b": "upstream_held"}
    story.declare(check("ta", "a", severity="warn"))
    story.dbt("b tb", deferred=("a",))
    assert story.promote() == {"b": "not_tested"}
    assert "--defer" in story.why("b")
    story.dbt("tb")
    assert story.promote() == {"b": PUBLISHED}


def test_one_test_run_adopts_what_predates_the_journal():
    story = pair()
    story.declare(table("other"))
    story.dbt("other")
    assert story.promote() == {"b": UNCHANGED}
    story.dbt("ta:fail tb")
    assert story.promote() == {"b": "upstream_held"}
    story = pair()
    story.dbt("tb")
    assert story.promote() == {"b": PUBLISHED}
    story.dbt("b tb")
    assert story.promote() == {"b": "upstream_held"}
    story.dbt("ta")
    assert story.promote() == {"b": PUBLISHED}


def through(live, **policy):
    parts = [table("a"), live("v", "a", **policy), table("b", "v", publish=True)]
    return Story(*parts, check("ta", "a"), check("tv", "v"))


@pytest.mark.parametrize("live", [view, ephemeral])
def test_a_view_is_tested_anew_when_its_parent_is_rebuilt(live):
    story = through(live)
    story.dbt("a ta v tv")
    story.dbt("a ta b")
    assert story.promote(again="tv:fail") == {"b": "upstream_held"}
    story.dbt("a ta b")
    assert (story.promote(), story.retested) == ({"b": PUBLISHED}, ["tv"])


@pytest.mark.parametrize("live", [view, ephemeral])
def test_a_view_from_before_the_journal_hides_no_untested_parent(live):
    story = through(live)
    story.dbt("a tv b")
    assert story.promote() == {"b": "upstream_held"}


def test_a_view_is_judged_by_its_parents_as_they_are():
    story = through(view, publish=True)
    first = story.dbt("a ta v tv")
    second = story.begin("a")
    assert story.promote(first)["v"] == SUPERSEDED
    story.play(second, "a ta")
    story.end(second)
    assert story.promote(again="tv:fail")["v"] == "check_failed"


def test_publishing_a_view_does_not_clear_the_rows_it_showed_before():
    story = through(view, publish=True)
    story.dbt("a ta v tv:fail b")
    story.dbt("a ta tv")
    assert story.promote() == {"v": PUBLISHED, "b": "upstream_held"}
    assert story.promote() == {"v": UNCHANGED, "b": "upstream_held"}


def test_publishing_a_view_does_not_clear_later_readings_of_its_source():
    parts = [source("raw"), view("v", "raw", publish=True), table("b", "v", publish=True)]
    story = Story(*parts, check("rows", "raw"))
    story.dbt("rows v b")
    story.promote()
    story.write("+raw")
    story.dbt("b")
    assert story.promote(again="rows:fail") == {"v": UNCHANGED, "b": "upstream_held"}


def test_a_view_may_become_the_parent_of_its_parent():
    story = Story(table("a"), view("v", "a"))
    story.dbt("a v")
    story.declare(without="a v")
    story.declare(view("v"), table("a", "v", publish=True))
    story.dbt("a")
    assert story.promote() == {"a": PUBLISHED}


@pytest.mark.parametrize("kind", [table, view])
def test_a_chain_of_2000_models(kind):
    """Each also reads its grandparent, so that a walk which forgets its way never ends."""
    names = [f"m{n}" for n in range(2000)]
    chain = [kind(name, *names[max(0, n - 2) : n]) for n, name in enumerate(names) if n]
    story = Story(table("m0"), *chain, table("end", names[-1], publish=True), check("t", "m0"))
    story.dbt(" ".join(["m0 t:fail", *(f"{name}:skipped" for name in names[1:]), "end:skipped"]))
    assert story.promote() == {"end": "upstream_held"}
    story.dbt(" ".join([*names, "t", "end"]))
    story.dbt(" ".join(names))
    assert story.promote() == {"end": PUBLISHED}


@pytest.mark.parametrize(
    "lines",
    [
        ["no such column", "LINE 1"],
        ["000904 (42000): SQL compilation error: error line 3 at position 7", "no such column"],
        ["Database Error", "a.Failure: task 0 failed", "Caused by: a.Fault: no such column"],
    ],
)
def test_a_hold_quotes_the_line_that_names_the_cause(lines):
    assert gist("\n  ".join(["Runtime Error in model a (a.sql)", *lines])) == "no such column"
