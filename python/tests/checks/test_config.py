"""dbt's config wins over the checks' defaults: on the test, in a folder, in the project."""

from harness.warehouses import Table

RAW = "source('raw', 'rows')"
SEAM = {"left": RAW, "right": RAW, "keys": "k", "relationship": "many_to_one", "output": "at_most"}
BAND = {"interval_column": "day", "as_of": "2024-01-09", "history": 1}
# Each folder's config, its tests' own, the band's status, and how the seam's rows are stored.
FOLDERS = {
    "plain": ({}, {}, "warn", "BASE TABLE"),
    "strict": ({"+severity": "error"}, {}, "fail", "BASE TABLE"),
    "shouted": ({"+severity": "ERROR"}, {}, "fail", "BASE TABLE"),
    "own": ({}, {"severity": "ERROR", "store_failures": False}, "fail", None),
    "eased": ({"+severity": "error"}, {"severity": "warn"}, "warn", "BASE TABLE"),
    "unstored": ({"+store_failures": False}, {}, "warn", None),
    "excepted": ({"+store_failures": False}, {"store_failures": True}, "warn", "BASE TABLE"),
    "ephemeral": ({"+store_failures_as": "ephemeral"}, {}, "warn", None),
    "live": ({"+store_failures_as": "view"}, {}, "warn", "VIEW"),
    "by_keys": ({"+fail_calc": "count(problem)"}, {}, "warn", "BASE TABLE"),
}


def declare(project, name, own, **properties):
    tests = [
        {f"seamgate.{test}": {"name": f"{name}_{test}", "arguments": given, "config": own}}
        for test, given in {"cardinality": SEAM, "volume_band": BAND}.items()
    ]
    project.write(f"models/{name}/{name}.sql", f"select * from {{{{ {RAW} }}}}")
    entry = {"name": name, "data_tests": tests, **properties}
    project.write(f"models/{name}/{name}.yml", {"models": [entry]})


def build(project):
    project.load(rows=Table("k varchar, day date", [("secret", "2024-01-01")] * 2))
    project.dbt("build", code=1)
    results = {r["unique_id"].split(".")[2]: r for r in project.artifact("run_results")["results"]}
    return results, project.warehouse.kinds(f"{project.schema}_dbt_test__audit")


def test_in_a_folder_and_on_the_test(project, engine):
    folders = dict(list(FOLDERS.items())[:: 4 if engine == "trino" else 1])
    project.configure(data_tests={"shop": {n: f[0] for n, f in folders.items() if f[0]}})
    for name, (_, own, *_) in folders.items():
        declare(project, name, own)
    results, stored = build(project)
    assert {
        name: (results[f"{name}_volume_band"]["status"], stored.get(f"{name}_cardinality"))
        for name in folders
    } == {name: entry[2:] for name, entry in folders.items()}
    failures = {name: results[f"{name}_cardinality"]["failures"] for name in folders}
    assert failures == {name: 1 if name == "by_keys" else 4 for name in folders}


def test_in_the_project(project):
    project.configure(data_tests={"+severity": "error", "+store_failures": False})
    declare(project, "plain", {})
    declare(project, "guarded", {}, config={"pre_hook": "{{ seamgate.guard() }}"})
    results, _ = build(project)
    assert results["plain_volume_band"]["status"] == "fail"
    assert f"{project.schema}_dbt_test__audit" not in project.warehouse.schemas()
    assert "4 rows carry an offending key" in results["guarded"]["message"]
    assert "secret" not in results["guarded"]["message"]
