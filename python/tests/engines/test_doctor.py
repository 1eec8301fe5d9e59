"""`seamgate doctor`, on an engine that works and on one that does not."""

import pytest

from harness.gate import published

PARTS = [
    *("rights", "hooks", "cardinality", "reconciliation", "source_count", "volume_band"),
    *("rule_failures", "drift", "lock", "promote", "stamp", "freeze", "switch", "grants"),
    "clean up",
]
ROLES = {"postgres": "reader", "snowflake": "reader", "bigquery": "user:reader@example.com"}


def statuses(finished):
    return {part["name"]: part["status"] for part in finished.json["parts"]}


def scratch_schemas(project):
    return project.warehouse.schemas("seamgate_doctor")


@pytest.mark.smoke("duckdb", "snowflake", "bigquery", "spark")
def test_all_passes_and_nothing_is_left(project, engine):
    before = scratch_schemas(project)
    role = ["--role", ROLES[engine]] if engine in ROLES else []
    done = project.seamgate("doctor", "--json", *role)
    expected = dict.fromkeys(PARTS, "passed") | ({} if role else {"grants": "skipped"})
    assert list(statuses(done).items()) == list(expected.items())
    assert scratch_schemas(project) == before
    # The Snowflake emulator makes the profile's schema for whoever connects.
    assert project.warehouse.schemas() == ({project.schema} if engine == "snowflake" else set())


@pytest.mark.engines("duckdb")
def test_the_variables_of_a_ci_job_fail_nothing(project):
    strict = {"DBT_WARN_ERROR": "true", "DBT_WRITE_JSON": "false", "DBT_RESOURCE_TYPES": "model"}
    done = project.seamgate("doctor", "--json", env=strict)
    assert statuses(done) == dict.fromkeys(PARTS, "passed") | {"grants": "skipped"}


@pytest.mark.engines("postgres")
def test_a_role_without_rights_and_a_grantee_that_is_not_there(project):
    project.model("orders", "select 1 as id", config=published() | {"grants": {"select": "absent"}})
    project.dbt("parse")
    failed = project.seamgate("doctor", code=1).text
    assert "failed grants there is no role absent" in failed
    assert "passed switch" in failed

    project.profile(prod=project.warehouse.output() | {"user": "reader"})
    refused = project.seamgate("doctor", "--json", code=1)
    assert statuses(refused) == dict.fromkeys(PARTS, "skipped") | {
        "rights": "failed",
        "clean up": "passed",
    }
    assert "permission denied" in refused.json["parts"][0]["message"]
