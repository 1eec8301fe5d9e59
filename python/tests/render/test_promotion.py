"""What `promote` tells the person who was woken."""

import pytest

from harness.gate import ids, published, ref, source

pytestmark = pytest.mark.engines("duckdb")


def test_the_root_cause_in_words_and_then_as_an_earlier_hold(project):
    project.load(items=ids(1, 1))
    tests = ["unique", {"accepted_values": {"arguments": {"values": list(range(100, 140))}}}]
    project.model("base", source("items"), columns=[{"name": "id", "data_tests": tests}])
    project.model("middle", ref("base"))
    project.model("mart", ref("middle"), config=published())
    project.model("other", "select 1 as id", config=published())
    project.dbt("build", code=1)
    mart = project.seamgate("promote", "--dry-run", "--json", code=1).json["models"]
    (mart,) = (model for model in mart if model["name"] == "mart")
    assert {(c["model"], c["reason"]) for c in mart["causes"]} == {("base", "check_failed")}
    told = project.seamgate("promote", code=1)
    assert told.stdout.startswith("Release 1: 1 published, 1 held\n")
    assert "root cause: base, check_failed: unique on base.id failed, with 1 failure" in told.text
    assert "accepted_values on base.id failed" in told.text and "_101_" not in told.text

    project.dbt("build", "-s", "other")
    later = project.seamgate("promote", "--dry-run", "--json").json["models"]
    assert {m["name"]: m["in_this_run"] for m in later} == {"mart": False, "other": True}
    told = project.seamgate("promote")
    assert told.stdout.startswith("Release 2: 1 published, 1 still held from an earlier run\n")
    assert "still held mart" in told.text
