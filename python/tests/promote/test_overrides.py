"""An override names a person and a reason, and covers one build or expires."""

import shlex
import sys

import pytest

from harness.gate import (
    UNIQUE_ID,
    appending,
    ids,
    ledger,
    outcomes,
    promote,
    published,
    ref,
    served,
    source,
)
from harness.warehouses import Table

AWKWARD = "it's 100% {{ x }} <script>[red] \\'; é"


def follow(project, commands):
    """Run the dbt commands that seamgate printed."""
    for program, *args in map(shlex.split, commands):
        if program == "dbt":
            project.dbt(*args, code=None)


def test_an_override_covers_one_build(project, shop):
    shop.deliver(customers=["a", "a", "b"])
    project.dbt("build", code=1)
    promote(project, code=1)
    assert "dbt skipped it" in project.seamgate("override", "revenue", "--reason", "x", code=2).text
    assert "not held" in project.seamgate("override", "products", "--reason", "x", code=2).text
    assert "--reason" in project.seamgate("override", "fct", "--reason", " ", code=2).text
    assert (
        "has passed"
        in project.seamgate(
            *("override", "fct", "--reason", "x", "--until", "2001-01-01"), code=2
        ).text
    )

    done = project.seamgate(
        "override", "fct", "--reason", "known", "--by", "on-call", "--json"
    ).json
    assert done["next"] == ["dbt build --select revenue", "seamgate promote"]
    accepted = project.seamgate("promote", "--json", code=1)
    assert outcomes(accepted) == {
        "fct": "published",
        "revenue": "build_failed",
        "products": "unchanged",
    }
    assert "overridden by on-call: known" in accepted.stdout
    follow(project, done["next"])
    assert promote(project)["revenue"] == "published"
    assert shop.revenue() == 65

    project.dbt("build", code=1)
    assert promote(project, code=1)["fct"] == "check_failed"


def test_until_covers_later_builds_that_are_no_worse_and_review_notices(project, shop):
    shop.deliver(customers=["a", "a", "b"])
    project.dbt("build", code=1)
    project.seamgate("override", "fct", "--reason", "until the export is mended", "--until", "3d")
    promote(project, code=1)
    assert project.seamgate("review", "--json").json["overridden"] == []

    assert set(outcomes(project.seamgate("run", "--json")).values()) == {"published"}
    assert shop.revenue() == 65
    project.dbt("build", code=1)
    assert promote(project, code=1)["fct"] == "published"

    review = project.seamgate("review", "--json").json
    (overridden,) = review["overridden"]
    assert (overridden["model"], overridden["failures"]) == ("fct", [4, 4, 4])
    assert "> 4 or" in overridden["measurement"]["fitting_yaml"]
    assert {model["name"]: model["lacks"] for model in review["incomplete"]} == {
        "fct": ["grain", "max_age"],
        "revenue": ["check", "grain", "max_age"],
        "products": ["check", "owner", "grain", "max_age"],
    }
    assert "overridden 3 times running" in project.seamgate("review").text

    shop.deliver(customers=["a", "a", "a", "b"])
    project.dbt("build", code=1)
    assert promote(project, code=1)["fct"] == "check_failed"


@pytest.mark.engines("duckdb")
def test_catching_up_builds_no_folder_that_shares_a_models_name(project):
    project.load(a=ids(1, 1), b=ids(1, 2))
    project.model("parent", source("a"), columns=UNIQUE_ID)
    meta = "{{ config(materialized='incremental', meta={'seamgate_publish': true}) }}"
    project.write("models/orders/orders.sql", meta + ref("parent"))
    project.write("models/orders/history.sql", meta + appending(source("b")))
    project.dbt("build", code=1)
    promote(project, code=1)
    project.load(b=ids(2))
    accepted = project.seamgate("override", "parent", "--until", "3d", "--reason", "known")
    assert "dbt build --select file:orders.sql" in accepted.text
    ran = project.seamgate("run", "--json", "--", "-s", "parent+", "--full-refresh")
    assert outcomes(ran) == {"orders": "published", "history": "unchanged"}
    assert served(project, "history") == [1, 2]


def test_an_override_expires(project):
    project.model("a", "select 1 as id union all select 1", config=published(), columns=UNIQUE_ID)
    project.dbt("build", code=1)
    project.seamgate("override", "a", "--reason", "briefly", "--until", "0.001s")
    assert promote(project) == {"a": "published"}
    project.dbt("build", code=1)
    assert promote(project, code=1) == {"a": "check_failed"}


def test_a_source_is_overridden_for_a_time(project):
    project.load(a=ids(1, 1), b=ids(2))
    tables = [{"name": name, "columns": UNIQUE_ID} for name in "ab"]
    raw = {"name": "raw", "schema": project.warehouse.raw, "tables": tables}
    project.write("models/_raw.yml", {"sources": [raw]})
    project.model("both_of", f"{source('a')} union all {source('b')}", config=published())
    project.dbt("build", code=1)
    assert promote(project, code=1) == {"both_of": "upstream_held"}
    assert "Add --until" in project.seamgate("override", "raw.a", "--reason", "x", code=2).text
    done = project.seamgate("override", "source:raw.a", "--reason", "x", "--until", "1h", "--json")
    follow(project, done.json["next"])
    assert promote(project) == {"both_of": "published"}


def test_review_lists_a_warning_that_has_long_been_stable(project, shop):
    shop.declare(config={"severity": "warn"})
    for stable in ([], [("fct", 2, "severity: error")]):
        project.dbt("build")
        promote(project)
        found = project.seamgate("review", "--stable-runs", "2", "--json").json["stable"]
        assert [(item["model"], item["runs"], item["consider"]) for item in found] == stable


def test_keys_and_reasons_are_stored_and_shown_as_typed(project, shop):
    shop.deliver(orders=[(1, AWKWARD, 1)], customers=[AWKWARD, AWKWARD])
    project.load(words=Table("word varchar", [AWKWARD]))
    project.model("erring", "select cast(word as integer) as id from {{ source('raw', 'words') }}")
    project.dbt("build", code=1)
    promote(project, code=1)
    assert AWKWARD in project.seamgate("explain", "fct").stdout
    assert (
        AWKWARD in project.seamgate("override", "fct", "--reason", AWKWARD, "--by", AWKWARD).stdout
    )
    assert AWKWARD in project.seamgate("promote", code=1).stdout
    assert ledger(project, "overrides", "author, reason") == [
        {"author": AWKWARD, "reason": AWKWARD}
    ]
    assert f"by {AWKWARD}: {AWKWARD}" in project.seamgate("history").stdout


def in_ascii():
    sys.stdout.reconfigure(encoding="ascii", errors="strict")


@pytest.mark.engines("duckdb")
def test_a_letter_that_the_terminal_lacks_is_escaped(project):
    twice = "select '\u0141' as id union all select '\u0141'"
    project.model("towns", twice, config=published(), columns=UNIQUE_ID)
    project.dbt("build", code=1)
    shown = project.start("seamgate", "explain", "towns", before=in_ascii).wait()
    assert (shown.code, shown.stderr) == (0, "")
    assert r"\u0141" in shown.stdout
