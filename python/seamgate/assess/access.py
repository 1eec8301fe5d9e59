"""Rows that not every reader may see are copied nowhere: not as evidence, nor inside an error."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from seamgate.assess.measuring import Measured, ResultKey
from seamgate.checks.guard import guard_stop
from seamgate.engines.base import Engine
from seamgate.graph import INLINE, Manifest
from seamgate.ledger.erasing import ERASED
from seamgate.relation import Relation
from seamgate.verdict.facts import Run

_WITHHELD = "its error could quote restricted rows, so only dbt's log has it"


def without_restricted(
    engine: Engine, manifest: Manifest, measured: Mapping[ResultKey, Measured]
) -> dict[ResultKey, Measured]:
    """A check that reads such rows keeps its counts, and loses its evidence."""
    with_rows = (
        key
        for key, new in measured.items()
        if new.row.evidence or (new.source and new.row.status != "pass")
    )
    restricted = _reading_restricted(engine, manifest, (check_id for check_id, _ in with_rows))
    return {
        key: Measured(replace(new.row, evidence=[])) if key[0] in restricted else new
        for key, new in measured.items()
    }


def withheld_errors(
    engine: Engine, manifest: Manifest, runs: Iterable[Run]
) -> dict[ResultKey, str]:
    """What to say in place of the error of each model or test that read such rows."""
    errors = {
        (result.node_id, run.id): result.message
        for run in runs
        for result in run.results.values()
        if result.status in ("error", "partial success")
        and result.message not in (None, ERASED, _in_place_of(result.message))
    }
    restricted = _reading_restricted(engine, manifest, (node_id for node_id, _ in errors))
    return {key: _in_place_of(error) for key, error in errors.items() if key[0] in restricted}


def reworded(run: Run, errors: Mapping[ResultKey, str]) -> Run:
    new = {
        key: replace(run.results[key], message=text)
        for (key, run_id), text in errors.items()
        if run_id == run.id
    }
    return replace(run, results={**run.results, **new}) if new else run


def _in_place_of(error: str | None) -> str:
    if (stop := guard_stop(error)) is None:
        return _WITHHELD
    counts = json.dumps({"check": stop.check_id, "totals": stop.totals, "evidence": []})
    return f"{_WITHHELD}\nseamgate_guard: {counts}"


def _reading_restricted(engine: Engine, manifest: Manifest, ids: Iterable[str]) -> set[str]:
    """Of these models and tests."""
    reads: dict[str, set[Relation]] = {}
    for key in ids:
        if check := manifest.checks.get(key):
            reads[key] = set(_relations(manifest, (*check.guards, *check.reads)))
            node = manifest.nodes[check.guards[0]]
            if check.kind.reads_served and node.policy.schema:
                view = Relation(engine.connection.database, node.policy.schema, node.relation.name)
                reads[key].add(view)
        elif key in manifest.nodes:
            reads[key] = set(_relations(manifest, (key, *manifest.nodes[key].parents)))
    found = engine.screened(engine.inspect(r for relations in reads.values() for r in relations))
    restricted = {relation for relation, standing in found.items() if standing.restriction}
    return {key for key, relations in reads.items() if relations & restricted}


def _relations(manifest: Manifest, node_ids: Iterable[str]) -> Iterator[Relation]:
    nodes = (manifest.nodes[key] for key in manifest.ancestors(*node_ids, through=INLINE))
    return (node.relation for node in nodes if node.materialized not in INLINE)
