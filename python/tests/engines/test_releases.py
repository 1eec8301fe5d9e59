"""What a release is made of, on every engine."""

import pytest

from harness.gate import UNIQUE_ID, appending, ids, promote, published, ref, served, source


@pytest.mark.smoke
def test_dbt_goes_on_building_around_the_releases(project):
    project.configure(
        models={"shop": {"+materialized": "table"}},
        vars={"seamgate_keep_releases": 1},
    )
    project.model("orders", source("orders"), config=published(), columns=UNIQUE_ID)
    project.model("events", appending(source("orders")), config=published("incremental"))
    project.model("recent", ref("orders"), config=published("view"))
    everything = dict.fromkeys(("orders", "events", "recent"), "published")
    project.load(orders=ids(1))
    project.dbt("build")
    assert promote(project) == everything

    project.model("later", ref("recent"))
    project.dbt("build", "-s", "later")
    assert project.sql(f"select id from {project.schema}.later") == [(1,)]

    project.load(orders=ids(1, 2))
    project.dbt("build")
    assert [served(project, name) for name in everything] == [[1]] * 3
    assert promote(project) == everything
    assert [served(project, name) for name in everything] == [[1, 2]] * 3
    kept = project.warehouse.relations(f"{project.schema}_seamgate_releases")
    assert sorted(name[:9] for name in kept) == ["r2_events", "r2_orders", "r2_recent"]
