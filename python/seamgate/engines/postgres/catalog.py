"""All that PostgreSQL's catalog says of many relations, in one statement."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from seamgate.engines.postgres import types
from seamgate.engines.postgres.dialect import DIALECT
from seamgate.engines.standing import SAME_FOR_ALL, Column, Privilege, Standing
from seamgate.relation import Relation

# All that refers to a relation, its row type or its constraints; and whether it is a plain view
# that this role can point elsewhere.
DEPENDENTS = """
select distinct
    coalesce(n.nspname || '.' || v.relname, pg_describe_object(d.classid, d.objid, 0)) as name,
    coalesce(
        v.relkind = 'v' and pg_has_role(v.relowner, 'usage') and d.refobjid = c.oid
        and d.refobjsubid >= 0 and r.ev_action::text not like '%TABLESAMPLECLAUSE%',
        false
    ) as can_follow,
    pg_get_viewdef(v.oid) as query,
    v.oid::regclass::text as view,
    array_to_string(v.reloptions, ', ') as options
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
    and c.oid is distinct from coalesce(v.oid, k.conrelid, a.adrelid)"""

GRANTEE = "coalesce((select rolname::text from pg_roles where oid = p.grantee), 'public')"
IS_DEFAULT = """exists (
    select from pg_default_acl as d, aclexplode(d.defaclacl) as given
    where d.defaclrole = rel.relowner and d.defaclobjtype = 'r'
        and d.defaclnamespace in (0, rel.relnamespace)
        and (given.grantee, given.privilege_type) = (p.grantee, p.privilege_type))"""

_PRIVILEGES = f"""
select json_agg(json_build_array(
    lower(p.privilege_type), {GRANTEE}, acls.name, p.is_grantable,
    acls.name is null and {IS_DEFAULT}))
from (
    select null::name, rel.relacl
    union all select attname, attacl from pg_attribute where attrelid = rel.oid and not attisdropped
) as acls (name, acl), aclexplode(acls.acl) as p
where p.grantee <> rel.relowner"""

_READERS_EVERYWHERE = f"""
select json_agg({GRANTEE}) from pg_default_acl as d, aclexplode(d.defaclacl) as p
where (d.defaclrole, d.defaclobjtype, d.defaclnamespace) = (rel.relowner, 'r', 0)
    and p.privilege_type = 'SELECT' and p.grantee <> rel.relowner"""

_COMMENTS = """
select json_agg(json_build_array(a.attname, d.description)) from pg_description as d
left join pg_attribute as a on a.attrelid = d.objoid and a.attnum = d.objsubid
where d.classoid = 'pg_class'::regclass and d.objoid = rel.oid"""

_WHO_ASKS = (
    "current_user|session_user|current_role|system_user|getpgusername|current_setting|pg_has_role"
    r"|has_\w+_privilege"
)
# In a view's parse tree, operations 9 to 12 are current_role, current_user, user and session_user.
# Each `offset 0` keeps the planner from judging every relation in the database first.
_RESTRICTION = rf"""
with recursive beneath (id) as (
    select rel.oid
    union
    select d.refobjid from beneath, lateral (
        select d.refobjid from pg_class as v join pg_rewrite as r on r.ev_class = v.oid
        join pg_depend as d on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid
        where v.oid = id and v.relkind = 'v' and d.refclassid = 'pg_class'::regclass offset 0
    ) as d
)
select case when id = rel.oid then why else 'reads ' || id::regclass || ', which ' || why end
from beneath, lateral (select case
    when b.relrowsecurity then 'has row-level security'
    when (
        select option_value::boolean from pg_options_to_table(b.reloptions)
        where option_name = 'security_invoker'
    ) then 'runs with its reader''s rights'
    when r.ev_action::text ~ (
        select 'SQLVALUEFUNCTION :op (9|10|11|12) |:funcid (' || string_agg(oid::text, '|') || ') '
        from pg_proc where proname ~ '^({_WHO_ASKS})$'
    ) or (
        select bool_or(case f.prokind when 'f' then pg_get_functiondef(f.oid) end
            ~* '\m({_WHO_ASKS})\M')
        from pg_depend as d join pg_proc as f on f.oid = d.refobjid
        where d.classid = 'pg_rewrite'::regclass and d.objid = r.oid
            and d.refclassid = 'pg_proc'::regclass
    ) then 'depends on who reads it'
    end from pg_class as b left join pg_rewrite as r on r.ev_class = b.oid and b.relkind = 'v'
    where b.oid = id offset 0
) as found (why)
where why is not null order by id <> rel.oid, 1 limit 1"""


@dataclass(frozen=True)
class PostgresStanding(Standing):
    partition_key: str | None = None
    apart: Mapping[str, types.Apart] = field(default_factory=dict)
    """How each of the `retyped` columns is frozen."""


def among(relations: Sequence[Relation]) -> str:
    """information_schema leaves out materialized views, and what this role may not read."""
    names = ", ".join(f"({DIALECT.literals(DIALECT.key(r)[1:])})" for r in relations)
    return (
        "from pg_class as rel join pg_namespace as place on place.oid = relnamespace "
        f"where (nspname, relname) in (values {names}) and relkind in ('r', 'p', 'f', 'm', 'v')"
    )


def describing(relations: Sequence[Relation], home: str) -> str:
    """`home` is the schema of the releases."""
    dependents = f"select json_agg(distinct name) from ({DEPENDENTS.format(oid='rel.oid')}) as d"
    parts = (types.COLUMNS, _COMMENTS, _RESTRICTION, _PRIVILEGES, _READERS_EVERYWHERE)
    return (
        f"select nspname, relname, quote_ident({DIALECT.literal(home)}), relkind, "
        "pg_get_partkeydef(rel.oid), "
        "case relkind when 'v' then pg_get_viewdef(rel.oid) end, "
        f"case relkind when 'v' then ({dependents}) end, "
        f"{', '.join(f'({part})' for part in parts)} {among(relations)}"
    )


def read(row: Sequence[Any], is_release: bool) -> PostgresStanding:
    home, kind, key, query, dependents, columns, comments, restriction, given, everywhere = row
    apart, tie = ({}, None) if is_release else types.apart(columns or (), home)
    privileges = tuple(Privilege(*privilege) for privilege in given or ())
    readers = [privilege for privilege in privileges if privilege.action == "select"]
    whole = {reader.grantee for reader in readers if reader.column is None}
    return PostgresStanding(
        "view" if kind == "v" else "table",
        tuple(Column(column["name"], types.declared(column)) for column in columns or ()),
        query,
        is_plain=kind in "rpv",
        comments=dict(comments or ()),
        restriction=restriction and f"{restriction}, {SAME_FOR_ALL}",
        tie=tie,
        retyped={name: frozen.type for name, frozen in apart.items()},
        dependents=tuple(sorted(dependents or ())),
        privileges=privileges,
        withheld=frozenset({*(everywhere or ()), *(r.grantee for r in readers)} - whole),
        partition_key=key,
        apart=apart,
    )


def as_jinja() -> str:
    """macros/dialect/postgres_restriction.sql"""
    return (
        "-- fmt: off\n"
        f"{{# Do not edit: `catalog.as_jinja()` in {__package__} gives this file. #}}\n"
        f"{{% macro postgres_restriction() %}}{_RESTRICTION}\n{{% endmacro %}}\n"
    )
