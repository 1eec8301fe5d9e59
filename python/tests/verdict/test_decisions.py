"""What people decide: groups, overrides and rollbacks."""

from datetime import timedelta

import pytest

from verdict.records import check, incremental, source, table, view
from verdict.story import EMPTY, PUBLISHED, SUPERSEDED, UNCHANGED, Story


def grouped(*more):
    story = Story(table("a", group="Sales"), table("b", group="sales"), check("ta", "a"), *more)
    story.dbt("a ta b")
    story.promote()
    return story


def test_a_group_is_held_as_one_with_all_that_is_built_from_it():
    story = grouped(table("c", "b", group="next"), table("d", group="next"))
    story.dbt("a ta:fail b c d")
    held = {"a": "check_failed", "b": "group_held", "c": "upstream_held", "d": "group_held"}
    assert story.promote() == held
    assert not story.override("b")
    assert story.override("a")
    assert set(story.promote().values()) == {PUBLISHED}


def test_a_member_that_was_not_rebuilt_is_a_warning():
    story = grouped()
    story.dbt("b")
    assert story.promote() == {"a": UNCHANGED, "b": PUBLISHED}
    assert story.warnings["b"] == ["a, of its group, was not rebuilt with it"]
    story.dbt("ta:fail b")
    assert story.promote() == {"a": UNCHANGED, "b": "group_held"}


@pytest.mark.parametrize(
    ("make", "failing", "culprit"),
    [(table, "up tup:fail", "up"), (view, "tup:fail", "up"), (table, "traw:fail", "raw")],
)
def test_a_member_that_a_failure_kept_from_starting_holds_its_group(make, failing, culprit):
    above = (source("raw"), check("traw", "raw"), make("up", "raw"), check("tup", "up"))
    story = Story(*above, table("a", group="g"), table("b", "up", group="g"))
    story.dbt("traw up tup b a")
    story.promote()
    story.write("~raw")
    story.dbt(failing)
    story.dbt("a")
    assert story.promote() == {"a": "group_held", "b": UNCHANGED}
    assert story.why("a") == f"{culprit}, which feeds b of its group g, is held"
    story.write("~raw")
    story.dbt("traw up tup b")
    assert story.promote() == {"a": PUBLISHED, "b": PUBLISHED}


def test_a_reset_of_one_member_does_not_let_the_others_go_alone():
    story = Story(incremental("a", group="g"), table("b", group="g"), check("ta", "a"), table("c"))
    story.dbt("a ta b")
    story.promote()
    story.dbt("a ta:fail b")
    assert story.promote() == {"a": "check_failed", "b": "group_held"}
    story.reset("a")
    for job in "cb":
        story.dbt(job)
        assert story.promote() == {"a": UNCHANGED, "b": "group_held"}
    assert story.why("b") == "a, of its group g, was reset and not rebuilt"
    story.dbt("a ta")
    assert story.promote() == {"a": PUBLISHED, "b": PUBLISHED}


def test_a_group_is_superseded_as_one():
    story = grouped()
    story.dbt("a ta b")
    story.begin("b")
    assert story.promote() == {"a": SUPERSEDED, "b": SUPERSEDED}


def test_a_group_is_empty_only_as_a_whole():
    story = grouped()
    story.dbt("a ta b")
    assert story.promote(a=EMPTY, b=EMPTY) == {"a": "empty_output", "b": "empty_output"}
    story.dbt("a ta b")
    assert story.promote(b=EMPTY) == {"a": PUBLISHED, "b": PUBLISHED}
    assert story.warnings["b"] == ["it is empty now"]


def test_a_reconciliation_guards_its_outputs_and_ties_them():
    story = Story(
        table("decided"),
        table("accepted", "decided", publish=True),
        table("rejected", "decided", publish=True),
        table("mart", "accepted", publish=True),
        check("equation", "decided", outputs=("accepted", "rejected")),
    )
    story.dbt("decided accepted rejected mart equation:fail")
    both = "check_failed upstream_held"
    assert story.promote() == {"accepted": both, "rejected": both, "mart": "upstream_held"}
    story.declare(check("own", "rejected"))
    story.dbt("decided accepted rejected equation own:fail")
    assert story.promote()["accepted"] == "group_held"


def failing():
    story = Story(table("a", publish=True), check("ta", "a"), check("more", "a"))
    story.declare(table("b", "a", publish=True))
    story.dbt("a ta:5 more b")
    assert story.promote() == {"a": "check_failed", "b": "upstream_held"}
    return story


def test_an_override_covers_one_build_and_frees_its_children():
    story = failing()
    assert story.override("a")
    assert story.promote() == {"a": PUBLISHED, "b": PUBLISHED}
    assert story.warnings["a"] == ["a: ta failed, with 5 failures; overridden by ada: known"]
    story.dbt("a ta:5 more")
    assert story.promote()["a"] == "check_failed"


def test_an_override_of_a_child_leaves_its_parent_held():
    story = failing()
    assert story.override("b")
    assert story.promote() == {"a": "check_failed", "b": PUBLISHED}


def test_an_override_covers_only_what_was_known():
    for name, script in [("a", "ta:6"), ("a", "more:1"), ("b", "more:1")]:
        story = failing()
        story.override(name)
        story.dbt(script)
        assert story.promote() == {"a": "check_failed", "b": "upstream_held"}


def test_until_covers_later_builds_that_fail_no_worse():
    story = failing()
    story.override("a", until=timedelta(days=2))
    for hours, script, outcome in [
        (1, "a ta:5 more", PUBLISHED),
        (1, "a ta:6 more", "check_failed"),
        (1, "a ta:error more", "check_failed"),
        (1, "a ta:1 more:1", "check_failed"),
        (1, "a more", "not_tested"),
        (1, "a ta:1 more", PUBLISHED),
        (48, "a ta:1 more", "check_failed"),
    ]:
        story.tick(hours=hours)
        story.dbt(script)
        assert story.promote()["a"] == outcome, script


def test_an_override_of_a_view_lets_its_skipped_readers_be_built():
    parts = [source("raw"), view("v", "raw"), table("b", "v", publish=True)]
    story = Story(*parts, check("tv", "v"))
    story.dbt("v tv:fail b:skipped")
    story.promote()
    assert not story.override("b")
    assert story.override("v")
    story.dbt("b")
    assert story.promote() == {"b": PUBLISHED}


def test_an_override_of_a_view_does_not_cover_a_new_reading_of_its_source():
    parts = [source("raw"), view("v", "raw"), table("b", "v", publish=True)]
    story = Story(*parts, check("rows", "raw"))
    story.dbt("v b")
    story.promote()
    story.override("v")
    assert story.promote() == {"b": PUBLISHED}
    story.dbt("b")
    assert story.promote() == {"b": "upstream_held"}


def test_a_rolled_back_build_is_not_published_again_and_holds_its_readers():
    story = Story(table("a", publish=True), table("b", "a", publish=True))
    for _ in range(2):
        story.dbt("a")
        story.promote()
    story.rollback("a")
    story.dbt("b")
    assert story.promote() == {"a": UNCHANGED, "b": "upstream_held"}
    assert story.why("b") == "it was built from a, which is held (rolled_back)"
    assert story.warnings["a"] == ["its newest build was rolled back, and is not published again"]
    story.dbt("a b")
    assert story.promote() == {"a": PUBLISHED, "b": PUBLISHED}
