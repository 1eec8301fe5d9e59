"""`relationships` fails as a parent is late, and passes once the parent has come."""

import pytest

from harness.gate import UNIQUE_ID, appending, follow, ids, promote, published, ref, served, source

pytestmark = pytest.mark.engines("duckdb", "postgres")


def known(field="id"):
    lookup = {"to": "source('raw', 'dims')", "field": field}
    return [{"name": "id", "data_tests": [{"relationships": {"arguments": lookup}}]}]


def joined(facts):
    return (
        f"select * from (select facts.id, coalesce(dims.id, 0) as dim from ({facts}) as facts "
        f"left join ({source('dims')}) as dims on facts.id = dims.id) as joined"
    )


def test_a_model_that_has_joined_them_has_to_be_built_again(project):
    project.model("joined", joined(source("facts")), config=published(), columns=known())
    project.model("apart", source("facts"), config=published(), columns=known())
    project.load(facts=ids(1, 2), dims=ids(1))
    project.dbt("build", code=1)
    project.load(dims=ids(1, 2))
    project.dbt("retry")
    assert promote(project, code=1) == {"joined": "check_failed", "apart": "published"}
    project.dbt("build", "--select", "joined")
    assert (promote(project)["joined"], served(project, "joined", "dim")) == ("published", [1, 2])


@pytest.mark.parametrize("is_seen", [True, False])
def test_an_incremental_model_keeps_what_it_joined_to_nothing(project, is_seen):
    kept = {"config": published("incremental"), "columns": known()}
    project.model("joined", appending(joined(source("facts"))), **kept)
    project.model("apart", appending(source("facts")), **kept)
    project.load(facts=ids(1), dims=ids(1))
    project.seamgate("run")
    project.load(facts=ids(1, 2))
    project.dbt("build", code=1)
    if is_seen:
        promote(project, code=1)
    project.load(facts=ids(1, 2, 3), dims=ids(1, 2, 3))
    project.dbt("build")
    assert promote(project, code=1) == {"joined": "carries_held_rows", "apart": "published"}
    assert (served(project, "joined", "dim"), served(project, "apart")) == ([1], [1, 2, 3])
    assert follow(project, "joined") == [0, 0, 0]
    assert served(project, "joined", "dim") == [1, 2, 3]


def test_a_test_that_named_the_wrong_field_has_found_nothing(project):
    sql, config = appending(joined(source("facts"))), published("incremental")
    project.model("joined", sql, config=config, columns=known("id + 10"))
    project.load(facts=ids(1), dims=ids(1, 2))
    project.seamgate("run", code=1)
    project.model("joined", sql, config=config, columns=known())
    project.load(facts=ids(1, 2))
    project.seamgate("run")
    assert served(project, "joined", "dim") == [1, 2]


@pytest.mark.parametrize("staged", ["view", "table"])
def test_a_child_that_dbt_did_not_skip_has_joined_them_too(project, staged):
    project.model("staged", source("facts"), config={"materialized": staged}, columns=known())
    project.model("joined", joined(ref("staged")), config=published("table"))
    project.model("below", ref("joined"), config=published("table"))
    project.model("apart", ref("staged"), config=published("table"))
    project.load(facts=ids(1, 2), dims=ids(1))
    project.dbt("run")
    project.dbt("test", code=1)
    project.load(dims=ids(1, 2))
    project.dbt("retry")
    held = {"joined": "check_failed", "below": "upstream_held", "apart": "published"}
    assert promote(project, code=1) == held
    assert "failed, with 1 failure; its later pass" in project.seamgate("explain", "below").text
    assert follow(project, "below") == [0, 0]
    assert served(project, "below", "dim") == [1, 2]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("group", [{}, {"group": "star"}])
def test_a_held_parent_is_told_of_or_holds_its_group(project, group):
    lookup = {"relationships": {"arguments": {"to": "ref('dims')", "field": "id"}}}
    columns = [{"name": "id", "data_tests": [lookup]}]
    project.model("dims", source("dims"), config=published(**group), columns=UNIQUE_ID)
    project.model("facts", source("facts"), config=published(**group), columns=columns)
    project.load(facts=ids(1), dims=ids(1))
    project.seamgate("run")
    project.load(facts=ids(1, 2), dims=ids(1, 2, 2))
    told = project.seamgate("run", code=1).text
    assert ("its rows refer to dims, which is held" in told) is not bool(group)
    assert (served(project, "facts"), served(project, "dims")) == ([1] if group else [1, 2], [1])
