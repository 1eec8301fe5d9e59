"""Hash keys that are stored as bytes. They are written and shown as hex digits."""

import json

from harness.cases import Case, run_cases
from harness.gate import ledger, promote, published, ref, served
from harness.warehouses import Table

BYTES = {
    "duckdb": "unhex('{}')",
    "postgres": "decode('{}', 'hex')",
    "trino": "from_hex('{}')",
    "snowflake": "to_binary('{}', 'hex')",
    "bigquery": "from_hex('{}')",
    "spark": "unhex('{}')",
}
MISSING = ["N/A", "0000"]


def test_a_key_of_bytes_is_decided_reconciled_and_shown(project, engine):
    keys = enumerate(["c0ff", "c0ff", "fe01", "0000", "0000"], 1)
    rows = (f"select {BYTES[engine].format(key)} as hk, {n} as id" for n, key in keys)
    project.model("hub", " union all ".join(rows))
    contract = {"version": 1, "keys": "hk", "missing_values": MISSING}
    project.model(
        "decided", "{{ seamgate.decide(ref('hub')) }}", config=published(contract=contract)
    )
    equation = {"input": "ref('hub')", "keys": "hk", "missing_values": MISSING}
    equation["outputs"] = {"kept": {"relation": "ref('lossy')", "repeats": True}}
    checks = [{"seamgate.reconciliation": {"arguments": equation}}]
    project.model("lossy", ref("hub") + " where id <> 3", config=published(), data_tests=checks)
    seam = {"left": "ref('hub')", "right": "ref('hub')", "right_where": "id < 4", "keys": "hk"}
    checks = [{"seamgate.cardinality": {"arguments": seam | {"relationship": "many_to_one"}}}]
    guarded = published() | {"pre_hook": "{{ seamgate.guard() }}"}
    project.model("guarded", ref("hub"), config=guarded, data_tests=checks)

    project.dbt("build", code=1)
    held = dict.fromkeys(("lossy", "guarded"), "check_failed")
    assert promote(project, code=1) == {"decided": "published", **held}
    assert served(project, "decided", "id, coalesce(seamgate_reason, '')") == [
        (1, "conflicting_values"),
        (3, ""),
        (4, "missing_identifier"),
        (5, "missing_identifier"),
    ]
    shown = {
        row["model"]: [(one["key_1"], one["problem"]) for one in json.loads(row["evidence"])]
        for row in ledger(project, "measurements")
    }
    assert shown == {"lossy": [("fe01", "lost")], "guarded": [("c0ff", "duplicate_right_key")]}


def test_source_count_groups_by_bytes(project, engine):
    def rows(*keys):
        selects = (f"select {BYTES[engine].format(key)} as hk, 1 as row_count" for key in keys)
        return " union all ".join(selects)

    def against(kind, tables, models):
        arguments = {kind: "@sent", "group_by": "hk"}
        return Case("seamgate.source_count", arguments, tables, rows("c0ff"), models=models)

    as_bytes = {"sent": rows("c0ff", "fe01")}
    as_text = {"sent": Table("hk varchar, row_count bigint", [("c0ff", 1), ("fe01", 1)])}
    cases = {
        "table": against("source_table", {}, as_bytes),
        "control": against("control_table", {}, as_bytes),
        "file": against("control_table", as_text, {}),
    }
    found = {n: o.evidence("problem", "group_1") for n, o in run_cases(project, cases).items()}
    assert found == {name: [("not_landed", "fe01")] for name in cases}
