"""docs/verdict.md against the product."""

import re

import pytest

from harness.docs import yaml_blocks
from harness.gate import ids, promote, published, source
from harness.project import ROOT
from seamgate.verdict.holds import Reason


def test_the_table_has_every_hold_reason():
    section = (ROOT / "docs/verdict.md").read_text().split("## Hold reasons")[1].split("\n#")[0]
    assert re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE) == list(Reason)


@pytest.mark.engines("duckdb")
def test_the_slow_test(project):
    (tests,) = yaml_blocks("verdict.md")
    project.load(orders=ids(1, 2))
    project.model("orders", source("orders"), config=published(), columns=[{"name": "id", **tests}])
    project.dbt("build", "--exclude", "tag:nightly")
    assert promote(project, code=1) == {"orders": "not_tested"}
    project.dbt("build")
    project.dbt("build", "--exclude", "tag:nightly")
    assert promote(project) == {"orders": "published"}
