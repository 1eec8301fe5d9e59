"""Stable views on PostgreSQL, where a view is bound to a table and its columns, not to a name."""

from collections.abc import Iterable, Iterator

from seamgate.engines.driver import Driver
from seamgate.engines.postgres import grants
from seamgate.engines.postgres.catalog import DEPENDENTS
from seamgate.engines.postgres.dialect import DIALECT
from seamgate.engines.standing import Column, Standing
from seamgate.errors import ConfigError
from seamgate.relation import Relation

_TOO_OLD = "seamgate: this release is newer than your transaction. Begin a new one."


def serving(
    view: Relation, was: Standing | None, table: Relation, found: Standing
) -> Iterator[str]:
    has, wanted = was.columns if was else (), found.columns
    if not was or has == wanted[: len(has)]:
        yield _reading(view, table, wanted)
    elif was.dependents and set(has) <= set(wanted):  # A view in use can only grow at its end.
        yield _reading(view, table, dict.fromkeys([*has, *wanted]))
    else:
        yield f"drop view {DIALECT.name(view)}"
        yield _reading(view, table, wanted)
        yield from grants.handing_over(view, was.privileges, dict(wanted))
    yield from DIALECT.commenting("view", view, found.comments)


def _reading(view: Relation, table: Relation, columns: Iterable[Column]) -> str:
    """A snapshot that is older than the table would find it empty, so it gets an error instead.

    The join costs nothing, and keeps anyone from writing to a release through the view.
    """
    name = DIALECT.name(table)
    is_seen = f"select 'true'::text from pg_class where oid = {DIALECT.literal(name)}::regclass"
    return (
        f"create or replace view {DIALECT.name(view)} as "
        f"select {', '.join(DIALECT.quote(column.name) for column in columns)} "
        f"from {name} cross join (select) as read_only "
        f"where coalesce(({is_seen}), {DIALECT.literal(_TOO_OLD)})::boolean"
    )


def adopting(driver: Driver, existing: Relation, found: Standing, table: Relation) -> Iterator[str]:
    """Rename someone's table to `table`. A view takes its name, its grants and its readers."""
    oid, quote = DIALECT.oid(existing), DIALECT.quote
    dependents = driver.query(f"{DEPENDENTS.format(oid=oid)} order by 1").dicts()
    if tied := [row["name"] for row in dependents if not row["can_follow"]]:
        raise ConfigError(
            f"{existing} cannot be adopted, because {', '.join(tied)} would go on reading the "
            "old table. Only a plain view that this role owns, or whose owner it is a member "
            "of, can be taken along. Drop the others, adopt, and create them again."
        )
    tree = f"select {oid} union select relid from pg_partition_tree({oid})"
    # Foreign keys would tie it to others' tables. Its parts' names may be taken where it goes.
    keys = driver.query(
        "select conrelid::regclass::text, quote_ident(conname) from pg_constraint "
        f"where conrelid in ({tree}) and contype = 'f' and conparentid = 0"
    )
    parts = driver.query(
        f"select indexrelid::regclass::text from pg_index where indrelid = {oid} "
        "union all select s.oid::regclass::text from pg_depend as d "
        "join pg_class as s on s.oid = d.objid and d.classid = 'pg_class'::regclass "
        f"where d.refobjid = {oid} and s.relkind = 'S'"
    )
    for holder, key in keys.rows:
        yield f"alter table {holder} drop constraint {key}"
    for number, (part,) in enumerate(parts.rows, 1):
        yield f"alter table {part} rename to {quote(f'{table.name}_{number}')}"
    renamed = existing._replace(name=table.name)
    yield f"alter table {DIALECT.name(existing)} rename to {quote(table.name)}"
    yield f"alter table {DIALECT.name(renamed)} set schema {quote(table.schema)}"
    for grantee in sorted({privilege.grantee for privilege in found.privileges}):
        yield f"revoke all on {DIALECT.name(table)} from {quote(grantee)} cascade"
    yield _reading(existing, table, found.columns)
    yield from grants.handing_over(existing, found.privileges, dict(found.columns))
    for row in dependents:
        options = f"with ({row['options']}) " if row["options"] else ""
        yield f"create or replace view {row['view']} {options}as {row['query']}"
