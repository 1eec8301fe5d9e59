"""Read the results of `dbt source freshness` that the hook journaled."""

from datetime import timedelta

from seamgate.graph import Manifest
from seamgate.ledger.reader import Ledger
from seamgate.verdict.facts import Freshness


def read_freshness(ledger: Ledger, manifest: Manifest) -> dict[str, list[Freshness]]:
    """For each source that declares it, oldest first. A pass after a pass says nothing new."""
    nodes = (manifest.nodes[key] for key in manifest.gated)
    sources = {n.id: n.relation.key for n in nodes if n.is_source and n.policy.max_age is not None}
    found: dict[str, list[Freshness]] = {key: [] for key in sources}
    if not sources:
        return found
    columns = "unique_id, relation, recorded_at, status, loaded_at, age_seconds, limit_seconds"
    earlier = "lag(status) over (partition by unique_id, relation order by recorded_at)"
    for key, relation, at, status, loaded_at, *lengths in ledger.sql.query(
        f"select {columns} from (select {columns}, {earlier} as earlier "
        f"from {ledger.sql.table('freshness')} where {ledger.sql.matching(unique_id=sources)}) "
        "as results where status <> 'pass' or earlier <> 'pass' order by recorded_at"
    ):
        if relation == sources[key]:
            age, limit = (None if s is None else timedelta(seconds=int(s)) for s in lengths)
            found[key].append(Freshness(at, status, loaded_at, age, limit))
    return found
