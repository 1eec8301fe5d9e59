-- fmt: off
{% macro trino__utc_now() %}cast(current_timestamp(6) at time zone 'UTC' as timestamp(6)){% endmacro %}

{% macro trino__clock_of(instant, zone) -%}
    cast(at_timezone(cast({{ instant }} as timestamp(6) with time zone), '{{ zone }}') as timestamp(6))
{%- endmacro %}

{% macro trino__instant_of(clock, zone) %}with_timezone({{ clock }}, '{{ zone }}'){% endmacro %}

{# A sequence holds at most 10,000 entries, so the steps come in blocks. #}
{% macro trino__join_each_interval(first, last, unit) -%}
{% set steps = "date_diff('" ~ unit ~ "', " ~ first ~ ", " ~ last ~ ")" -%}
cross join unnest(sequence(0, {{ steps }}, 5000)) as blocks(block)
cross join unnest(transform(
    sequence(block, least(block + 4999, {{ steps }})),
    step -> date_add('{{ unit }}', step, {{ first }})
)) as series(slot)
{%- endmacro %}

{% macro trino__sortable(column) %}
    {% set unordered = modules.re.match("json|map|array|row", column.type) %}
    {{ return("json_format(cast(" ~ column.sql ~ " as json))" if unordered else column.sql) }}
{% endmacro %}

{% macro trino__reasons_array() %}split(seamgate_reasons, ','){% endmacro %}
