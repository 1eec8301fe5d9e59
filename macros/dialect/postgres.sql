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

{% macro postgres__type_name(value) %}cast(pg_typeof({{ value }}) as text){% endmacro %}

{# Adding an interval keeps a date out of the session's zone. The origin takes the value's type. #}
{% macro postgres__epoch_slice(value, seconds, exact) -%}
    date_bin('{{ seconds }} seconds', ({{ value }}) + interval '0', '0001-01-01 00:00+00')
{%- endmacro %}

{% macro postgres__rescans_cheaply() %}{{ return(true) }}{% endmacro %}

{% macro postgres__sortable(column) %}
    {% set unordered = column.type in "json xml point line lseg box path polygon circle array".split() %}
    {{ return("cast(" ~ column.sql ~ " as text)" if unordered else column.sql) }}
{% endmacro %}
