"""One night of `project`, as each version of dbt recorded it, is read the same."""

from pathlib import Path

import pytest

from seamgate.project.artifacts.manifest import read_manifest
from seamgate.project.artifacts.run_results import read_run_results

VERSIONS = ("1.10.23", "1.11.16", "1.12.0", "2.0.0-alpha.4")
RECORDED = Path(__file__).parent / "recorded"


@pytest.mark.parametrize("version", VERSIONS)
def test_models_and_checks(version):
    manifest, run = read_manifest(RECORDED / version), read_run_results(RECORDED / version)
    assert manifest.invocation_id == run.invocation_id
    assert manifest.has_journal

    def names(keys):
        return sorted(manifest.nodes[key].name for key in keys)

    assert {
        node.name: (node.materialized, names(node.parents), node.policy.schema, result.status)
        for node in manifest.nodes.values()
        if (result := run.results[node.id])
    } == {
        "orders": ("seed", [], None, "success"),
        "customers": ("seed", [], None, "success"),
        "erring": ("table", ["orders"], "shop_published", "error"),
        "events.v2": ("incremental", ["orders"], "shop_published", "success"),
        "mistyped": ("table", ["orders"], "shop_published", "success"),
        "fct": ("table", ["customers", "orders"], "shop_published", "success"),
        "revenue": ("table", ["fct"], "reports", "skipped"),
    }
    assert manifest.nodes["model.shop.fct"].policy.owner == "finance"

    checks = {check.identity: check for check in manifest.checks.values()}
    results = {key: (result.status, result.failures) for key, result in run.results.items()}
    assert {
        identity: (names(check.guards), check.is_required, results.get(check.id))
        for identity, check in checks.items()
    } == {
        "one_customer": (["fct"], True, ("fail", 4)),
        "no_third_order": (["events.v2"], False, ("warn", 1)),
        "unique on events.v2.id": (["events.v2"], True, ("pass", 0)),
        "relationships on mistyped.id": (["mistyped"], True, None),
    }
    assert checks["relationships on mistyped.id"].missing_refs == ("ref('ordres')",)
    assert str(checks["one_customer"].stored_in) == "shop_dbt_test__audit.one_customer"
