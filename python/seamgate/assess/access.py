"""Rows that not every reader may see are copied nowhere: not to quarantine, nor to the ledger."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from seamgate.assess.measuring import Measured, ResultKey
from seamgate.engines.base import Engine
from seamgate.graph import Manifest
from seamgate.relation import Relation


def without_restricted(
    engine: Engine, manifest: Manifest, measured: Mapping[ResultKey, Measured]
) -> dict[ResultKey, Measured]:
    """A check that reads such rows keeps its counts, and loses its evidence."""
    checks = {
        key: manifest.checks[new.row.check_id]
        for key, new in measured.items()
        if new.row.evidence or (new.source and new.row.status != "pass")
    }
    reads = {key: set(_relations(manifest, (*c.guards, *c.reads))) for key, c in checks.items()}
    for key, check in checks.items():
        node = manifest.nodes[check.guards[0]]
        if check.kind.reads_served and node.policy.schema:
            view = Relation(engine.connection.database, node.policy.schema, node.relation.name)
            reads[key].add(view)
    found = engine.screened(engine.inspect(r for relations in reads.values() for r in relations))
    restricted = {relation for relation, standing in found.items() if standing.restriction}
    return {
        key: Measured(replace(new.row, evidence=[]), secret=checks[key].stored_in)
        if restricted.intersection(reads.get(key, ()))
        else new
        for key, new in measured.items()
    }


def _relations(manifest: Manifest, node_ids: Iterable[str]) -> Iterator[Relation]:
    seen, left = set(node_ids), list(node_ids)
    while left:
        node = manifest.nodes[left.pop()]
        if node.materialized == "ephemeral":
            left += set(node.parents) - seen
            seen.update(node.parents)
        else:
            yield node.relation
