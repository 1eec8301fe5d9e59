"""Which builds have joined rows to a parent that lacked their keys."""

import pytest

from verdict.records import check, incremental, source, table
from verdict.story import PUBLISHED, Story


def staged(kind=table):
    return Story(
        source("dims"),
        table("staged"),
        kind("mart", "staged", "dims", publish=True),
        check("known", "staged", "dims", type="relationships"),
    )


@pytest.mark.parametrize(
    ("scripts", "outcome"),
    [
        (["staged mart", "known:fail", "+dims", "known"], "check_failed"),
        (["staged mart", "known:error", "known:fail", "~dims", "known"], "check_failed"),
        (["staged known:fail", "mart", "+dims", "known"], "check_failed"),
        (["staged known", "~dims", "mart", "known:fail", "~dims", "known"], "check_failed"),
        (["staged mart", "known:fail"], "upstream_held"),
        (["staged mart", "known:fail", "+dims", "mart", "known"], PUBLISHED),
        (["staged mart", "known:fail", "+dims", "known", "mart"], PUBLISHED),
        (["staged known mart", "~dims", "known:fail", "~dims", "known"], PUBLISHED),
        (["staged mart", "known", "~dims", "known:fail", "~dims", "known"], PUBLISHED),
    ],
)
def test_the_first_answer_on_the_parent_that_was_joined_speaks_for_a_child(scripts, outcome):
    story = staged()
    for script in scripts:
        (story.write if script[0] in "+~" else story.dbt)(script)
    assert story.promote() == {"mart": outcome}


@pytest.mark.parametrize(("first", "outcome"), [("known", PUBLISHED), ("", "check_failed")])
def test_after_a_pass_a_failure_on_more_rows_is_about_those(first, outcome):
    story = Story(
        source("dims"),
        source("facts"),
        table("mart", "facts", "dims", publish=True),
        check("known", "facts", "dims", type="relationships"),
    )
    for script in (first, "+dims", "mart", "+facts", "known:fail", "+dims", "known"):
        (story.write if script.startswith("+") else story.dbt)(script)
    assert story.promote() == {"mart": outcome}


def late(story):
    story.dbt("staged mart")
    story.dbt("known:fail")
    story.write("+dims")
    story.dbt("known")


def test_the_hold_lasts_until_it_is_rebuilt_or_overridden():
    story = staged()
    late(story)
    assert [story.promote(), story.promote()] == [{"mart": "check_failed"}] * 2
    story.override("mart")
    assert story.promote() == {"mart": PUBLISHED}


def test_an_incremental_child_keeps_those_rows():
    story = staged(incremental)
    late(story)
    story.dbt("staged known mart")
    assert story.promote() == {"mart": "carries_held_rows"}
    story.dbt("staged known mart", refresh=True)
    assert story.promote() == {"mart": PUBLISHED}


def test_a_parent_that_is_built_from_the_tested_rows_has_joined_nothing():
    story = Story(
        table("staged"),
        incremental("dims", "staged", publish=True),
        check("known", "staged", "dims", type="relationships"),
    )
    story.dbt("staged dims known:fail")
    story.dbt("dims known")
    assert story.promote() == {"dims": PUBLISHED}
