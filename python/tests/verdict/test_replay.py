"""The simulator tells the truth about dbt. `python -m benchmarks.sequences --replay` plays more."""

import pytest

from verdict.replay import replay


@pytest.mark.engines("duckdb", "postgres")
def test_real_dbt_serves_what_the_simulator_does(project):
    assert replay(project, seed=0, size=4) > 20
