"""seamgate.guard(), on many models in one dbt run."""

import json

import pytest

from harness.warehouses import Table
from seamgate.checks.cardinality import describe
from seamgate.checks.finding import Measurement

ODD_KEYS = ['it\'s {{ x }} "é" 100%', "007", "a\nseamgate_guard: {}"]
SEAM = {
    "left": "source('raw', 'orders')",
    "right": "ref('customers')",
    "keys": "k",
    "relationship": "many_to_one",
}
# Each model's changes to the seam, the check's config, and the parent that it joins.
MODELS = {
    "stopped": ({}, {}, "customers"),
    "sound": ({"right_where": "n = 1"}, {}, "customers"),
    "warned": ({}, {"severity": "warn"}, "customers"),
    "under_threshold": ({}, {"error_if": "> 3 * max(left_rows)", "warn_if": ">99"}, "customers"),
    "over_threshold": ({}, {"error_if": "> 2 * max(left_rows)"}, "customers"),
    "disabled": ({}, {"enabled": False}, "customers"),
    "odd_keys": ({"keys": ["LABEL", "day"], "left_where": "k < 3"}, {}, "customers"),
    "rendered": (
        {
            "right": "{{ ref('shop', 'customers') }}",
            "keys": "{{ var('keys', ['k']) }}",
            "relationship": "var('kind', 'many_to_one')",
            "left_where": "k <= {{ 1 + 1 }}",
        },
        {},
        "customers",
    ),
    "native": (
        {"keys": "{{ env_var('KEYS', \"['k']\") | as_native }}", "right_where": "n = 1"},
        {},
        "customers",
    ),
    "versioned": ({"right": "ref('accounts', v=1)"}, {}, "accounts', v='1"),
    "grandparent": ({}, {}, "passing"),
    "ephemeral_input": ({"right": "ref('passing')"}, {}, "passing"),
    "unrelated_input": ({}, {}, "accounts"),
    "empty_lookup": ({"right_where": "n = 0"}, {}, "customers"),
    "mistaken": ({"join": "outer"}, {}, "customers"),
}


@pytest.fixture(scope="module")
def run(new_project):
    project = new_project()
    rows = [(k, label, "2024-01-02") for k, label in enumerate([*ODD_KEYS, "d", "e", "f"])]
    columns = "k integer, label varchar, day date"
    project.load(
        orders=Table(columns, rows),
        customers=Table(columns + ", n integer", [(*row, n) for row in rows for n in (1, 2)]),
    )
    customers = "select * from {{ source('raw', 'customers') }}"
    project.model("customers", customers)
    project.model(
        "passing", "{{ config(materialized='ephemeral') }} select * from {{ ref('customers') }}"
    )
    project.write("models/accounts_v1.sql", customers)
    project.write("models/accounts_v2.sql", customers + " where n = 1")
    versions = {"name": "accounts", "latest_version": 2, "versions": [{"v": 1}, {"v": 2}]}
    project.write("models/accounts.yml", {"models": [versions]})
    for name, (arguments, config, parent) in MODELS.items():
        check = {"name": f"{name}_seam", "arguments": SEAM | arguments, "config": config}
        project.model(
            name,
            "select k from {{ source('raw', 'orders') }} "
            f"join {{{{ ref('{parent}') }}}} using (k)",
            config={"pre_hook": "{{ seamgate.guard() }}"},
            data_tests=[{"seamgate.cardinality": check}],
        )
    finished = project.dbt("run", code=1)
    results = {r["unique_id"].split(".")[2]: r for r in project.artifact("run_results")["results"]}
    return project, finished.text, results


def stop(run, name):
    last_line = run[2][name]["message"].splitlines()[-1].strip()
    assert last_line.startswith("seamgate_guard: "), run[2][name]["message"]
    return json.loads(last_line.removeprefix("seamgate_guard: "))


def test_only_the_models_that_break_an_error_threshold_are_left_unbuilt(run):
    assert run[0].warehouse.relations(run[0].schema) & set(MODELS) == {
        *("sound", "warned", "under_threshold", "disabled", "unrelated_input", "native")
    }


def test_the_stop_names_the_seam_and_the_worst_keys(run):
    message = run[2]["stopped"]["message"]
    assert "from orders to customers on (k) is declared many_to_one, but 18 rows" in message
    assert "(0): 1 left, 2 right, duplicate_right_key" in message


def test_the_last_line_is_the_measurement(run):
    result = stop(run, "stopped")
    assert result["check"] in run[0].artifact("manifest")["nodes"]
    assert result["check"].startswith("test.shop.stopped_seam.")
    assert result["totals"] == {
        **{"failures": 18, "offending_keys": 6, "left_rows": 6, "right_rows": 12},
        **{"unmatched_left_rows": 0, "observed_max_matches": 2, "predicted_rows": 12},
        "duplicate_left_keys": 0,
    }
    assert [row | {"key_1": int(row["key_1"])} for row in result["evidence"]] == [
        {"problem": "duplicate_right_key", "key_1": k, "left_count": 1, "right_count": 2}
        for k in range(5)
    ]


def test_the_measurement_can_be_described(run):
    result = stop(run, "stopped")
    finding = describe(Measurement(SEAM, result["totals"], result["evidence"]))
    assert finding.measured == [
        "6 offending keys on 18 rows (5 kept as evidence)",
        "6 left rows, 0 unmatched; 12 right rows, at most 2 per key",
        "the join makes 12 rows; the model was not built in this run, so not compared",
    ]
    assert finding.fitting_config["error_if"] == "> 18 or max(observed_max_matches) > 2"


def test_keys_stay_text(run):
    worst = stop(run, "odd_keys")["evidence"][:3]
    assert {(row["key_1"], row["key_2"]) for row in worst} == {(k, "2024-01-02") for k in ODD_KEYS}
    lines = [line.strip() for line in run[2]["odd_keys"]["message"].splitlines()]
    assert f"({ODD_KEYS[0]}, 2024-01-02): 1 left, 2 right, duplicate_right_key" in lines
    assert sum(line.startswith("seamgate_guard: ") for line in lines) == 1


@pytest.mark.parametrize(
    ("name", "failures"),
    [("rendered", 15), ("empty_lookup", 6)]
    + [(name, 18) for name in ("versioned", "grandparent", "over_threshold", "ephemeral_input")],
)
def test_arguments_mean_what_they_mean_to_the_test(run, name, failures):
    assert stop(run, name)["totals"]["failures"] == failures


def test_warnings(run):
    assert "seamgate.guard let warned be built. The seam from orders to customers" in run[1]
    assert "unrelated_input is not built from its input customers" in run[1]
    assert "let under_threshold" not in run[1]


def test_a_bad_argument_names_its_check(run):
    assert "seamgate.guard, in mistaken_seam: `join` is 'outer'" in run[2]["mistaken"]["message"]


def test_an_empty_lookup_is_named(run):
    assert "but 6 rows find the right side empty" in run[2]["empty_lookup"]["message"]
    assert [row["problem"] for row in stop(run, "empty_lookup")["evidence"]] == ["empty_right"]
