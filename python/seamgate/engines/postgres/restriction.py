"""Why the readers of the relation `rel` do not all see the same rows, as a subquery."""

_WHO_ASKS = (
    "current_user|session_user|current_role|system_user|getpgusername|current_setting|pg_has_role"
    r"|has_\w+_privilege"
)
_IS_RELATION, _IS_FUNCTION = "class = 'pg_class'::regclass", "class = 'pg_proc'::regclass"

# Nothing records what a function's body uses, so it is searched for names. Each match is a `from`
# or a `join`, a schema, a name and a bracket.
_NAMED = rf"""
        select named.class, named.id from pg_proc as f, regexp_matches(
            concat(f.prosrc, pg_get_function_sqlbody(f.oid)),
            '(?:\m(from|join)\s+)?(?:"?(\w+)"?\.)?"?(\w+)"?\s*(\()?', 'gi'
        ) as word (part), lateral (
            select 'pg_proc'::regclass::oid, oid, pronamespace, pg_function_is_visible(oid)
            from pg_proc where proname in (part[3]::name, lower(part[3])::name) and part[4] = '('
            union all
            select 'pg_class'::regclass::oid, oid, relnamespace, pg_table_is_visible(oid)
            from pg_class where relname in (part[3]::name, lower(part[3])::name)
                and part[4] is null and coalesce(part[1], part[2]) is not null
        ) as named (class, id, place, is_visible) join pg_namespace as n on n.oid = place
        where beneath.{_IS_FUNCTION} and f.oid = beneath.id and n.nspname <> 'pg_catalog'
            and coalesce(
                lower(part[2]) = lower(n.nspname),
                is_visible or place = f.pronamespace or f.proconfig is not null)
            and not exists (select from pg_depend
                where (classid, objid, deptype) = ('pg_proc'::regclass, f.oid, 'e'))"""

# In a view's parse tree, operations 9 to 12 are current_role, current_user, user and session_user.
# Each `offset 0` keeps the planner from judging every relation in the database first.
RESTRICTION = rf"""
with recursive beneath (class, id) as (
    select 'pg_class'::regclass::oid, rel.oid
    union
    select used.* from beneath, lateral (
        select d.refclassid, d.refobjid
        from pg_class as v join pg_rewrite as r on r.ev_class = v.oid
        join pg_depend as d on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid
        where {_IS_RELATION} and v.oid = id and v.relkind = 'v'
            and d.refclassid in ('pg_class'::regclass, 'pg_proc'::regclass)
        union all{_NAMED}
        offset 0
    ) as used
)
select case
    when {_IS_FUNCTION} then 'calls ' || id::regproc || ', which ' || why
    when id <> rel.oid then 'reads ' || id::regclass || ', which ' || why else why end
from beneath, lateral (
    select case
        when b.relrowsecurity then 'has row-level security'
        when (
            select option_value::boolean from pg_options_to_table(b.reloptions)
            where option_name = 'security_invoker'
        ) then 'runs with its reader''s rights'
        when r.ev_action::text ~ (
            select 'SQLVALUEFUNCTION :op (9|10|11|12) |:funcid ('
                || string_agg(oid::text, '|') || ') '
            from pg_proc where proname ~ '^({_WHO_ASKS})$'
        ) then 'depends on who reads it'
    end from pg_class as b left join pg_rewrite as r on r.ev_class = b.oid and b.relkind = 'v'
    where {_IS_RELATION} and b.oid = id
    union all
    select 'depends on who reads it' from pg_proc as f where {_IS_FUNCTION} and f.oid = id
        and case f.prokind when 'f' then pg_get_functiondef(f.oid) end ~* '\m({_WHO_ASKS})\M'
    offset 0
) as found (why)
where why is not null order by id <> rel.oid, 1 limit 1"""


def as_jinja() -> str:
    """macros/dialect/postgres_restriction.sql"""
    return (
        "-- fmt: off\n"
        f"{{# Do not edit: `as_jinja()` in {__name__} gives this file. #}}\n"
        f"{{% macro postgres_restriction() %}}{RESTRICTION}\n{{% endmacro %}}\n"
    )
