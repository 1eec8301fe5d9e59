"""Drop the release and quarantine tables that have expired, and keep the ledger compact."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from seamgate.assess.assessment import Assessment
from seamgate.commit.session import drop_objects
from seamgate.errors import WarehouseError
from seamgate.graph import Node
from seamgate.ledger.erasing import ageing_values, expire_values, replace_errors
from seamgate.ledger.limits import Limits
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ChangeRow, HoldRow, ObjectRow

_WORTH_AGEING = timedelta(minutes=10)
COMPACT_EVERY = 11
"""Changes. A prime, so that no routine of overrides and promotions keeps missing it."""


def expire(
    assessment: Assessment, limits: Limits, change: ChangeRow, holds: Sequence[HoldRow]
) -> list[str]:
    """Runs after the change is whole. What cannot be dropped now is tried again next time."""
    ledger, evidence = assessment.ledger, {hold.evidence for hold in holds}
    ageing = ageing_values(ledger, change.recorded_at, limits.keep_evidence)
    objects, held = ledger.objects(everyones=True), ledger.held()
    expiring = [
        row
        for row in expired(_by_last_use(ledger), limits, change.recorded_at)
        if row.address not in evidence
    ]
    kept = in_use(ledger, assessment.manifest.nodes, expiring)
    going = [row for row in expiring if row.object_name not in kept]
    undropped = drop_objects(ledger, change, going)
    notices = [f"{row.address} has expired, but was not dropped: {why}" for row, why in undropped]
    gone = {row.address for row in going} - {row.address for row, _ in undropped}
    left = [row for row in objects if row.address not in gone]
    try:
        replace_errors(ledger, assessment.withheld)
        expire_values(ledger, ageing, left, holds, held)
    except WarehouseError as error:
        notices.append(f"Evidence has expired, but was not erased from the ledger: {error}")
    return notices if change.change_id % COMPACT_EVERY else [*notices, *_compact(ledger)]


def _compact(ledger: Ledger) -> list[str]:
    try:
        ledger.engine.driver.each(ledger.engine.compact, ledger.own_tables())
    except WarehouseError as error:
        return [f"The ledger was not compacted, so it may grow slow to read: {error}"]
    return []


def in_use(ledger: Ledger, nodes: Mapping[str, Node], expiring: Sequence[ObjectRow]) -> set[str]:
    """The release tables that are served, or that a view still reads: a stable view that is no
    longer published, or the one that format 1 left in a candidate's place."""
    tables = {row.object_name: row for row in expiring if row.kind == "release"}
    if not tables:
        return set()
    published = {key for key, node in nodes.items() if node.is_published}
    served = {row.table_name for key, row in ledger.served().items() if key in published}
    earlier = {
        ledger.view_of(row): row.table_name
        for row in ledger.behind_views()
        if row.table_name in tables
    }
    candidates = {
        name: node.relation
        for name, row in tables.items()
        if row.project is None
        and (node := nodes.get(row.unique_id or ""))
        and node.materialized != "view"
    }
    found = ledger.engine.inspect([*earlier, *candidates.values()])
    return {
        *served,
        *(name for view, name in earlier.items() if view in found),
        *(
            name
            for name, at in candidates.items()
            if at in found
            and ledger.engine.is_view_over(at, found[at], ledger.at(ledger.releases_schema, name))
        ),
    }


def _by_last_use(ledger: Ledger) -> list[ObjectRow]:
    """A table that a rollback served again counts as of then: the next rollback may want it."""
    again = {row.table_name: row for row in ledger.rollbacks()}
    rows = [
        replace(row, change_id=used.change_id, recorded_at=used.recorded_at)
        if (used := again.get(row.object_name))
        else row
        for row in ledger.objects()
    ]
    return sorted(rows, key=lambda row: row.change_id)


def expired(objects: Sequence[ObjectRow], limits: Limits, now: datetime) -> list[ObjectRow]:
    """`objects` come oldest first. An adopted table and what a reset kept never expire."""
    releases: dict[str | None, list[ObjectRow]] = defaultdict(list)
    quarantined: dict[str | None, list[ObjectRow]] = defaultdict(list)
    for row in objects:
        if row.kind == "release" and row.invocation_id is not None:
            releases[row.unique_id].append(row)
        elif row.kind in ("candidate", "evidence"):
            quarantined[row.unique_id].append(row)
    found = []
    for rows in releases.values():
        old = [row for row in rows if now - row.recorded_at > limits.keep_release_older_than]
        # With hourly releases none would ever get to be a day old, so one is left to age.
        ageing = [row for row in rows[len(old) :][:1] if now - row.recorded_at > _WORTH_AGEING]
        # What it left under an earlier name must not crowd out what a rollback needs.
        ranked = sorted(rows, key=lambda row: row.relation in (None, rows[-1].relation))
        kept = [*ranked[-limits.keep_releases :], *old[-1:], *ageing]
        found += [row for row in rows if row not in kept]
    for rows in quarantined.values():
        changes = sorted({row.change_id for row in rows})[-limits.keep_quarantines :]
        newest = [row for row in rows if row.kind == "candidate"][-1:]
        found += [row for row in rows if row.change_id not in changes and row not in newest]
    return found
