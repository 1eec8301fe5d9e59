-- fmt: off
{% macro duckdb__utc_now() %}make_timestamp(epoch_us(now())){% endmacro %}

{# `describe` knows files and views as they are now, but raises for what is absent. #}
{% macro duckdb__described_columns(relation, source) %}
    {% set is_it %}
        lower(database_name) = lower({{ seamgate.text_literal(relation.database) }})
        and lower(schema_name) = lower({{ seamgate.text_literal(relation.schema) }})
        and lower(table_name) = lower({{ seamgate.text_literal(relation.identifier) }})
    {% endset %}
    {% set query %}
        select column_name, column_type, exists (select 1 from duckdb_tables() where {{ is_it }}) as is_table
        {%- if seamgate.only_compiling() %}
        from (select *, data_type as column_type from duckdb_columns() where {{ is_it }}) order by column_index
        {%- else %}
        from (describe select * from {{ source }})
        {%- endif %}
    {% endset %}
    {{ return(run_query(query).rows | map("list") | list) }}
{% endmacro %}

{# Text is read as the other side's type, so '7' and '007' both equal 7. A boolean is 0 or 1. #}
{% macro duckdb__coerced_type(terms) %}
    {% set rest = terms | rejectattr("kind", "in", ["text", "boolean"]) | list or terms | rejectattr("kind", "eq", "text") | list %}
    {% set types = rest | map(attribute="type") | unique | list %}
    {{ return(types[0] if types | length == 1 else none) }}
{% endmacro %}

{#
    A cast scales a double as a double, which is right unless it is large or near a tie, and far faster
    than going through text. Widening doubles the time of a sum; integers and short decimals need none.
#}
{% macro duckdb__exact_decimal(term, scale) %}
    {% set short = seamgate.fullmatch("decimal.([0-9]|1[0-8]), ?([0-9]+).", term.type or "") %}
    {% set direct = seamgate.default__exact_decimal(term, scale) %}
    {% set spelled = seamgate.default__exact_decimal({"sql": "cast(" ~ term.sql ~ " as varchar)"}, scale) %}
    {% if term.kind == "integer" or (short and short.group(2) | int <= scale) %}{{ return(term.sql) }}
    {% elif term.type == "double" %}
        {% set scaled = term.sql ~ " * 1e" ~ scale %}
        {% set is_safe = "abs(%s) < 1e14 and abs(%s - round(%s)) < 0.45" | format(scaled, scaled, scaled) %}
        {{ return("case when %s then %s else %s end" | format(is_safe, direct, spelled)) }}
    {% endif %}
    {{ return(spelled if term.kind == "float" else direct) }}
{% endmacro %}

{% macro duckdb__matches(text, pattern) %}regexp_full_match({{ text }}, '{{ pattern }}'){% endmacro %}

{% macro duckdb__composed(text) %}nfc_normalize({{ text }}){% endmacro %}

{% macro duckdb__stop_query(message) %}error({{ message }}){% endmacro %}

{# Dates group fastest. An infinite time has no epoch, and must stay apart from NULL. #}
{% macro duckdb__epoch_slice(value, seconds, exact) -%}
{% if seconds < 86400 -%}
floor(epoch_us({{ value }}) / {{ seconds }}e6), isinf({{ value }})
{%- else -%}
case
    when typeof({{ value }}) like '%WITH TIME ZONE'
    then coalesce(cast(make_timestamp(epoch_us({{ value }})) as date), cast({{ value }} as date))
    else cast({{ value }} as date)
end
{%- endif %}
{%- endmacro %}
