"""An incremental model loses rows, `drift` fails, and the next night brings new ones."""

import pytest

from harness.gate import promote, published, served, source
from harness.warehouses import Table

pytestmark = pytest.mark.engines("duckdb", "postgres")


def declare(project, **arguments):
    config = published("incremental") | {"unique_key": "day"}
    config["incremental_strategy"] = "delete+insert"
    tests = [{"seamgate.drift": {"arguments": {"max_drop": 0} | arguments}}]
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


@pytest.mark.parametrize("arguments", [{}, {"group_by": "region"}], ids=["total", "region"])
def test_new_rows_do_not_make_up_for_it(project, arguments):
    lose(project, **arguments)
    assert night(project, 20, 21, 22) == "carries_held_rows"
    assert served(project, "sales") == [10, 11, 12]
    assert "that the lost rows are back" in project.seamgate("explain", "sales").text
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


def test_a_wider_limit_accepts_it(project):
    lose(project)
    declare(project, max_drop=2)
    assert (night(project, 10), served(project, "sales")) == ("published", [10])


def test_a_rise_that_is_mended_before_any_promotion_is_no_loss(project):
    declare(project, max_rise=1)
    night(project, 10, 11)
    project.load(sales=Table("id integer, day date, region varchar", [(10, "2024-03-01", "")] * 4))
    project.dbt("build", code=1)
    assert night(project, 10, 11, 20) == "published"
    assert served(project, "sales") == [10, 11, 20]
