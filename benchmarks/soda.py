"""The checks against Soda Core's nearest ones, on the same DuckDB file.

Soda gets a virtual environment of its own, with the same DuckDB. Neither side's start-up is
timed: ours is the compiled SQL, and Soda's is its call that verifies the contracts.
"""

import os
import subprocess
import venv
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import duckdb

from benchmarks import checks_cardinality, checks_reconciliation, measure, tpch
from benchmarks.measure import Figure, Settings
from harness.project import Project

VERSION = "4.28.0"
HOME = measure.CACHE / "soda"
VERIFY = """
import sys, time
from soda_core.contracts import verify_contract_locally

clock = getattr(time, sys.argv[1])
start = clock()
results = [
    verify_contract_locally(data_source_file_path="soda/source.yml", contract_file_path=path)
    for path in sys.argv[2:]
]
print(clock() - start)
for result in results:
    assert result.is_passed and result.number_of_checks_passed, result.get_logs_str()
"""
Contracts = Mapping[str, Mapping[str, Any]]


def figures(settings: Settings) -> Iterator[Figure]:
    if "duckdb" not in settings.engines:
        return
    _install()
    with measure.new_project("duckdb") as project:
        orders, seam = settings.rows(checks_cardinality.ORDERS), checks_cardinality.LOOKUP
        tpch.load(project, orders)
        yield measure.figure(
            f"`cardinality`, many_to_one, {measure.millions(orders)} by "
            f"{measure.millions(orders // 10)} rows, serial keys, DuckDB",
            f"Soda Core {VERSION}: `duplicate`, `invalid` with reference data, `row_count`",
            None,
            *_rounds(
                settings,
                project,
                checks_cardinality.compile_seams(project, [seam])[f"{seam.name}_cardinality"],
                _lookup_contracts(project, orders),
            ),
        )
    with measure.new_project("duckdb") as project:
        size = settings.rows(checks_reconciliation.IDENTIFIERS["duckdb"])
        sql = checks_reconciliation.prepare(project, size)
        yield measure.figure(
            f"`reconciliation`, {measure.millions(size)} identifiers, three states, DuckDB",
            f"Soda Core {VERSION}: `duplicate` and `invalid` with reference data on each state, "
            "and a `metric` on row counts, which miss errors that cancel",
            None,
            *_rounds(settings, project, sql, _state_contracts(project)),
        )


def _install() -> None:
    if not HOME.exists():
        venv.create(HOME, with_pip=True)
    wanted = [f"soda-duckdb=={VERSION}", f"duckdb=={duckdb.__version__}"]
    subprocess.run([HOME / "bin/python", "-m", "pip", "install", "-q", *wanted], check=True)


def _dataset(project: Project, table: str) -> str:
    return f"warehouse/{project.warehouse.raw}/{table}"


def _found_in(project: Project, table: str, column: str) -> dict[str, Any]:
    reference = {"dataset": _dataset(project, table), "column": column}
    return {"invalid": {"valid_reference_data": reference}}


def _lookup_contracts(project: Project, orders: int) -> Contracts:
    found = _found_in(project, "customer", "customer_id")
    return {
        "customer": {"columns": [{"name": "customer_id", "checks": [{"duplicate": None}]}]},
        "orders": {
            "columns": [{"name": "customer_id", "checks": [found]}],
            "checks": [{"row_count": {"threshold": {"must_be": orders}}}],
        },
    }


def _state_contracts(project: Project) -> Contracts:
    states = checks_reconciliation.STATES
    checks = [{"duplicate": None}, _found_in(project, "arrivals", "id")]
    counts = (f"(select count(*) from {project.warehouse.raw}.{t})" for t in ("arrivals", *states))
    balance = {"query": f"select {' - '.join(counts)}", "threshold": {"must_be": 0}}
    return {
        "arrivals": {"columns": [], "checks": [{"metric": balance}]},
        **{state: {"columns": [{"name": "id", "checks": checks}]} for state in states},
    }


def _rounds(
    settings: Settings, project: Project, sql: str, contracts: Contracts
) -> tuple[list[float], list[float]]:
    """Our seconds and Soda's. They take turns, as one process holds a DuckDB file at a time."""
    connection = {"database": project.warehouse.output()["path"]}
    source = {"type": "duckdb", "name": "warehouse", "connection": connection}
    project.write("soda/source.yml", source)
    for table, contract in contracts.items():
        project.write(f"soda/{table}.yml", {"dataset": _dataset(project, table), **contract})
    files = [f"soda/{table}.yml" for table in contracts]
    ours: list[float] = []
    theirs: list[float] = []
    for _ in range(settings.repeats):
        seconds, answers = measure.time_queries(replace(settings, repeats=1), project, {"": sql})
        assert answers[""][0][0] == 0, answers
        ours += seconds[""]
        printed = subprocess.check_output(
            [HOME / "bin/python", "-c", VERIFY, settings.clock.__name__, *files],
            cwd=project.folder,
            env={**os.environ, "SODA_CORE_TELEMETRY_ENABLED": "false"},
        )
        theirs.append(float(printed.split()[-1]))
    return ours, theirs
