"""Which transactions wrote a PostgreSQL table, and who can see them."""

import time
from collections.abc import Sequence
from datetime import datetime

from seamgate.engines.postgres.catalog import STAND_IN, Catalog
from seamgate.relation import Relation

_LONGEST_WAIT_SECONDS = 3


class Snapshots:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.engine = catalog.engine

    def is_rewritten(self, candidate: Relation, since: datetime, runs: Relation) -> bool:
        """Whether it, or a row of it, was not yet there for the first journal row after `since`."""
        engine, oid = self.engine, self.catalog.oid(candidate)
        journaled = engine.query(
            f"select pg_snapshot::text from {engine.dialect.name(runs)} "
            f"where recorded_at >= {engine.dialect.literal(since)} order by recorded_at limit 1"
        )
        found = engine.query(
            f"select relkind, obj_description(oid, 'pg_class') from pg_class where oid = {oid}"
        )
        if not journaled.rows or not found.rows:
            return False
        kind, comment = found.rows[0]
        if comment == STAND_IN:
            oid = (
                "(select max(d.refobjid) from pg_rewrite as r join pg_depend as d "
                "on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid "
                f"where r.ev_class = {oid} and d.refobjid <> r.ev_class)"
            )
        _, *ids = journaled.rows[0][0].replace(",", ":").strip(":").split(":")
        first_unseen, *running = (f"'{int(full) % 2**32}'::xid" for full in ids)
        # Bounded on both sides, as a frozen row keeps an id that may since have wrapped around.
        newest = "(select pg_snapshot_xmax(pg_current_snapshot())::xid)"
        is_later = f"age(xmin) between age({newest}) and age({first_unseen})"
        is_unseen = " or ".join([is_later, *(f"xmin = {xid}" for xid in running)])
        sources = [f"({_creation(oid)}) as created"]
        sources += [engine.dialect.name(candidate)] if kind in ("r", "p") else []
        return any(
            engine.query(f"select 1 from {source} where {is_unseen} limit 1").rows
            for source in sources
        )

    def outwait(self, tables: Sequence[Relation]) -> None:
        """Give snapshots that are older than these tables a moment to end.

        A REPEATABLE READ transaction would find such a table empty. Nothing tells it from any other
        long query, so the wait is short, and ends without complaint.
        """
        ids = f"array[{', '.join(map(self.catalog.oid, tables))}]::oid[]"
        older = (
            "select l.virtualxid from pg_stat_activity as a join pg_locks as l using (pid) "
            "where l.virtualxid = l.virtualtransaction and a.pid <> pg_backend_pid() "
            "and a.datname = current_database() and a.usesysid is not null "
            f"and age(a.backend_xmin) >= (select min(age(created.xmin)) from unnest({ids}) "
            f"as t (id), lateral ({_creation('t.id')}) as created)"
        )
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        waiting = set(self.engine.query(older).rows)
        while waiting and time.monotonic() < deadline:
            time.sleep(0.05)
            waiting &= set(self.engine.query(older).rows)


def _creation(oid: str) -> str:
    """SQL for the `xmin` of the transaction that made a relation. A rename leaves it as it is."""
    return f"select xmin from pg_attribute where attrelid = {oid} order by age(xmin) desc limit 1"
