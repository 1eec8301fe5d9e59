"""Move, copy and refill PostgreSQL's tables."""

from collections.abc import Iterator
from itertools import count

from seamgate.engines.postgres.catalog import Catalog
from seamgate.relation import Relation


class Tables:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.engine = catalog.engine

    def relocate(self, source: Relation, table: Relation) -> None:
        """Partitions, indexes and sequences go along under new names: dbt uses theirs again.

        Foreign keys are dropped: they would tie a release to tables that dbt goes on changing.
        """
        engine, tree = self.engine, self.catalog.tree(source)
        keys = engine.query(
            "select conrelid::regclass::text, quote_ident(conname) from pg_constraint "
            f"where conrelid in ({tree}) and contype = 'f' and conparentid = 0"
        )
        parts = engine.query(
            f"select indexrelid::regclass::text from pg_index where indrelid in ({tree}) "
            "union all select s.oid::regclass::text from pg_depend as d "
            "join pg_class as s on s.oid = d.objid and d.classid = 'pg_class'::regclass "
            f"where d.refobjid in ({tree}) and s.relkind = 'S'"
        )
        names = {source: table.name} | {
            partition: f"{table.name}_p{number}"
            for number, partition in enumerate(self.catalog.partitions(source), 1)
        }
        engine.execute(
            *(f"alter table {holder} drop constraint {key}" for holder, key in keys.rows),
            *(
                f"alter table {part} rename to {engine.dialect.quote(f'{table.name}_{number}')}"
                for number, (part,) in enumerate(parts.rows, 1)
            ),
            *(
                f"alter table {engine.dialect.name(old)} rename to {engine.dialect.quote(new)}; "
                f"alter table {engine.dialect.name(old._replace(name=new))} "
                f"set schema {engine.dialect.quote(table.schema)}"
                for old, new in names.items()
            ),
        )

    def copy(self, source: Relation, table: Relation) -> None:
        """Without defaults and foreign keys, which would tie the copy to what dbt may drop."""
        engine, oid = self.engine, self.catalog.oid(source)
        old, new = engine.dialect.name(source), engine.dialect.name(table)
        key, comment = engine.query(
            f"select pg_get_partkeydef({oid}), obj_description({oid}, 'pg_class')"
        ).rows[0]
        kept = "including indexes including comments including storage"
        names = (engine.dialect.name(table._replace(name=f"{table.name}_p{n}")) for n in count(1))
        engine.execute(
            f"create table {new} (like {old} {kept}){_partitioned(key)}",
            *(self._partitions(oid, new, names) if key else ()),
            f"comment on table {new} is {engine.dialect.literal(comment)}",
            f"insert into {new} select * from {old}",
            f"analyze {new}",
        )

    def _partitions(self, oid: str, parent: str, names: Iterator[str]) -> Iterator[str]:
        for child, bound, key in self.engine.query(
            "select c.oid, pg_get_expr(c.relpartbound, c.oid), pg_get_partkeydef(c.oid) "
            f"from pg_inherits join pg_class as c on c.oid = inhrelid where inhparent = {oid}"
        ).rows:
            name = next(names)
            yield f"create table {name} partition of {parent} {bound}{_partitioned(key)}"
            if key:
                yield from self._partitions(str(child), name, names)

    def refill(self, candidate: Relation, table: Relation) -> None:
        """In place, so that the candidate keeps its indexes, its grants and the views over it."""
        engine, name = self.engine, self.engine.dialect.name(candidate)
        has, wanted = self.catalog.columns(candidate), self.catalog.columns(table)
        generated = engine.query(
            "select attname from pg_attribute "
            f"where attrelid = {self.catalog.oid(candidate)} and attgenerated <> ''"
        )
        columns = ", ".join(
            engine.dialect.quote(c.name) for c in wanted if (c.name,) not in generated.rows
        )
        changes = [
            *(
                f"drop column {engine.dialect.quote(c.name)}"
                for c in has
                if c.name not in dict(wanted)
            ),
            *(
                f"alter column {engine.dialect.quote(c.name)} type {c.type} using null"
                if c.name in dict(has)
                else f"add column {engine.dialect.quote(c.name)} {c.type}"
                for c in wanted
                if c not in has
            ),
        ]
        engine.execute(
            f"truncate {name}",
            *(f"alter table {name} {change}" for change in changes),
            f"insert into {name} ({columns}) overriding system value "
            f"select {columns} from {engine.dialect.name(table)}",
        )


def _partitioned(key: str | None) -> str:
    return f" partition by {key}" if key else ""
