"""The commands that seamgate suggests work as they are printed."""

import shlex

import pytest

from harness.gate import UNIQUE_ID, appending, follow, ids, promote, published, ref, served, source

pytestmark = pytest.mark.engines("duckdb")


@pytest.fixture
def project(project):
    """The default target does not publish."""
    output = project.warehouse.output()
    project.profile(prod=output | {"schema": f"{project.schema}_dev"}, live=output)
    config = published("incremental")
    project.model("items", appending(source("items")), config=config, columns=UNIQUE_ID)
    return project


def fail(project, *rows):
    project.load(items=ids(*rows))
    project.dbt("build", "-t", "live", code=1)
    return project.seamgate("promote", "-t", "live", code=1).stdout.splitlines()[-1]


def follow_items(project):
    """Run what `explain` suggests, but for the override."""
    *commands, override = project.seamgate("explain", "items", "-t", "live", "--json").json["next"]
    assert override == "seamgate override items --reason '...' --target live"
    return [project.start(*shlex.split(command)).wait().code for command in commands]


def test_they_reach_the_target_and_clear_an_incremental_model_at_the_first_try(project):
    project.load(items=ids(1))
    project.dbt("build", "-t", "live")
    promote(project, "-t", "live")
    hint = "Next: seamgate explain items --target live"
    assert fail(project, 1, 2, 2) == hint
    assert project.seamgate("status", "-t", "live", code=1).stdout.splitlines()[-1] == hint
    assert "Pass the --target that publishes" in project.seamgate("status", code=3).text

    project.load(items=ids(1, 2))
    assert follow_items(project) == [0, 0, 0]
    assert served(project, "items") == [1, 2]


def test_with_no_release_to_go_back_to_they_refresh_it(project):
    fail(project, 1, 1)
    project.load(items=ids(1))
    assert follow_items(project) == [1, 0, 0]
    assert served(project, "items") == [1]


def test_a_test_that_has_not_run_or_is_stale_needs_no_rebuild(project):
    def suggested():
        return project.seamgate("explain", "items", "--json").json["next"]

    project.model("items", source("items"), config=published(), columns=UNIQUE_ID)
    project.load(items=ids(1))
    project.dbt("run")
    assert suggested() == ["dbt test --select items", "seamgate promote"]
    project.dbt("test", "--select", "items")
    project.sql(f"insert into {project.schema}_dev.items values (2)")
    assert suggested() == ["seamgate promote"]
    project.seamgate("promote", "--summary", "summary.md")
    assert "Tested again\n\n- unique on items.id" in (project.folder / "summary.md").read_text()
    assert project.sql(f"select count(*) from {project.schema}_dev_published.items") == [(2,)]


def interrupted():
    from seamgate.commands import promote

    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    promote.promote = interrupt


def test_ctrl_c_is_not_taken_for_a_hold(project):
    finished = project.start("seamgate", "promote", before=interrupted).wait()
    assert (finished.code, finished.stderr) == (130, "Interrupted.\n")


def night(project, *rows, code=0):
    project.load(items=ids(*rows))
    project.seamgate("run", "-t", "live", code=code)


def test_a_parents_refresh_leaves_the_history_of_its_incremental_child(project):
    kept = {"materialized": "incremental"}
    project.model("staged", appending(source("items")), config=kept, columns=UNIQUE_ID)
    project.model("items", appending(ref("staged")), config=published("incremental"))
    night(project, 1, 2)
    night(project, 3, 3, code=1)
    project.load(items=ids(3))
    assert follow(project, "items", "-t", "live") == [1, 0, 0, 0]
    assert served(project, "items") == [1, 2, 3]


def test_after_a_rollback_they_reach_an_incremental_parent_that_kept_the_fault(project):
    project.model("staged", appending(source("items")), config={"materialized": "incremental"})
    project.model("items", ref("staged"), config=published())
    night(project, 1)
    night(project, 1, 1000)
    project.seamgate("rollback", "-t", "live", "--reason", "1000 is wrong")
    project.load(items=ids(1, 2))
    assert follow(project, "items", "-t", "live") == [0, 0, 0]
    assert served(project, "items") == [1, 2]


def test_a_release_that_is_served_again_after_a_reset_loses_no_rows(project):
    project.model("total", ref("items"), config=published())
    night(project, 1)
    night(project, 2)
    project.seamgate("rollback", "-t", "live", "--reason", "2 looks wrong")
    project.seamgate("reset-candidate", "items", "-t", "live")
    project.seamgate("rollback", "-t", "live", "--to", "2", "--reason", "it was right")
    project.seamgate("run", "-t", "live", "--", "-s", "total", code=1)
    night(project, 3, code=1)
    assert [served(project, name) for name in ("items", "total")] == [[1, 2], [1, 2]]
    assert "a reset took out rows" in project.seamgate("explain", "items", "-t", "live").text
    assert follow(project, "items", "-t", "live") == [0, 0, 0]
    assert [served(project, name) for name in ("items", "total")] == [[1, 2, 3], [1, 2, 3]]


def test_rows_that_are_gone_need_a_rebuild_though_the_view_could_be_tested_again(project):
    rewrite = f"update {project.warehouse.raw}.items set id = id + 1"
    project.model("staged", source("items"), config={"materialized": "view"}, columns=UNIQUE_ID)
    project.model("items", ref("staged"), config=published() | {"post_hook": rewrite})
    project.load(items=ids(1))
    project.dbt("build", "-t", "live")
    assert promote(project, "-t", "live", code=1) == {"items": "upstream_held"}
    told = project.seamgate("explain", "items", "-t", "live", "--json").json
    assert told["next"][0] == "dbt build --select @staged --target live"
    assert "seamgate_valid_for" in told["causes"][0]["remedy"]


def test_they_do_not_make_a_sound_model_append_its_load_again(project):
    project.model("log", source("log"), config={"materialized": "incremental"})
    project.model("items", source("items"), config=published(), columns=UNIQUE_ID)
    project.model("mart", f"{ref('log')} where id in ({ref('items')})", config=published())
    project.load(log=ids(1))
    night(project, 1, 1, code=1)
    project.load(items=ids(1))
    assert follow(project, "mart", "-t", "live") == [0, 0]
    assert served(project, "mart") == [1]
