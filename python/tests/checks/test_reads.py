"""Each check reads each of its inputs once, by the engine's own plan. Trino inlines every CTE."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from harness.cases import Case, run_cases
from harness.warehouses import Table

SCANS = {
    "duckdb": ("explain (format json) ", r'"Table": "[^"]*?(\w+)"'),
    "postgres": ("explain ", r"Scan on (t\d+|c\d+_model)\b"),
    "trino": ("explain ", r"table = iceberg:\w+\.(\w+)"),
}
TABLES = {
    name: Table("id integer, landed date", [(key, "2025-03-03") for key in (1, 2, n)])
    for name, n in (("a", 3), ("b", 4))
}
TABLES["control"] = Table("interval_start date, row_count integer", [("2025-03-03", 3)])
DAYS = {"interval_column": "landed", "as_of": "2025-03-04"}
SEAM = {"left": "@a", "right": "@b", "keys": "id"}
STATES = {name: {"relation": "@b", "where": f"id % 2 = {n}"} for n, name in enumerate("xy")}
CHECKS = {
    "one_to_one": ("cardinality", SEAM | {"relationship": "one_to_one", "join": "full"}, 3),
    "many_to_many": ("cardinality", SEAM | {"relationship": "many_to_many"}, 3),
    "reconciliation": ("reconciliation", {"input": "@a", "keys": "id", "outputs": STATES}, 2),
    "source table": ("source_count", DAYS | {"source_table": "@b", "sums": "id"}, 2),
    "control table": ("source_count", DAYS | {"control_table": "@control", "lookback": 2}, 2),
    "band": ("volume_band", DAYS, 1),
}


@pytest.mark.engines(*SCANS)
def test_each_input_is_scanned_once(project, engine):
    checks = dict(CHECKS)
    if engine == "trino":  # docs/cardinality.md says why not elsewhere.
        checks["many_to_one"] = ("cardinality", SEAM | {"relationship": "many_to_one"}, 3)
    cases = {
        name: Case(f"seamgate.{test}", arguments, TABLES, "select * from @a")
        for name, (test, arguments, _) in checks.items()
    }
    explain, scan = SCANS[engine]
    found = {}
    for name, outcome in run_cases(project, cases).items():
        assert outcome.status != "error", outcome.message
        plan = "\n".join(row[-1] for row in project.sql(explain + outcome.compiled))
        found[name] = list(Counter(re.findall(scan, plan)).values())
    expected = {name: [1] * inputs for name, (*_, inputs) in checks.items()}
    if engine == "duckdb":  # It knows the model's row count without a scan.
        expected |= {"one_to_one": [1, 1], "many_to_many": [1, 1]}
    assert found == expected


@pytest.mark.engines("postgres")
@pytest.mark.parametrize("store_failures", [True, False])
def test_postgres_does_not_compile_a_check_and_compiles_what_follows(project, store_failures):
    seam = SEAM | {"relationship": "many_to_many", "output": "unchecked"}
    seam |= {"left_where": "current_setting('jit') = 'off'", "unmatched": "fail"}
    config = {"store_failures": store_failures, "severity": "warn"}
    case = Case("seamgate.cardinality", seam, TABLES, "select * from @a", config)
    project.write(
        "models/later.sql", "select current_setting('jit') as jit from {{ ref('c0_model') }}"
    )
    assert run_cases(project, {"": case})[""].failures == 1
    assert project.sql(f"select distinct jit from {project.schema}.later") == [("on",)]


@pytest.mark.engines("postgres")
@pytest.mark.parametrize(("right_rows", "is_compiled"), [(4_999, False), (5_000, True)])
def test_postgres_may_compile_a_condition_on_many_pairs(project, right_rows, is_compiled):
    """The one left row that has a key to match is matched only under the settings for compiling."""
    settings = "current_setting('jit') || ' ' || current_setting('jit_inline_above_cost')"
    seam = SEAM | {"relationship": "many_to_many", "output": "unchecked", "unmatched": "fail"}
    seam |= {"condition": f"l.id <= r.id and {settings} = 'on -1'"}
    models = {
        "a": "select generate_series(1, 10000) as id",
        "b": f"select 1 as id from generate_series(1, {right_rows})",
    }
    case = Case("seamgate.cardinality", seam, {}, "select 1 as id", {"severity": "warn"})
    later = f"select {settings} as settings from {{{{ ref('c0_model') }}}}"
    project.write("models/later.sql", later)
    assert (
        run_cases(project, {"": replace(case, models=models)})[""].failures == 10_000 - is_compiled
    )
    assert project.sql(f"select settings from {project.schema}.later") == [("on 500000",)]
