-- fmt: off
{# Do not edit: `catalog.as_jinja()` in seamgate.engines.postgres gives this file. #}
{% macro postgres_restriction() %}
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
        from pg_proc where proname ~ '^(current_user|session_user|current_role|system_user|getpgusername|current_setting|pg_has_role|has_\w+_privilege)$'
    ) or (
        select bool_or(case f.prokind when 'f' then pg_get_functiondef(f.oid) end
            ~* '\m(current_user|session_user|current_role|system_user|getpgusername|current_setting|pg_has_role|has_\w+_privilege)\M')
        from pg_depend as d join pg_proc as f on f.oid = d.refobjid
        where d.classid = 'pg_rewrite'::regclass and d.objid = r.oid
            and d.refclassid = 'pg_proc'::regclass
    ) then 'depends on who reads it'
    end from pg_class as b left join pg_rewrite as r on r.ev_class = b.oid and b.relkind = 'v'
    where b.oid = id offset 0
) as found (why)
where why is not null order by id <> rel.oid, 1 limit 1
{% endmacro %}
