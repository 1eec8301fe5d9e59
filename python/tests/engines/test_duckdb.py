"""DuckDB: one transaction writes to one file, and a model may be built in another."""

from contextlib import closing

import duckdb
import pytest

from engines.books import check_books
from engines.faults import Kill, kill
from harness.gate import promote, published, served

pytestmark = pytest.mark.engines("duckdb")


def test_a_candidate_in_an_attached_database_is_reset_and_no_newer_row_is_lost(project):
    other = str(project.folder / "other.duckdb")
    project.profile(prod=project.warehouse.output() | {"attach": [{"path": other}]})
    config = published("incremental") | {"database": "other"}
    project.model("events", "select {{ env_var('NIGHT') }} as id", config=config)

    def build(night):
        project.dbt("build", env={"NIGHT": str(night)})

    def candidate():
        with closing(duckdb.connect(other)) as connection:
            return sorted(n for (n,) in connection.sql(f"from {project.schema}.events").fetchall())

    build(1)
    promote(project)
    build(2)
    project.seamgate("reset-candidate", "events")
    assert candidate() == [1]

    build(3)
    kill(project, Kill(matching="^delete from"), "reset-candidate", "events")
    build(4)
    project.seamgate("status", code=None)
    assert candidate() == [1, 3, 4]
    assert served(project, "events") == [1]
    assert check_books(project) == 1


def needing_a_later_duckdb():
    from seamgate.engines import duckdb

    duckdb.OLDEST = (99, 0)


def test_a_duckdb_that_is_too_old_is_refused_by_name(project):
    project.model("orders", "select 1 as id", config=published("table"))
    project.dbt("build")
    for command in ("promote", "report"):
        refused = project.start("seamgate", command, before=needing_a_later_duckdb).wait()
        assert refused.code == 2
        assert f"needs DuckDB 99.0 or later, and this is v{duckdb.__version__}" in refused.text
    assert project.warehouse.relations(f"{project.schema}_published") == set()
