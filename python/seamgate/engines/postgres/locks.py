"""Take PostgreSQL's locks without ever making a reader fail.

A reader that waits for us looks for a deadlock once, after `deadlock_timeout`, and is cancelled if
we are waiting for it just then. So a transaction takes all its exclusive locks first, within half
of that time, or lets go of them all and tries again.
"""

import random
import time
from collections.abc import Callable, Sequence
from datetime import timedelta

from seamgate.engines.postgres.catalog import Catalog
from seamgate.engines.postgres.driver import Blocked
from seamgate.relation import Relation

_FIRST_WAIT_MS = 40


class Locks:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.engine = catalog.engine

    def atomically(
        self, work: Callable[[], None], altered: Sequence[Relation], patience: timedelta
    ) -> None:
        deadline = time.monotonic() + patience.total_seconds()
        longest = self.engine.scalar(
            "select setting::int / 2 from pg_settings where name = 'deadlock_timeout'"
        )
        wait = min(_FIRST_WAIT_MS, longest)
        while True:
            try:
                with self.engine.transaction():
                    self._take(altered, wait, deadline)
                    work()
                return
            except Blocked as error:
                if time.monotonic() >= deadline:
                    raise Blocked(
                        f"{self._in_the_way(altered) or error}. seamgate gave way, and changed "
                        "nothing. Try again when that has ended; the var seamgate_lock_timeout "
                        "sets how long a promotion keeps trying."
                    ) from error
            time.sleep(wait / 1000 * random.uniform(0.5, 1.5))
            wait = min(wait * 2, longest)

    def _take(self, altered: Sequence[Relation], wait: int, deadline: float) -> None:
        found = self.engine.query(
            "select oid::regclass::text, relowner::regrole::text, relkind from pg_class "
            f"where oid in ({self._affected(altered)}) and pg_has_role(relowner, 'usage') "
            "order by relkind desc, oid"  # Views before tables, as a reader takes them.
        ).rows
        left = max(wait, int((deadline - time.monotonic()) * 1000))
        self.engine.execute(
            # If this process stalls, the server must let the readers in again.
            "set local idle_in_transaction_session_timeout = '30s'",
            # This lock stops no reader, and autovacuum only yields to a long wait.
            f"set local lock_timeout = {min(left, 2**31 - 1)}",
            *(
                f"lock table {name} in share update exclusive mode"
                for name, _, kind in found
                if kind == "r" and left > wait
            ),
        )
        spent = "extract(epoch from clock_timestamp() - statement_timestamp()) * 1000"
        rest = f"select set_config('lock_timeout', greatest(1, {wait} - {spent})::int::text, true)"
        # `lock table` on a view would lock all that it reads. This changes nothing, and does not.
        takes = (f"{rest}; alter table {name} owner to {owner}" for name, owner, _ in found)
        self.engine.execute(*takes, "set local lock_timeout = 1")

    def _affected(self, altered: Sequence[Relation]) -> str:
        """SQL for their ids, with those of the tables' views and of their foreign keys' targets."""
        ids = f"array[{', '.join(map(self.catalog.oid, altered))}]::oid[]"
        return (
            f"select other from pg_class as c, lateral (select c.oid union all "
            "select r.ev_class from pg_depend as d join pg_rewrite as r on r.oid = d.objid "
            "where d.classid = 'pg_rewrite'::regclass and d.refobjid = c.oid and c.relkind <> 'v' "
            "union all select confrelid from pg_constraint where conrelid = c.oid"
            f") as others (other) where c.oid = any({ids})"
        )

    def _in_the_way(self, altered: Sequence[Relation]) -> str:
        found = self.engine.query(
            "select distinct l.relation::regclass::text, l.pid, a.usename "
            "from pg_locks as l join pg_stat_activity as a using (pid) "
            "where l.granted and l.pid <> pg_backend_pid() and a.datname = current_database() "
            f"and l.relation in ({self._affected(altered)}) order by 1, 2 limit 5"
        )
        return "; ".join(
            f"{name} is in use by process {pid} of {role or 'the server'}"
            for name, pid, role in found.rows
        )
