-- fmt: off
{% macro postgres__seamgate_sql_types() %}{{ return(dict(seamgate.default__seamgate_sql_types(), text="text")) }}{% endmacro %}

{% macro postgres__seamgate_utc_now() %}(clock_timestamp() at time zone 'UTC'){% endmacro %}

{% macro postgres__seamgate_ledger_schema() %}
    {% if seamgate.byte_length(target.schema) > 61 %}
        {% do exceptions.raise_compiler_error(
            "seamgate names its schemas after the target's, and " ~ target.schema
            ~ " leaves no room in PostgreSQL's 63 bytes. Use a name of at most 61."
        ) %}
    {% endif %}
    {{ return(seamgate.cut_name(target.schema ~ "_seamgate")) }}
{% endmacro %}

{# dbt-postgres leaves its `set role` uncommitted, and dbt rolls that back before the opening hooks. #}
{% macro postgres__seamgate_before_ledger() %}
    {% if target.get("role") %}{% do seamgate.ledger_execute("set role " ~ target.role) %}{% do adapter.commit() %}{% endif %}
{% endmacro %}

{% macro postgres__seamgate_storable(text) %}
    {% set plain = modules.re.sub("[^\\x00-\\x7f]", "?", text) %}
    {{ return(text if plain == text or run_query("show client_encoding")[0][0] == "UTF8" else plain) }}
{% endmacro %}

{% macro postgres__seamgate_close_to_defaults(table) %}
    {% set query %}
        select distinct format('revoke all on %s from %s', oid::regclass, case grantee when 0 then 'public' else grantee::regrole::text end)
        from pg_class, aclexplode(relacl)
        where oid = to_regclass({{ seamgate.text_literal(table.include(database=false) | string) }}) and grantee <> relowner
    {% endset %}
    {% for row in run_query(query) %}{% do seamgate.ledger_execute(row[0]) %}{% endfor %}
{% endmacro %}

{#
    Two first runs may start at once, and `if not exists` races. The lock needs a transaction, and
    dbt-postgres begins none in a run hook. Under the profile's `autocommit` it ends none either.
#}
{% macro postgres__seamgate_complete_ledger(version) %}
    {% do seamgate.ledger_execute("begin; select pg_advisory_xact_lock(hashtext('seamgate create'))") %}
    {% do seamgate.default__seamgate_complete_ledger(version) %}
    {% do run_query("commit") %}
{% endmacro %}

{# `if not exists` alone would still ask for the right to create schemas. #}
{% macro postgres__seamgate_create_ledger_schema(schema) %}
    {% if not adapter.check_schema_exists(schema.database, schema.schema) %}
        {% do seamgate.default__seamgate_create_ledger_schema(schema.include(database=false)) %}
    {% endif %}
{% endmacro %}

{% macro postgres__seamgate_equip_ledger() %}
    {% for name in ("node_results", "stamps") %}
        {% do seamgate.ledger_execute(
            "create index if not exists " ~ name ~ "_by_run on " ~ seamgate.ledger_table(name) ~ " (invocation_id)"
        ) %}
    {% endfor %}
{% endmacro %}

{% macro postgres__seamgate_find_relations(wanted, nodes) %}
    {% set rows = [] %}
    {% for key, want in wanted.items() if want.address[0] | lower | trim('"') in ("", target.database | lower) %}
        {% do rows.append("(%s, %s::name, %s::name)" % (
            seamgate.journal_value(key), seamgate.journal_value(want.address[1] | trim('"')), seamgate.journal_value(want.address[2] | trim('"'))
        )) %}
    {% endfor %}
    {% if not rows %}{{ return({}) }}{% endif %}
    {% set may_read = "has_schema_privilege({0}.relnamespace, 'usage') and has_any_column_privilege({0}.oid, 'select') and {0}.relispopulated" %}
    {# Where only some columns may be read, the rows' transactions may not. So those are hashed. #}
    {% set readable -%}
        (select string_agg(quote_ident(attname), ', ' order by attnum) from pg_attribute
        where attrelid = c.oid and attnum > 0 and not attisdropped and not has_table_privilege(c.oid, 'select') and has_column_privilege(c.oid, attnum, 'select'))
    {%- endset %}
    {# The text of those that a view calls, but for extensions'. No dependency shows what they read. #}
    {% set functions -%}
        (select string_agg(concat(prosrc, pg_get_function_sqlbody(p.oid)), chr(10) order by p.oid) from pg_depend join pg_proc as p on p.oid = refobjid
        where (classid, objid, refclassid) = ('pg_rewrite'::regclass, r.oid, 'pg_proc'::regclass)
            and p.oid not in (select objid from pg_depend where classid = 'pg_proc'::regclass and deptype = 'e'))
    {%- endset %}
    {# With names for the ids of relations, which each build changes. `pg_get_viewdef` would wait for their locks. #}
    {% set tree -%}
        regexp_replace(r.ev_action, ':(relid|resorigtbl|location|stmt_len) -?[0-9]+', '', 'g'),
        (select string_agg(concat(relnamespace, relname), ',' order by place)
        from regexp_matches(r.ev_action, ':relid ([0-9]+)', 'g') with ordinality as named (ids, place) join pg_class on pg_class.oid = ids[1]::oid)
    {%- endset %}
    {% set stamp = "md5(concat(%s, extract(timezone from to_timestamp(1.7e9)), extract(timezone from to_timestamp(1.72e9)), %s))" % (tree, functions) %}
    {% set listing %}
        select wanted.key, format('%I.%I', n.nspname, c.relname), c.relkind::text, {{ stamp }}, {{ functions }}, behind.reads, behind.is_opaque, {{ readable }}
        from (values {{ rows | join(", ") }}) as wanted (key, schema_name, name)
        join pg_namespace as n on lower(n.nspname) = lower(wanted.schema_name)
        join pg_class as c on c.relnamespace = n.oid and lower(c.relname) = lower(wanted.name)
        left join pg_rewrite as r on r.ev_class = c.oid and r.rulename = '_RETURN' and c.relkind = 'v'
        cross join lateral (
            select jsonb_agg(distinct jsonb_build_array(current_database(), s.nspname, t.relname)) filter (where t.oid is not null)::text as reads,
                bool_or(f.proretset or not ({{ may_read.format("t") }} and (has_table_privilege(t.oid, 'select') or pg_has_role(c.relowner, 'usage')))) as is_opaque
            from pg_depend as d
            left join pg_class as t on d.refclassid = 'pg_class'::regclass and t.oid = d.refobjid and t.oid <> c.oid
            left join pg_namespace as s on s.oid = t.relnamespace
            left join pg_proc as f on d.refclassid = 'pg_proc'::regclass and f.oid = d.refobjid
            where d.classid = 'pg_rewrite'::regclass and d.objid = r.oid
        ) as behind
        where c.relkind in ('r', 'p', 'm', 'f', 'v') and {{ may_read.format("c") }}
        order by (n.nspname, c.relname) = (wanted.schema_name, wanted.name)
    {% endset %}
    {% set found = {} %}
    {% for key, name, kind, definition, called, reads, is_opaque, columns in run_query(listing) %}
        {% set further = seamgate.view_reads(called, [target.database]) if called else [] %}
        {% set one = {"kind": "opaque" if kind in ("v", "f") else "table", "name": name} %}
        {% if columns %}{% set one = {"kind": "opaque", "name": "(select %s from %s)" % (columns, name)} %}{% endif %}
        {% if kind == "v" and not is_opaque and further is not none %}
            {% set query = "select max(%s) as stamp from pg_rewrite as r where rulename = '_RETURN' and ev_class = to_regclass(%s)" % (stamp, seamgate.journal_value(name)) %}
            {% set one = {"kind": "view", "stamp": definition, "query": query, "reads": fromjson(reads or "[]") + further} %}
        {% endif %}
        {% do found.update({key: one}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# Each row has the id of the transaction that wrote it. Ids wrap around, so they are compared by age. #}
{% macro postgres__seamgate_table_stamp(name, previous, is_new_table) %}
    {% set table = seamgate.journal_value(name) ~ "::regclass" %}
    {% set is_new = "age(id) between 0 and age('" ~ previous.mark ~ "'::xid) - 1" if previous else "true" %}
    {% set stamp = "concat_ws(':', max(shape), coalesce(sum(n) {0}, 0), coalesce(sum(n * id::text::numeric) {0}, 0))" %}
    select {{ stamp.format("") }} as stamp,
        {{ (stamp.format("filter (where not " ~ is_new ~ ")") ~ " = " ~ previous.stamp) if previous else "false" }} as has_grown,
        coalesce((array_agg(id::text order by age(id) < 0, age(id)))[1], '2') as mark,
        coalesce(sum(n), 0)::bigint as row_count,
        {#- To retype a column, dbt writes every row again, and does not count that. #}
        {%- set is_retyped = "starts_with({0}, {1}::oid || ':') and not starts_with({0}, max(shape))".format(previous.stamp, table) if previous else "false" %}
        case when not ({{ is_retyped }}) then coalesce(sum(n) filter (where {{ is_new }}), 0)::bigint end as written_rows,
        {#- The transaction that made a table counts among its writers, though another has rewritten every row. #}
        count(id) filter (where {{ is_new }}){{ " + coalesce(bool_and(id <> creator)::integer, 0)" if is_new_table }} as writers, null::timestamp as first_changed_at, null::timestamp as changed_at
    from (
        {#- A new name for an enum's label changes its rows without writing one. #}
        select attrelid || ':' || md5(string_agg(concat(attname, atttypid, (select string_agg(enumlabel, ',' order by enumsortorder) from pg_enum join pg_type as t on enumtypid in (t.oid, typelem, typbasetype) where t.oid = atttypid and atttypid >= 16384)), ',' order by attnum)) as shape,
            (array_agg(xmin order by attnum))[1] as creator
        from pg_attribute where attrelid = {{ table }} group by attrelid
    ) as defined
    left join (select xmin as id, count(*) as n from {{ name }} group by xmin) as written on true
{% endmacro %}

{# `insert … select` would read the tables with one process, and `execute` reads them in parallel. #}
{% macro postgres__seamgate_insert_measured(into, ours, query) %}
    {% set values = "select string_agg(format('(%s, %s)', $1, (select string_agg(quote_nullable(value), ', ') from json_each_text(to_json(stamps)))), ', ')" %}
    {% set block %}
        declare measured text;
        begin
            set local jit = off;
            execute {{ seamgate.text_literal(values ~ " from (" ~ query ~ ") as stamps") }} into measured using {{ seamgate.text_literal(ours) }};
            execute {{ seamgate.text_literal(into) }} || ' values ' || measured;
        end
    {% endset %}
    {{ return("do " ~ seamgate.text_literal(block)) }}
{% endmacro %}

{% macro postgres__seamgate_rows_hash(name) %}
    select concat(count(*), ':', sum(hashtextextended(seamgate_row::text, 0))) as stamp from {{ name }} as seamgate_row
{% endmacro %}

{# A test may have passed on what the hash times out on. So at the end it has to fail the hook. #}
{% macro postgres__seamgate_if_readable(found, event) %}
    {% if event == "ended" %}{{ return(found) }}{% endif %}
    {% set block %}
        declare hashed text;
        begin
            execute {{ seamgate.text_literal(seamgate.rows_hash(found.name)) }} into hashed;
            perform set_config('seamgate.hashed', hashed, true);
        exception when others or query_canceled then
            perform set_config('seamgate.hashed', '', true);
        end
    {% endset %}
    {% set stamp = run_query("do %s; select current_setting('seamgate.hashed')" % seamgate.text_literal(block))[0][0] %}
    {{ return(dict(found, stamp=stamp) if stamp else none) }}
{% endmacro %}

{# Most of a check's SQL meets only a few rows, and compiling it all takes longer than it saves. #}
{% macro postgres__seamgate_before_check() %}{% do seamgate.ledger_execute("set local jit = off") %}{% endmacro %}

{# From about this many pairs, compiling pays. Inlining would take longer than it saves even then. #}
{% macro postgres__seamgate_before_pairs(pairs) %}
    {% do seamgate.ledger_execute("set local jit to default; set local jit_inline_above_cost = -1") if pairs >= 50000000 %}
{% endmacro %}

{% macro postgres__seamgate_shares_ctes() %}{{ return(true) }}{% endmacro %}

{# The planner takes a union to have 200 keys, and sorts them. It cannot sort an xid. #}
{% macro postgres__seamgate_by_hashing(terms) %}
    {% set unsure = terms | rejectattr("kind", "in", ["integer", "text", "date", "timestamp", "instant"]) | rejectattr("type", "in", ["numeric", "uuid"]) %}
    {{ return("" if unsure | list else ", cast('0' as xid)") }}
{% endmacro %}

{# So too a model from which someone has taken what default privileges give on every table. #}
{% macro postgres__seamgate_any_restricted(nodes) %}
    {% set rows = [] %}
    {% for node in nodes %}{% do rows.append("(%s, %s)" % (seamgate.text_literal(node.relation_name), node.resource_type != "source")) %}{% endfor %}
    {% set query %}
        select 1 from (values {{ rows | join(", ") }}) as given (name, is_built)
        join pg_class as rel on rel.oid = to_regclass(name)
        where ({{ seamgate.postgres_restriction() }}) is not null or is_built and exists (
            select from pg_default_acl as d, aclexplode(d.defaclacl) as p
            where (d.defaclrole, d.defaclobjtype, d.defaclnamespace, p.privilege_type) = (rel.relowner, 'r', 0, 'SELECT')
                and not has_table_privilege(p.grantee, rel.oid, 'select')
        )
    {% endset %}
    {{ return(run_query(query).rows | length > 0) }}
{% endmacro %}

{# Unlike information_schema, this has materialized views, and reads a name as a query would. #}
{% macro postgres__seamgate_described_columns(relation, source) %}
    {% if relation.is_cte %}{{ return([]) }}{% endif %}
    {% set query %}
        select attname, format_type(coalesce(nullif(typbasetype, 0), atttypid), -1), relkind in ('r', 'p') as is_table
        from pg_attribute
        join pg_class on pg_class.oid = attrelid
        join pg_type on pg_type.oid = atttypid
        where attrelid = to_regclass({{ seamgate.text_literal(source) }}) and attnum > 0 and not attisdropped
        order by attnum
    {% endset %}
    {{ return(run_query(query).rows | map("list") | list) }}
{% endmacro %}

{# `coalesce` gives a domain's base type. #}
{% macro postgres__seamgate_type_name(value) %}format_type(pg_typeof(coalesce({{ value }}, null)), -1){% endmacro %}

{# Any number meets a float as a double. Padding is ignored unless a side is `text`. #}
{% macro postgres__seamgate_coerced_type(terms) %}
    {% set kinds = terms | map(attribute="kind") | unique | list %}
    {% if kinds == ["text"] %}
        {{ return("text" if terms | rejectattr("type", "in", ["bpchar", "character varying"]) | list else "bpchar") }}
    {% endif %}
    {{ return("double precision" if "float" in kinds and not kinds | reject("in", ["integer", "decimal", "float"]) | list else none) }}
{% endmacro %}

{# A cast keeps 6 digits of a real, and 15 of a double. #}
{% macro postgres__seamgate_exact_decimal(term, scale) %}
    {% set spelled = {"sql": "cast(" ~ term.sql ~ " as text)"} %}
    {{ return(seamgate.default__seamgate_exact_decimal(spelled if term.kind in ["float", none] else term, scale)) }}
{% endmacro %}

{% macro postgres__seamgate_finite(decimal) %}{{ return("({0} + 0 * cast(sign({0}) as integer))".format(decimal)) }}{% endmacro %}

{% macro postgres__seamgate_matches(text, pattern) %}{{ text }} ~ '^({{ pattern }})$'{% endmacro %}

{% macro postgres__seamgate_composed(text) -%}
    case when getdatabaseencoding() = 'UTF8' then normalize({{ text }}) else {{ text }} end
{%- endmacro %}

{# Adding an interval keeps a date out of the session's zone. The origin takes the value's type. #}
{% macro postgres__seamgate_epoch_slice(value, seconds, exact) -%}
    date_bin('{{ seconds }} seconds', ({{ value }}) + interval '0', '0001-01-01 00:00+00')
{%- endmacro %}

{% macro postgres__seamgate_hex(term) %}encode({{ term.sql }}, 'hex'){% endmacro %}

{% macro postgres__seamgate_sortable(column) %}
    {% set unordered = column.kind == "nested" or column.type in "json jsonpath xml xid point line lseg box path polygon circle".split() %}
    {{ return("cast(" ~ column.sql ~ " as text)" if unordered else column.sql) }}
{% endmacro %}

{# A release has its own twin of a collation that dbt could drop, and a union takes only one. #}
{% macro postgres__seamgate_uncollated(value, kind) %}{{ return('(%s) collate "default"' % value if kind == "text" else value) }}{% endmacro %}
