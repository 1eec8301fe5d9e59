{# What the journal needs that differs by engine. #}
{% macro utc_now() %}
    {{ return(adapter.dispatch("utc_now", "seamgate")()) }}
{% endmacro %}

{% macro default__utc_now() %}
    {{ return("cast(current_timestamp as timestamp)") }}
{% endmacro %}

{% macro duckdb__utc_now() %}
    {{ return("make_timestamp(epoch_us(now()))") }}
{% endmacro %}

{% macro postgres__utc_now() %}
    {{ return("(clock_timestamp() at time zone 'UTC')") }}
{% endmacro %}

{% macro trino__utc_now() %}
    {{ return("cast(current_timestamp(6) at time zone 'UTC' as timestamp(6))") }}
{% endmacro %}

{# Two first runs may start at once, and `if not exists` races on PostgreSQL. #}
{% macro create_ledger_schema(schema) %}
    {{ return(adapter.dispatch("create_ledger_schema", "seamgate")(schema)) }}
{% endmacro %}

{% macro default__create_ledger_schema(schema) %}
    {% do seamgate.ledger_execute("create schema if not exists " ~ schema) %}
{% endmacro %}

{% macro postgres__create_ledger_schema(schema) %}
    {% do seamgate.ledger_execute(
        "select pg_advisory_xact_lock(hashtext('seamgate create'))"
    ) %}
    {# `if not exists` alone would still ask for the right to create schemas. #}
    {% if not adapter.check_schema_exists(schema.database, schema.schema) %}
        {% do seamgate.default__create_ledger_schema(schema.include(database=false)) %}
    {% endif %}
{% endmacro %}

{% macro ledger_schema() %}
    {{ return(adapter.dispatch("ledger_schema", "seamgate")()) }}
{% endmacro %}

{% macro default__ledger_schema() %}
    {{ return(target.schema ~ "_seamgate") }}
{% endmacro %}

{# PostgreSQL cuts a name at 63 bytes, and dbt would not find it under the whole. #}
{% macro postgres__ledger_schema() %}
    {% if target.schema.encode() | length > 61 %}
        {% do exceptions.raise_compiler_error(
            "seamgate names its schemas after the target's, and "
            ~ target.schema
            ~ " leaves no room in PostgreSQL's 63 bytes. Use a name of at most 61."
        ) %}
    {% endif %}
    {{ return((target.schema ~ "_seamgate").encode()[:63].decode("utf-8", "ignore")) }}
{% endmacro %}

{# What an engine adds to a new ledger's tables. #}
{% macro equip_ledger() %}
    {{ return(adapter.dispatch("equip_ledger", "seamgate")()) }}
{% endmacro %}

{% macro default__equip_ledger() %} {% endmacro %}

{# Each row of `runs` notes what had been committed, so that a later write can be told. #}
{% macro postgres__equip_ledger() %}
    {% do seamgate.ledger_execute(
        "alter table "
        ~ seamgate.ledger_table("runs")
        ~ " add column if not exists pg_snapshot text default pg_current_snapshot()::text"
    ) %}
    {% do seamgate.ledger_execute(
        "create index if not exists node_results_by_run on "
        ~ seamgate.ledger_table("node_results")
        ~ " (invocation_id)"
    ) %}
{% endmacro %}
