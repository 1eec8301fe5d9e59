-- fmt: off
{% macro trino__utc_now() %}cast(current_timestamp(6) at time zone 'UTC' as timestamp(6)){% endmacro %}

{#
    Of two statements that add a column at once, Iceberg fails one, and a hook cannot try again.
    So one hook migrates: the one whose name is in the table that they all ask for. The others wait.
#}
{% macro trino__complete_ledger(version) %}
    {% if not version %} {{ return(seamgate.default__complete_ledger(version)) }} {% endif %}
    {% set claim = seamgate.ledger_table("migrating") %}
    {% do run_query("create table if not exists %s (%s boolean)" % (claim, adapter.quote(invocation_id))) %}
    {% set until = modules.datetime.datetime.now().timestamp() + 30 %}
    {% for _ in range(100000) %}
        {% set claimed_by = adapter.get_columns_in_relation(claim) | map(attribute="name") | list %}
        {% if claimed_by in ([], [invocation_id]) or modules.datetime.datetime.now().timestamp() > until %}
            {% do seamgate.default__complete_ledger(version) %}
            {% do run_query("drop table if exists " ~ claim) %}
            {{ return(none) }}
        {% endif %}
    {% endfor %}
{% endmacro %}

{# A cast takes nothing nested, and cuts a real to six digits. #}
{% macro trino__spelled(value, kind) -%}
    if({{ value }} is not null, {{ "json_format(cast(" ~ value ~ " as json))" if kind == "nested" else "format('%s', " ~ value ~ ")" }})
{%- endmacro %}

{% macro trino__stop_query(message) %}cast(fail({{ message }}) as varchar){% endmacro %}

{% macro trino__from_epoch(seconds) %}from_unixtime({{ seconds }}){% endmacro %}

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
    {% set unordered = column.kind == "nested" or column.type == "json" %}
    {{ return("json_format(cast(" ~ column.sql ~ " as json))" if unordered else column.sql) }}
{% endmacro %}

{% macro trino__reasons_array() %}split(seamgate_reasons, ','){% endmacro %}
