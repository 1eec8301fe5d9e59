-- fmt: off
{% macro postgres__utc_now() %}(clock_timestamp() at time zone 'UTC'){% endmacro %}

{# PostgreSQL cuts a name at 63 bytes, and dbt would not find it under the whole. #}
{% macro postgres__ledger_schema() %}
    {% if target.schema.encode() | length > 61 %}
        {% do exceptions.raise_compiler_error(
            "seamgate names its schemas after the target's, and " ~ target.schema
            ~ " leaves no room in PostgreSQL's 63 bytes. Use a name of at most 61."
        ) %}
    {% endif %}
    {{ return((target.schema ~ "_seamgate").encode()[:63].decode("utf-8", "ignore")) }}
{% endmacro %}

{# Two first runs may start at once, and `if not exists` races. #}
{% macro postgres__create_ledger_schema(schema) %}
    {% do seamgate.ledger_execute("select pg_advisory_xact_lock(hashtext('seamgate create'))") %}
    {# `if not exists` alone would still ask for the right to create schemas. #}
    {% if not adapter.check_schema_exists(schema.database, schema.schema) %}
        {% do seamgate.default__create_ledger_schema(schema.include(database=false)) %}
    {% endif %}
{% endmacro %}

{# Each row of `runs` notes what had been committed, so that a later write can be told. #}
{% macro postgres__equip_ledger() %}
    {% do seamgate.ledger_execute(
        "alter table " ~ seamgate.ledger_table("runs")
        ~ " add column if not exists pg_snapshot text default pg_current_snapshot()::text"
    ) %}
    {% do seamgate.ledger_execute(
        "create index if not exists node_results_by_run on " ~ seamgate.ledger_table("node_results") ~ " (invocation_id)"
    ) %}
{% endmacro %}

{# Unlike information_schema, this has materialized views, and reads a name as a query would. #}
{% macro postgres__described_columns(relation, source) %}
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
{% macro postgres__type_name(value) %}format_type(pg_typeof(coalesce({{ value }}, null)), -1){% endmacro %}

{# Any number meets a float as a double. Padding is ignored unless a side is `text`. #}
{% macro postgres__coerced_type(terms) %}
    {% set kinds = terms | map(attribute="kind") | unique | list %}
    {% if kinds == ["text"] %}
        {{ return("text" if terms | rejectattr("type", "in", ["bpchar", "character varying"]) | list else "bpchar") }}
    {% endif %}
    {{ return("double precision" if "float" in kinds and not kinds | reject("in", ["integer", "decimal", "float"]) | list else none) }}
{% endmacro %}

{# A cast keeps 6 digits of a real, and 15 of a double. #}
{% macro postgres__exact_decimal(term, scale) %}
    {% set spelled = {"sql": "cast(" ~ term.sql ~ " as text)"} %}
    {{ return(seamgate.default__exact_decimal(spelled if term.kind in ["float", none] else term, scale)) }}
{% endmacro %}

{% macro postgres__matches(text, pattern) %}{{ text }} ~ '^({{ pattern }})$'{% endmacro %}

{% macro postgres__composed(text) -%}
    case when getdatabaseencoding() = 'UTF8' then normalize({{ text }}) else {{ text }} end
{%- endmacro %}

{# Adding an interval keeps a date out of the session's zone. The origin takes the value's type. #}
{% macro postgres__epoch_slice(value, seconds, exact) -%}
    date_bin('{{ seconds }} seconds', ({{ value }}) + interval '0', '0001-01-01 00:00+00')
{%- endmacro %}

{% macro postgres__sortable(column) %}
    {% set unordered = column.kind == "nested" or column.type in "json xml point line lseg box path polygon circle".split() %}
    {{ return("cast(" ~ column.sql ~ " as text)" if unordered else column.sql) }}
{% endmacro %}
