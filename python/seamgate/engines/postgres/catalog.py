"""What PostgreSQL's catalog says about one relation."""

from typing import NamedTuple

from seamgate.engines.base import Engine
from seamgate.engines.standing import Column
from seamgate.relation import Relation

STAND_IN = "seamgate moved this table into a release. The next dbt build replaces this view."

# All that refers to the relation c, to its row type or to one of its constraints.
_DEPENDENTS = """
select distinct
    coalesce(n.nspname || '.' || v.relname, pg_describe_object(d.classid, d.objid, 0)),
    coalesce(
        v.relkind = 'v' and pg_has_role(v.relowner, 'usage') and d.refobjid = c.oid
        and d.refobjsubid >= 0 and r.ev_action::text not like '%TABLESAMPLECLAUSE%',
        false
    )
from pg_class as c
join lateral (
    select 'pg_class'::regclass, c.oid
    union all select 'pg_type'::regclass, c.reltype
    union all select 'pg_constraint'::regclass, oid from pg_constraint where conrelid = c.oid
) as part (class, id) on true
join pg_depend as d on d.refclassid = part.class and d.refobjid = part.id
left join pg_rewrite as r on d.classid = 'pg_rewrite'::regclass and r.oid = d.objid
left join pg_class as v on v.oid = r.ev_class
left join pg_namespace as n on n.oid = v.relnamespace
left join pg_constraint as k on d.classid = 'pg_constraint'::regclass and k.oid = d.objid
left join pg_attrdef as a on d.classid = 'pg_attrdef'::regclass and a.oid = d.objid
where c.oid = {oid} and (d.deptype = 'n' or d.deptype = 'a' and c.relkind = 'v')
    and c.oid is distinct from coalesce(v.oid, k.conrelid, a.adrelid)
order by 1"""


class View(NamedTuple):
    relation: Relation
    options: str
    query: str
    is_stand_in: bool


class Catalog:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def oid(self, relation: Relation) -> str:
        """SQL for the relation's id: NULL if it is not there."""
        return f"to_regclass({self.engine.dialect.literal(self.engine.dialect.name(relation))})"

    def columns(self, relation: Relation) -> list[Column]:
        found = self.engine.query(
            "select attname, format_type(atttypid, atttypmod) "
            "|| coalesce(' collate ' || nullif(attcollation, 0)::regcollation, '') "
            f"from pg_attribute where attrelid = {self.oid(relation)} "
            "and attnum > 0 and not attisdropped order by attnum"
        )
        return [Column(*row) for row in found.rows]

    def dependents(self, relation: Relation) -> tuple[str, ...]:
        """What a `drop ... cascade` would take with it."""
        found = self.engine.query(_DEPENDENTS.format(oid=self.oid(relation)))
        return tuple(dict.fromkeys(name for name, _ in found.rows))

    def tied_to(self, table: Relation) -> list[str]:
        """The dependents that this role cannot point at a view in the table's place."""
        found = self.engine.query(_DEPENDENTS.format(oid=self.oid(table)))
        return [name for name, can_rebind in found.rows if not can_rebind]

    def tree(self, table: Relation) -> str:
        """SQL for the ids of a table and of all its partitions."""
        oid = self.oid(table)
        return f"select {oid} union select relid from pg_partition_tree({oid})"

    def partitions(self, table: Relation) -> list[Relation]:
        found = self.engine.query(
            "select n.nspname, c.relname from pg_class as c "
            "join pg_namespace as n on n.oid = c.relnamespace "
            f"where c.oid in ({self.tree(table)}) and c.oid <> {self.oid(table)} order by c.oid"
        )
        return [Relation(table.database, *row) for row in found.rows]

    def is_movable(self, table: Relation) -> bool:
        """Whether it is all this role's own, survives a crash, and is no part of another table."""
        tree = self.tree(table)
        is_whole = self.engine.scalar(
            "select bool_and(relkind in ('r', 'p') and relpersistence = 'p' "
            "and pg_has_role(relowner, 'usage') and not exists (select from pg_inherits "
            f"where c.oid in (inhrelid, inhparent) and not (inhrelid in ({tree}) "
            f"and inhparent in ({tree})))) from pg_class as c where oid in ({tree})"
        )
        return bool(is_whole) and not any(map(self.dependents, self.partitions(table)))

    def views_over(self, table: Relation) -> list[View]:
        found = self.engine.query(
            "select n.nspname, v.relname, coalesce(array_to_string(v.reloptions, ', '), ''), "
            "pg_get_viewdef(v.oid), obj_description(v.oid, 'pg_class') "
            "from pg_class as v join pg_namespace as n on n.oid = v.relnamespace "
            "where v.relkind = 'v' and v.oid in (select r.ev_class from pg_rewrite as r "
            "join pg_depend as d on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid "
            f"where d.refobjid = {self.oid(table)} and r.ev_class <> d.refobjid) order by v.oid"
        )
        return [
            View(Relation(table.database, schema, name), options, query, comment == STAND_IN)
            for schema, name, options, query, comment in found.rows
        ]

    def comments(self, relation: Relation) -> dict[str | None, str]:
        """By column; the relation's own is under None."""
        found = self.engine.query(
            "select a.attname, d.description from pg_description as d "
            "left join pg_attribute as a on a.attrelid = d.objoid and a.attnum = d.objsubid "
            f"where d.classoid = 'pg_class'::regclass and d.objoid = {self.oid(relation)}"
        )
        return dict(found.rows)
