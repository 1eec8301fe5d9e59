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
