"""Read the results of `dbt source freshness` that the hook journaled."""

from datetime import datetime, timedelta

from seamgate.graph import Manifest
from seamgate.ledger.reader import Ledger
from seamgate.ledger.sql import Read, Values
from seamgate.verdict.facts import Freshness


def freshness_reads(ledger: Ledger, manifest: Manifest) -> list[Read[Values]]:
    """One, if any source declares it. A pass after a pass says nothing new."""
    sql, sources = ledger.sql, _sources(manifest)
    earlier = "lag(status) over (partition by unique_id, relation order by recorded_at)"
    results = (
        f"(select *, {earlier} as earlier from {sql.table('freshness')} "
        f"where {sql.matching(unique_id=sources)}) as results"
    )
    columns = "recorded_at unique_id relation status loaded_at age_seconds limit_seconds"
    is_news = "status <> 'pass' or earlier <> 'pass'"
    return [sql.columns("freshness", columns, is_news, source=results)] if sources else []


def read_freshness(ledger: Ledger, manifest: Manifest) -> dict[str, list[Freshness]]:
    """For each source that declares it, oldest first."""
    sources = _sources(manifest)
    found: dict[str, list[Freshness]] = {key: [] for key in sources}
    rows = (row for read in freshness_reads(ledger, manifest) for row in ledger.sql.get(read))
    for at, key, relation, status, loaded_at, *lengths in sorted(rows, key=lambda row: row[0]):
        if relation == sources[key]:
            age, limit = (None if s is None else timedelta(seconds=int(s)) for s in lengths)
            found[key].append(Freshness(at, status, loaded_at, age, limit))
    return found


def has_freshness(ledger: Ledger, since: datetime) -> bool:
    is_new = f"recorded_at >= {ledger.engine.dialect.literal(since)}"
    return bool(ledger.sql.get(ledger.sql.columns("freshness", "status", is_new)))


def _sources(manifest: Manifest) -> dict[str, str]:
    nodes = (manifest.nodes[key] for key in manifest.gated)
    return {n.id: n.relation.key for n in nodes if n.is_source and n.policy.max_age is not None}
