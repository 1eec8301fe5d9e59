"""The nightly gate: a seam fails, and yesterday's output stands."""

import pytest
import yaml

from harness.gate import ledger, outcomes, promote, served

ALL_PUBLISHED = dict.fromkeys(("fct", "revenue", "products"), "published")


def test_a_join_that_fans_out_never_reaches_its_readers(project, shop):
    project.dbt("build")
    first = project.seamgate("promote", "--json")
    assert (first.json["release"], outcomes(first)) == (1, ALL_PUBLISHED)
    assert shop.revenue() == 35

    shop.deliver(customers=["a", "a", "b"])
    project.dbt("build", code=1)
    second = project.seamgate("promote", "--json", code=1)
    assert second.json["release"] == 2
    assert outcomes(second) == {
        "fct": "check_failed",
        "revenue": "upstream_held",
        "products": "published",
    }
    assert (served(project, "fct"), shop.revenue()) == ([1, 2, 3], 35)
    (fct,) = (model for model in second.json["models"] if model["name"] == "fct")
    (hold,) = fct["holds"]
    assert (fct["unique_id"], fct["owner"], hold["failures"]) == ("model.shop.fct", "finance", 4)
    assert hold["check"].startswith("test.shop.seamgate_cardinality_fct")

    beside = f"{project.schema}_published"
    assert project.sql(
        f'select model, "release", is_held, is_stale from {beside}.seamgate_status order by 1'
    ) == [("fct", 1, True, False), ("products", 2, False, False), ("revenue", 1, True, False)]
    behind = (
        f"select model, amount from {beside}.seamgate_measurements where measure = 'actual_rows'"
    )
    assert project.sql(behind) == [("fct", 3)]
    status = project.seamgate("status", "--json", code=1).json["models"]
    assert [(m["name"], m["release"], m["held"]) for m in status] == [
        ("fct", 1, True),
        ("products", 2, False),
        ("revenue", 1, True),
    ]

    shop.deliver(orders=[(1, "a", 10), (4, "b", 1)], customers=["a", "b"])
    project.dbt("build")
    assert promote(project) == ALL_PUBLISHED
    assert shop.revenue() == 11
    assert project.sql(behind) == [("fct", 2)]
    assert "ok" in project.seamgate("status").text

    # The quarantine has outlived the build that overwrote both of its sources.
    evidence = project.sql(f"select key_1, left_count, right_count from {hold['evidence']}")
    assert evidence == [("a", 2, 2)]
    (kept,) = ledger(project, "objects", "object_schema, object_name", "kind = 'candidate'")
    candidate = project.sql(f"select id from {'.'.join(kept.values())} order by 1")
    assert candidate == [(1,), (1,), (2,), (2,), (3,)]


def test_explain_leads_to_the_keys_and_to_a_declaration_that_passes(project, shop):
    project.dbt("build")
    promote(project)
    shop.deliver(customers=["a", "a", "b"])
    project.dbt("build", code=1)
    before_promote = project.seamgate("explain", "revenue", "--json").json
    assert "Dry run" in project.seamgate("promote", "--dry-run", code=1).text
    assert len(ledger(project, "changes")) == 1
    promote(project, code=1)

    text = project.seamgate("explain", '"Revenue"').text
    assert "revenue is held" in text and "serves release 1" in text
    assert "revenue upstream_held: dbt skipped it" in text and "fct check_failed" in text
    assert "a 2 2 duplicate_right_key" in text and "dbt build --select @fct" in text

    # With no artifacts at hand, as on a laptop, the ledger tells the same.
    away = project.seamgate("explain", "revenue", "--json", "--target-path", "nowhere").json
    for explained in (before_promote, away):
        assert [(link["model"], link["reason"]) for link in explained["chain"]] == [
            ("revenue", "upstream_held"),
            ("fct", "check_failed"),
        ]
        assert explained["causes"][0]["measurement"]["totals"]["predicted_rows"] == 5

    shop.declare(tests=yaml.safe_load(away["causes"][0]["measurement"]["fitting_yaml"]))
    project.dbt("build")
    mended = project.seamgate("promote", "--json")
    assert outcomes(mended) == ALL_PUBLISHED
    (warning,) = (w for model in mended.json["models"] for w in model["warnings"])
    assert "to > 4 or max(observed_max_matches) > 2" in warning

    history = project.seamgate("history", "fct", "--json").json
    assert [row["release"] for row in history["releases"]] == [1, 3]
    assert [row["reason"] for row in history["holds"]] == ["check_failed"]
    assert [row["summary"] for row in history["declarations"]] == [warning]
    assert [row["failures"] for row in history["measurements"]] == [0, 4, 4]
    assert warning in project.seamgate("history").text
    assert "the join makes 5 rows" in project.seamgate("explain", "fct").text
    assert "Did you mean fct?" in project.seamgate("explain", "fcts", code=2).text


def test_a_guard_stops_the_join_and_is_reported_as_the_check(project, shop):
    shop.deliver(customers=["a", "a", "b"])
    project.configure(
        models={"shop": {"+materialized": "table", "fct": {"+pre-hook": "{{ seamgate.guard() }}"}}}
    )
    project.dbt("build", code=1)
    held = project.seamgate("promote", "--json", code=1)
    assert outcomes(held)["fct"] == "check_failed"
    (evidence,) = (h["evidence"] for m in held.json["models"] for h in m["holds"] if h["check"])
    assert project.sql(f"select key_1, left_count, right_count from {evidence}") == [("a", 2, 2)]
    assert "a 2 2 duplicate_right_key" in project.seamgate("explain", "fct").text
    assert "No override" in project.seamgate("override", "fct", "--reason", "x", code=2).text


def test_a_warning_is_shown_and_never_holds(project, shop):
    shop.deliver(customers=["a", "a", "b"])
    shop.declare(config={"severity": "warn"})
    project.dbt("build")
    promoted = project.seamgate("promote", "--json")
    assert outcomes(promoted) == ALL_PUBLISHED
    assert [w for model in promoted.json["models"] for w in model["warnings"]] == [
        "seamgate.cardinality on fct (customers, orders) warns, with 4 failures"
    ]
    assert shop.revenue() == 65


def test_run_builds_and_promotes_with_dbts_own_arguments(project, shop):
    shop.deliver(customers=["a", "a", "b"])
    ran = project.seamgate("run", "--json", "--", "--target-path", "job", "-s", "+fct", code=1)
    assert outcomes(ran) == {"fct": "check_failed", "revenue": "unchanged", "products": "unchanged"}
    assert "PASS=" in ran.stderr and (project.folder / "job/run_results.json").exists()

    project.write("models/broken.sql", "{{ ref('nothing') }}")
    assert "wrote no results" in project.seamgate("run", "--target-path", "job", code=3).text


@pytest.mark.engines("duckdb")
def test_progress_is_shown_on_a_terminal_and_never_on_stdout(project, shop):
    project.dbt("build")
    finished = project.seamgate("promote", "--json", env={"FORCE_COLOR": "1", "TERM": "xterm"})
    assert "Connecting" in finished.stderr
    assert finished.json["release"] == 1
