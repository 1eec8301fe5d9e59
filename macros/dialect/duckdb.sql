-- fmt: off
{% macro duckdb__utc_now() %}make_timestamp(epoch_us(now())){% endmacro %}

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

{% macro duckdb__rescans_cheaply() %}{{ return(true) }}{% endmacro %}

{# Widening each value doubles the time. Integers and cents need none; the planner keeps one branch. #}
{% macro duckdb__decimal_sum(value, scale) -%}
case
    when typeof(min({{ value }})) similar to 'INTEGER|BIGINT'
    then cast(sum(cast({{ value }} as bigint)) as decimal(38, {{ scale }}))
    {%- if scale >= 2 %}
    when typeof(min({{ value }})) similar to 'DECIMAL.([0-9]|1[0-8]),2.'
    then cast(sum(cast({{ value }} as decimal(18, 2))) as decimal(38, {{ scale }}))
    {%- endif %}
    else {{ seamgate.default__decimal_sum(value, scale) }}
end
{%- endmacro %}

{# DuckDB compares text with numbers, so '1' and '01' would both join to 1. #}
{% macro duckdb__reference_lookup(reference, match) %}
    {{ return({"joined": none, "absent": "not exists (select 1 from " ~ reference ~ " where " ~ match ~ ")"}) }}
{% endmacro %}
