"""Keys that Python cannot hold reach the ledger as text."""

import json

from harness.gate import ledger, promote, published

# Each kind of key, as SQL, and what its text begins with.
ODD = {
    "far": ("date '12000-01-01'", "12000-01-01"),
    "endless": ("cast('infinity' as timestamp)", "infinity"),
    "long": ("interval '2000000000 days'", "2000000000 days"),
    "listed": ("array[date '12000-01-01']", "12000-01-01"),
}
DATES = {name: ODD[name] for name in ("far", "listed")}


def test_an_odd_key_is_shown_as_text(project, engine):
    odd = DATES if engine in ("trino", "spark") else ODD
    keys = ", ".join(
        f"{project.warehouse.expression(sql)} as {name}" for name, (sql, _) in odd.items()
    )
    project.model("twice", f"select {keys}, 7 as plain from (values (1), (2)) as v(n)")
    seam = {"left": "ref('twice')", "right": "ref('twice')", "relationship": "many_to_one"}
    seam |= {"keys": [*odd, "plain"], "output": "at_most"}
    rows = "select * from {{ ref('twice') }}"

    def check(name, config=None, **changes):
        test = {"name": f"{name}_seam", "arguments": seam | changes, "config": config or {}}
        return [{"seamgate.cardinality": test}]

    project.model("tested", rows, config=published(), data_tests=check("tested"))
    by_keys = check("by_keys", {"fail_calc": "count(*)"})
    project.model("by_keys", rows, config=published(), data_tests=by_keys)
    guarded = published() | {"pre_hook": "{{ seamgate.guard() }}"}
    project.model("guarded", rows, config=guarded, data_tests=check("guarded"))
    unique = [{"name": "far", "data_tests": ["unique"]}]
    project.model("generic", rows, config=published(), columns=unique)
    project.dbt("build", code=1)
    messages = [result["message"] for result in project.artifact("run_results")["results"]]
    assert set(promote(project, code=1).values()) == {"check_failed"}, "\n".join(map(str, messages))

    kept = {row["model"]: json.loads(row["evidence"]) for row in ledger(project, "measurements")}
    for model in ("tested", "by_keys", "guarded"):
        (row,) = kept[model]
        assert row[f"key_{len(odd) + 1}"] == 7
        for number, (_, text) in enumerate(odd.values(), 1):
            assert text in row[f"key_{number}"], model
    (row,) = kept["generic"]
    assert (row["unique_field"].lstrip("+"), row["n_records"]) == ("12000-01-01", 2)
