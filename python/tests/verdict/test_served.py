"""A check against what is served counts only for the release that it saw."""

import pytest

from verdict.records import check, incremental, table
from verdict.story import PUBLISHED, UNCHANGED, Story


def two_releases(kind=table, **config):
    drift = check("drift", "a", type="seamgate.drift", **config)
    story = Story(kind("a", publish=True), drift, table("b", "a", publish=True))
    for _ in range(2):
        story.dbt("a drift b")
        assert set(story.promote().values()) == {PUBLISHED}
        assert story.retested == []
    return story


@pytest.mark.parametrize(
    ("before", "after", "outcome"), [("pass", "fail", "check_failed"), ("fail", "pass", PUBLISHED)]
)
def test_a_rollback_has_it_run_again(before, after, outcome):
    story = two_releases()
    story.dbt(f"a drift:{before}")
    story.rollback("a")
    assert story.promote(again=f"drift:{after}")["a"] == outcome
    assert story.retested == ["drift"]


def test_its_own_release_does_not_make_it_stale():
    story = two_releases()
    story.dbt("b")
    assert story.promote() == {"a": UNCHANGED, "b": PUBLISHED}
    assert story.retested == []


def test_one_that_only_warns_is_not_run_again():
    story = two_releases(severity="warn")
    story.dbt("a drift")
    story.rollback("a")
    assert (story.promote()["a"], story.retested) == (PUBLISHED, [])


def test_a_later_pass_clears_an_incremental_model():
    story = two_releases(incremental)
    story.dbt("a drift:fail")
    assert story.promote()["a"] == "check_failed"
    story.ledger.measure(story.parts["drift"], story.dbt("a drift"), state="compared")
    assert story.promote()["a"] == PUBLISHED
