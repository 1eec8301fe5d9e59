"""An incremental model loses rows, `drift` fails, and the next night brings new ones."""

import json

import pytest

from harness.gate import ledger, promote, published, served, source
from harness.warehouses import Table

pytestmark = pytest.mark.engines("duckdb", "postgres")


def declare(project, where=None, **arguments):
    config = published("incremental") | {"unique_key": "day"}
    config["incremental_strategy"] = "delete+insert"
    test = {"arguments": {"max_drop": 0} | arguments, "config": {"where": where} if where else {}}
    tests = [{"seamgate.drift": test}]
    project.model("sales", source("sales"), config=config, data_tests=tests)


def night(project, *ids):
    """Each day that is loaded replaces that day. An id's tens are its day."""
    rows = [(n, f"2024-03-{n // 10:02}", "south") for n in ids]
    project.load(sales=Table("id integer, day date, region varchar", rows))
    project.dbt("build", code=None)
    return promote(project, code=None)["sales"]


def lose(project, **arguments):
    declare(project, **arguments)
    assert night(project, 10, 11, 12) == "published"
    assert night(project, 10) == "check_failed"


@pytest.mark.parametrize(
    "arguments",
    [{}, {"group_by": "region"}, {"group_by": "date_trunc('month', day)"}, {"where": "id > 0"}],
    ids=["total", "region", "month", "where"],
)
def test_new_rows_do_not_make_up_for_it(project, arguments):
    lose(project, **arguments)
    assert night(project, 20, 21, 22) == "carries_held_rows"
    assert served(project, "sales") == [10, 11, 12]
    assert "that the lost are back" in project.seamgate("explain", "sales").text
    project.seamgate("reset-candidate", "sales")
    assert night(project, 20, 21, 22) == "published"
    assert served(project, "sales") == [10, 11, 12, 20, 21, 22]


@pytest.mark.parametrize(
    "arguments",
    [{"group_by": "day"}, {"filter": "id < 20", "max_rise": "0%"}],
    ids=["by day", "closed"],
)
def test_a_figure_that_takes_no_new_rows_shows_when_it_is_mended(project, arguments):
    lose(project, **arguments)
    assert night(project, 20, 21, 22) == "carries_held_rows+check_failed"
    assert night(project, 10, 11, 12) == "published"
    assert served(project, "sales") == [10, 11, 12, 20, 21, 22]


@pytest.mark.parametrize(
    ("where", "limit"), [(None, 2), (None, "{{ var('most', 2) }}"), ("id > 0", "70%")]
)
def test_a_wider_limit_accepts_it(project, where, limit):
    lose(project, where=where)
    declare(project, where, max_drop=limit)
    assert (night(project, 10), served(project, "sales")) == ("published", [10])
    declared = [json.loads(row["declaration"]) for row in ledger(project, "measurements")]
    assert {one["config"].get("where") for one in declared} == {where}


@pytest.mark.parametrize(
    "edit", [{"max_drop": 0}, {"max_drop": "0%"}, {"max_drop": "60%"}, {"evidence": 5}], ids=str
)
def test_no_other_edit_does(project, edit):
    lose(project, max_drop=1)
    declare(project, **{"max_drop": 1} | edit)
    assert night(project, 20, 21, 22) == "carries_held_rows"


@pytest.mark.parametrize(
    ("limit", "outcome"),
    [(0, "carries_held_rows"), ("60%", "carries_held_rows"), ("70%", "published")],
)
def test_an_edit_before_any_promotion_has_to_accept_it_too(project, limit, outcome):
    declare(project)
    night(project, 10, 11, 12)
    project.sql(f"delete from {project.warehouse.raw}.sales where id > 10")
    project.dbt("build", code=1)
    declare(project, max_drop=limit, evidence=5)
    assert night(project, 20, 21, 22) == outcome


def test_a_figure_that_may_not_rise_can_still_be_made_up_in_part(project):
    lose(project, max_drop=1, max_rise=0)
    assert night(project, 20) == "carries_held_rows"


def test_a_rise_that_is_mended_before_any_promotion_is_no_loss(project):
    declare(project, max_rise=1)
    night(project, 10, 11)
    project.load(sales=Table("id integer, day date, region varchar", [(10, "2024-03-01", "")] * 4))
    project.dbt("build", code=1)
    assert night(project, 10, 11, 20) == "published"
    assert served(project, "sales") == [10, 11, 20]
