"""The examples for Dagster and Cosmos, run for real. `make test-dagster` and `test-cosmos`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness.gate import UNIQUE_ID, ids, published, ref, served, source
from harness.project import ENVIRONMENT, ROOT

pytestmark = pytest.mark.engines("duckdb")
BIN = Path(sys.executable).parent
JOBS = {
    "dagster": ["dagster asset materialize --select * -f examples/dagster/definitions.py"],
    "cosmos": ["airflow db migrate", "airflow dags test orders"],
}


@pytest.mark.parametrize("name", JOBS)
def test_a_good_night_and_a_held_one(project, name, tmp_path):
    *setup, job = (line.split() for line in JOBS[name])
    if not (BIN / job[0]).exists():
        pytest.skip(f"`make test-{name}` installs it")
    (tmp_path / "dagster.yaml").write_text("telemetry: {enabled: false}\n")
    variables = os.environ | ENVIRONMENT
    variables |= {
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "DBT_PROJECT_DIR": str(project.folder),
        "DAGSTER_HOME": str(tmp_path),
        "AIRFLOW_HOME": str(tmp_path),
        "AIRFLOW__CORE__DAGS_FOLDER": str(ROOT / "examples/cosmos"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__COSMOS__ENABLE_TELEMETRY": "false",
        "DO_NOT_TRACK": "true",
    }

    def run(command):
        return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)

    project.model("orders", source("orders"), config=published(), columns=UNIQUE_ID)
    project.model("mart", ref("orders"), config=published())
    project.load(orders=ids(1, 2))
    project.dbt("parse")
    assert [run(command).returncode for command in setup] == [0] * len(setup)
    good = run(job)
    assert good.returncode == 0, good.stdout + good.stderr
    assert served(project, "mart") == [1, 2]

    project.load(orders=ids(1, 2, 2, 3))
    held = run(job)
    assert held.returncode != 0 and "orders: held" in held.stdout + held.stderr
    assert served(project, "orders") == served(project, "mart") == [1, 2]
    assert project.seamgate("status", code=1).text.count("held") >= 1
