"""The runbook's ways back from damage that was done by hand."""

from harness.gate import ids, promote, published, served, source


def night(project, row, *args, code=0):
    project.load(a=ids(row))
    project.dbt("build")
    return project.seamgate("promote", *args, code=code)


def test_a_dropped_view_and_a_lost_ledger(project):
    project.model("a", source("a"), config=published())
    views, ledger = f"{project.schema}_published", f"{project.schema}_seamgate"
    night(project, 1)
    project.sql(f"drop view {views}.a")
    assert "view not found" in project.seamgate("status").text
    night(project, 2)
    assert project.seamgate("status", "--json").json["models"][0]["warnings"] == []
    assert served(project, "a") == [2]

    project.sql(f"drop view {views}.seamgate_status", f"drop view {views}.seamgate_measurements")
    project.sql(*(f"drop table {ledger}.{name}" for name in project.warehouse.relations(ledger)))
    assert "--adopt" in night(project, 3, code=2).text
    assert served(project, "a") == [2]
    assert promote(project, "--adopt") == {"a": "published"}
    assert served(project, "a") == [3]
    project.seamgate("rollback", "--reason", "back to what was adopted")
    assert served(project, "a") == [2]
