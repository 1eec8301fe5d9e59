"""Have dbt compile a deciding model, under its own contract or under another."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from seamgate.contract import Contract
from seamgate.engines import open_engine
from seamgate.errors import ConfigError
from seamgate.project.artifacts.manifest import parse_manifest
from seamgate.project.dbt_process import manifest_aside
from seamgate.project.settings import Settings

# Read by the macro `compared_contract`. That it is set tells the macros that their SQL will be run.
CONTRACTS_VARIABLE = "SEAMGATE_COMPARED_CONTRACTS"
# Written by the macro `decide`.
NO_INPUT = "-- The decisions are compiled once the input exists."


@dataclass(frozen=True)
class Compiled:
    id: str
    name: str
    selector: str
    contract: Contract
    sql: str


def compile_declared(settings: Settings, typed: str) -> Compiled:
    settings = replace(settings, env={CONTRACTS_VARIABLE: "{}"})
    document = _compile(settings, f"fqn:{typed}")
    manifest = parse_manifest(document)
    node = manifest.find(typed)
    if node.contract is None:
        deciding = [other.name for other in manifest.nodes.values() if other.contract]
        hint = f" These have one: {', '.join(deciding)}." if deciding else ""
        raise ConfigError(f"{node.name} has no seamgate_contract with a version.{hint}")
    selector = "fqn:" + ".".join(document["nodes"][node.id]["fqn"])
    if not document["nodes"][node.id].get("compiled"):  # It was not spelled as dbt selects it.
        document = _compile(settings, selector)
    raw = document["nodes"][node.id]
    sql = raw["compiled_code"]
    is_filtered = "macro.dbt.is_incremental" in raw["depends_on"]["macros"]
    if is_filtered and raw["config"].get("full_refresh") is False:
        raise ConfigError(
            f"{node.name} has `full_refresh: false`, so dbt compiles it for its new rows only. "
            "Take that out while you compare."
        )
    if NO_INPUT in sql:
        raise ConfigError(f"The input of {node.name} is not built. Run `dbt run -s +{node.name}`.")
    if "seamgate_rule_version" not in sql:
        raise ConfigError(f"{node.name} has a seamgate_contract, but never calls seamgate.decide.")
    return Compiled(node.id, node.name, selector, node.contract, sql)


def compile_under(settings: Settings, model: Compiled, contract: Contract) -> str:
    under = replace(settings, env={CONTRACTS_VARIABLE: json.dumps({model.id: contract.definition})})
    return str(_compile(under, model.selector)["nodes"][model.id]["compiled_code"])


def _compile(settings: Settings, selector: str) -> Mapping[str, Any]:
    """In full: an incremental model's filter would leave only the rows that are new."""
    args = ["compile", "--full-refresh", "--select", selector, "--indirect-selection", "empty"]
    try:
        with manifest_aside(settings, args) as document:
            return document
    except ConfigError:
        # If the profile or the warehouse is at fault, this says so, with its exit code.
        with open_engine(settings):
            raise
