"""Drop the release and quarantine tables that have expired, and keep the ledger compact."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from seamgate.commit.change import append
from seamgate.errors import WarehouseError
from seamgate.ledger.limits import Limits
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import TABLES, ChangeRow, HoldRow, ObjectRow, ReleaseRow
from seamgate.relation import Relation

_WORTH_AGEING = timedelta(minutes=10)
COMPACT_EVERY = 11
"""Changes. A prime, so that no routine of overrides and promotions keeps missing it."""


def expire(
    ledger: Ledger, limits: Limits, change: ChangeRow, holds: Iterable[HoldRow]
) -> list[str]:
    """Runs after the change is whole. What cannot be dropped now is tried again next time."""
    in_use = _behind_views(ledger)
    evidence = {hold.evidence for hold in holds}
    gone, notices = [], []
    expiring = expired(_by_last_use(ledger), limits, change.recorded_at)
    for row in expiring:
        if row.object_name in in_use or row.address in evidence:
            continue
        dropped = replace(
            row, event="dropped", change_id=change.change_id, recorded_at=change.recorded_at
        )
        table = ledger.at(row.object_schema, row.object_name)
        try:
            ledger.engine.atomically(partial(_drop, ledger, table, dropped), [table], timedelta(0))
        except WarehouseError as error:
            notices.append(f"{row.address} has expired, but was not dropped: {error}")
        else:
            gone += [] if ledger.engine.has_transactions else [dropped]
    append(ledger, gone)
    return notices if change.change_id % COMPACT_EVERY else [*notices, *_compact(ledger)]


def _compact(ledger: Ledger) -> list[str]:
    try:
        for name in ("runs", "node_results", *TABLES):
            ledger.engine.compact(ledger.at(ledger.schema, name))
    except WarehouseError as error:
        return [f"The ledger was not compacted, so it may grow slow to read: {error}"]
    return []


def _behind_views(ledger: Ledger) -> set[str]:
    """What is served, and what a model's view of an earlier name reads until it is dropped."""
    last = ledger.latest(ReleaseRow, "view_schema, view_name", "kind <> 'adopt'")
    served = {row.table_name for row in ledger.served().values()}
    earlier = [row for row in last if row.table_name not in served]
    standing = ledger.engine.kinds(map(ledger.view_of, earlier))
    return served | {row.table_name for row in earlier if ledger.view_of(row) in standing}


def _by_last_use(ledger: Ledger) -> list[ObjectRow]:
    """A table that a rollback served again counts as of then: the next rollback may want it."""
    again = {row.table_name: row for row in ledger.select(ReleaseRow, "kind = 'rollback'")}
    rows = [
        replace(row, change_id=used.change_id, recorded_at=used.recorded_at)
        if (used := again.get(row.object_name))
        else row
        for row in ledger.objects()
    ]
    return sorted(rows, key=lambda row: row.change_id)


def _drop(ledger: Ledger, table: Relation, dropped: ObjectRow) -> None:
    ledger.engine.expire(table)
    if ledger.engine.has_transactions:
        append(ledger, [dropped])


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
        kept = [*rows[-limits.keep_releases :], *old[-1:], *ageing]
        found += [row for row in rows if row not in kept]
    for rows in quarantined.values():
        changes = sorted({row.change_id for row in rows})[-limits.keep_quarantines :]
        newest = [row for row in rows if row.kind == "candidate"][-1:]
        found += [row for row in rows if row.change_id not in changes and row not in newest]
    return found
