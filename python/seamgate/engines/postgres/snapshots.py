"""Which transactions wrote a PostgreSQL table."""

from datetime import datetime

from seamgate.engines.driver import Driver
from seamgate.engines.postgres.dialect import DIALECT
from seamgate.relation import Relation


def is_rewritten(driver: Driver, candidate: Relation, since: datetime, runs: Relation) -> bool:
    """Whether it, or a row of it, was not yet there for the first journal row after `since`."""
    oid = DIALECT.oid(candidate)
    journaled = driver.query(
        f"select pg_snapshot::text from {DIALECT.name(runs)} "
        f"where recorded_at >= {DIALECT.literal(since)} order by recorded_at limit 1"
    )
    found = driver.query(f"select relkind from pg_class where oid = {oid}")
    if not journaled.rows or not found.rows:
        return False
    _, *ids = journaled.rows[0][0].replace(",", ":").strip(":").split(":")
    first_unseen, *running = (f"'{int(full) % 2**32}'::xid" for full in ids)
    # Bounded on both sides, as a frozen row keeps an id that may since have wrapped around.
    newest = "(select pg_snapshot_xmax(pg_current_snapshot())::xid)"
    is_later = f"age(xmin) between age({newest}) and age({first_unseen})"
    is_unseen = " or ".join([is_later, *(f"xmin = {xid}" for xid in running)])
    created = f"select xmin from pg_attribute where attrelid = {oid} order by age(xmin) desc"
    sources = [f"({created} limit 1) as created"]
    sources += [DIALECT.name(candidate)] if found.rows[0][0] in ("r", "p") else []
    return any(
        driver.query(f"select 1 from {source} where {is_unseen} limit 1").rows for source in sources
    )
