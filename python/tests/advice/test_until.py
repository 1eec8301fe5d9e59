"""A standing override covers no worse data, also where dbt's count does not show it."""

from harness.gate import UNIQUE_ID, ids, promote, published, served, source


def test_until_counts_rows_and_distrusts_a_limit(project):
    def night(items, nulls):
        project.load(items=ids(*items), gaps=ids(*[None] * nulls))
        project.dbt("build", code=1)

    project.model("items", source("items"), config=published(), columns=UNIQUE_ID)
    capped = [{"name": "id", "data_tests": [{"not_null": {"config": {"limit": 2}}}]}]
    project.model("gaps", source("gaps"), config=published(), columns=capped)
    night([1, 1, 1, 2], 2)
    for name in ("items", "gaps"):
        project.seamgate("override", name, "--reason", "known", "--until", "3d")
    assert promote(project) == {"items": "published", "gaps": "published"}

    night([1] * 9, 9)
    assert promote(project, code=1) == {"items": "check_failed", "gaps": "check_failed"}
    assert served(project, "items") == [1, 1, 1, 2]

    night([1, 2, 2], 1)
    assert promote(project) == {"items": "published", "gaps": "published"}
    assert served(project, "items") == [1, 2, 2]
