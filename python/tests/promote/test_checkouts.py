"""A scheduler runs dbt and promotes. A laptop has another commit, or an old `target` folder."""

import copy
import shutil
from contextlib import closing

import pytest

from harness.gate import UNIQUE_ID, ids, ledger, promote, published, ref, served, source

pytestmark = pytest.mark.engines("duckdb")

REASON = ("--reason", "late")


def checkout(project, *, with_target=False):
    laptop = copy.copy(project)
    laptop.folder = project.folder.with_name(f"{project.folder.name}_laptop")
    left_out = shutil.ignore_patterns("*.duckdb*", "logs", *([] if with_target else ["target"]))
    shutil.copytree(project.folder, laptop.folder, symlinks=True, ignore=left_out)
    return laptop


@pytest.fixture
def shop(project):
    """`late` is held, and overridden. `mart` is held."""
    project.model("late", source("late"), config=published(), columns=UNIQUE_ID)
    project.model("mart", source("orders"), config=published(group="g"), columns=UNIQUE_ID)
    project.model("total", "select 1 as id", config=published(group="g"))
    project.model("private", "select 1 as id")
    project.load(late=ids(1, 1), orders=ids(1, 1))
    project.seamgate("run", code=1)
    project.seamgate("override", "late", *REASON)
    return project


def test_the_same_commit_publishes_what_was_overridden(shop):
    found = promote(checkout(shop), "--from-ledger", code=1)
    assert found == {"late": "published", "mart": "check_failed", "total": "group_held"}


def test_another_commit_does_not_judge_a_promoted_run_again(shop):
    laptop, changes = checkout(shop), len(ledger(shop, "changes"))
    warning = [{"name": "id", "data_tests": [{"unique": {"config": {"severity": "warn"}}}]}]
    grouped, one = published(group="g"), "select 1 as id"
    for told, name, sql, config, columns in (
        ("severity from error to warn", "mart", source("orders"), grouped, warning),
        ("mart is not published", "mart", source("orders"), {}, UNIQUE_ID),
        ("total is in another group", "total", one, published(), []),
        (f"private is published in {shop.schema}_published", "private", one, published(), []),
    ):
        shutil.copytree(shop.folder / "models", laptop.folder / "models", dirs_exist_ok=True)
        laptop.model(name, sql, config=config, columns=columns)
        assert told in laptop.seamgate("promote", "--from-ledger", code=3).text
    assert len(ledger(shop, "changes")) == changes


def test_an_edit_beside_the_run_is_promoted(shop):
    shop.model("total", "select 1 as id", config=published())
    shop.dbt("parse")
    assert promote(shop, code=1)["total"] == "published"


@pytest.mark.engines("postgres")
def test_an_old_target_folder_does_not_give_a_grant_back(project):
    def declare(*readers):
        project.model(
            "mart", "select 1 as id", config=published() | {"grants": {"select": [*readers]}}
        )

    declare("public")
    project.model("weekly", "select 1 as id", config=published())
    project.seamgate("run")
    laptop = checkout(project, with_target=True)
    declare()
    project.seamgate("run", "--select", "mart")
    assert "mart has other grants" in laptop.seamgate("promote", code=3).text
    laptop.dbt("parse")
    assert "mart has other grants" in laptop.seamgate("promote", code=3).text
    may_read = f"select has_table_privilege('public', '{project.schema}_published.mart', 'select')"
    assert project.sql(may_read) == [(False,)]


def stage(project):
    project.model("staged", source("orders"), columns=UNIQUE_ID)
    project.model("mart", ref("staged"), config=published("view"))
    project.load(orders=ids(1, 1))
    project.dbt("run")
    project.dbt("test", code=1)


@pytest.mark.parametrize("is_seen", [True, False])
def test_a_commit_that_lacks_a_parent_does_not_pass_over_its_failure(project, is_seen):
    project.model("mart", source("orders"), config=published("view"))
    project.model("hourly", "select 1 as id", config=published())
    project.load(orders=ids(1))
    project.seamgate("run")
    laptop = checkout(project)
    stage(project)
    assert "had model.shop.staged" in laptop.seamgate("promote", "--from-ledger", code=2).text
    if is_seen:
        promote(project, code=1)
        laptop.seamgate("promote", "--from-ledger", code=3)
    project.dbt("build", "--select", "hourly")
    found = promote(laptop, "--from-ledger", code=None)
    assert (found["hourly"], "not_tested" in found["mart"]) == ("published", True)
    assert served(project, "mart") == [1]
    project.load(orders=ids(1, 2))
    laptop.dbt("build")
    assert promote(laptop, "--from-ledger")["mart"] == "published"
    assert served(project, "mart") == [1, 2]


def test_a_model_that_is_really_deleted_stops_no_later_job(project):
    project.model("mart", "select 1 as id", config=published())
    project.model("old", "select 1 as id")
    project.model("adhoc", ref("old"))
    project.dbt("build")
    for file in project.folder.glob("models/old.*"):
        file.unlink()
    project.model("adhoc", "select 1 as id")
    project.dbt("build", "--select", "mart")
    assert promote(project, "--from-ledger") == {"mart": "published"}


def test_another_project_with_the_same_package_is_no_other_commit(project):
    project.write(f"{project.package('common')}/models/calendar.sql", "select 1 as id")
    other = checkout(project)
    other.configure(name="other", models={})
    project.model("mart", "select 1 as id", config=published())
    other.model("theirs", "select 1 as id", config=published(), columns=UNIQUE_ID)
    project.dbt("build")
    other.dbt("build")
    assert promote(project, "--from-ledger") == {"mart": "published"}


def test_a_job_that_ended_as_the_commit_before_it_promoted_is_still_new(project):
    project.model("hourly", "select 1 as id", config=published())
    before = checkout(project)
    project.model("fresh", "select 1 as id", config=published(), columns=UNIQUE_ID)
    before.dbt("build")
    project.dbt("build", "--select", "fresh")
    promote(before)
    assert promote(project, "--from-ledger")["fresh"] == "published"


def test_a_tenant_is_promoted_again_after_another_has_declared_a_shared_test(project):
    own = {"not_null": {"config": {"where": "id = {{ var('id') }}"}}}
    project.model("shared", source("orders"), columns=[{"name": "id", "data_tests": [own]}])
    config = published() | {"alias": "mart_{{ var('id') }}"}
    project.model(
        "mart", ref("shared") + " where id = {{ var('id') }}", config=config, columns=UNIQUE_ID
    )
    project.load(orders=ids(1, 1, 2))
    first = ("--vars", "id: 1")
    project.seamgate("run", *first, code=1)
    project.seamgate("run", "--vars", "id: 2", "--select", "mart", "shared,test_type:generic")
    project.seamgate("override", "mart", *REASON, *first)
    assert promote(project, *first) == {"mart": "published"}


def test_a_disabled_models_view_is_dropped_between_two_promotions(project):
    project.model("old", "select 1 as id", config=published())
    project.model("late", source("late"), config=published(), columns=UNIQUE_ID)
    project.load(late=ids(1, 1))
    project.seamgate("run", code=1)
    project.model("old", "select 1 as id", config=published() | {"enabled": False})
    project.seamgate("run", code=1)
    project.sql(f"drop view {project.schema}_published.old")
    project.seamgate("override", "late", *REASON)
    assert promote(project) == {"late": "published"}


@pytest.mark.engines("postgres")
def test_a_model_that_was_left_waiting_in_a_new_group_is_promoted_again(project):
    project.configure(vars={"seamgate_lock_timeout": "1s"})
    project.model("mart", "select 1 as id", config=published())
    project.seamgate("run")
    project.model("mart", "select 2 as id", config=published(group="g"))
    project.dbt("build")
    with closing(project.warehouse.connect()) as reader:
        reader.cursor().execute(f"begin; select * from {project.schema}_published.mart")
        assert promote(project, code=4) == {"mart": "waiting"}
    assert (promote(project), served(project, "mart")) == ({"mart": "published"}, [2])


@pytest.mark.parametrize("has_pulled", [True, False])
def test_a_rollback_withdraws_the_override_of_a_parent_that_the_manifest_lacks(project, has_pulled):
    project.model("mart", source("orders"), config=published())
    project.load(orders=ids(1))
    project.seamgate("run")
    laptop = checkout(project, with_target=True)
    stage(project)
    project.seamgate("override", "staged", "--until", "1d", *REASON)
    project.seamgate("run")
    if has_pulled:
        shutil.copytree(project.folder / "models", laptop.folder / "models", dirs_exist_ok=True)
    assert "withdraws the override of staged" in laptop.seamgate("rollback", *REASON).text
    project.seamgate("run", code=1)
    assert served(project, "mart") == [1]


def test_review_needs_no_target_folder(shop):
    assert "total" in checkout(shop).seamgate("review").text
