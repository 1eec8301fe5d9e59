-- fmt: off
{# Do not edit: `as_jinja()` in seamgate.engines.postgres.restriction gives this file. #}
{% macro postgres_restriction() %}
with recursive beneath (class, id) as (
    select 'pg_class'::regclass::oid, rel.oid
    union
    select used.* from beneath, lateral (
        select d.refclassid, d.refobjid
        from pg_class as v join pg_rewrite as r on r.ev_class = v.oid
        join pg_depend as d on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid
        where class = 'pg_class'::regclass and v.oid = id and v.relkind = 'v'
            and d.refclassid in ('pg_class'::regclass, 'pg_proc'::regclass)
        union all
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
        where beneath.class = 'pg_proc'::regclass and f.oid = beneath.id and n.nspname <> 'pg_catalog'
            and coalesce(
                lower(part[2]) = lower(n.nspname),
                is_visible or place = f.pronamespace or f.proconfig is not null)
            and not exists (select from pg_depend
                where (classid, objid, deptype) = ('pg_proc'::regclass, f.oid, 'e'))
        offset 0
    ) as used
)
select case
    when class = 'pg_proc'::regclass then 'calls ' || id::regproc || ', which ' || why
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
            from pg_proc where proname ~ '^(current_user|session_user|current_role|system_user|getpgusername|current_setting|pg_has_role|has_\w+_privilege)$'
        ) then 'depends on who reads it'
    end from pg_class as b left join pg_rewrite as r on r.ev_class = b.oid and b.relkind = 'v'
    where class = 'pg_class'::regclass and b.oid = id
    union all
    select 'depends on who reads it' from pg_proc as f where class = 'pg_proc'::regclass and f.oid = id
        and case f.prokind when 'f' then pg_get_functiondef(f.oid) end ~* '\m(current_user|session_user|current_role|system_user|getpgusername|current_setting|pg_has_role|has_\w+_privilege)\M'
    offset 0
) as found (why)
where why is not null order by id <> rel.oid, 1 limit 1
{% endmacro %}
