-- fmt: off
{# Every fragment that differs by engine: its dispatcher, then its portable form. #}

{# ---- The journal ---- #}

{% macro utc_now() %}{{ return(adapter.dispatch("utc_now", "seamgate")()) }}{% endmacro %}
{% macro default__utc_now() %}cast(current_timestamp as timestamp){% endmacro %}

{% macro ledger_schema() %}{{ return(adapter.dispatch("ledger_schema", "seamgate")()) }}{% endmacro %}
{% macro default__ledger_schema() %}{{ target.schema }}_seamgate{% endmacro %}

{% macro create_ledger_schema(schema) %}{{ return(adapter.dispatch("create_ledger_schema", "seamgate")(schema)) }}{% endmacro %}
{% macro default__create_ledger_schema(schema) %}
    {% do seamgate.ledger_execute("create schema if not exists " ~ schema) %}
{% endmacro %}

{# What an engine adds to a new ledger's tables. #}
{% macro equip_ledger() %}{{ return(adapter.dispatch("equip_ledger", "seamgate")()) }}{% endmacro %}
{% macro default__equip_ledger() %}{% endmacro %}

{# ---- Time ---- #}

{% macro type_name(value) %}{{ return(adapter.dispatch("type_name", "seamgate")(value)) }}{% endmacro %}
{% macro default__type_name(value) %}lower(typeof({{ value }})){% endmacro %}

{# What the clock in `zone` shows at an instant, which may be given as text with an offset. #}
{% macro clock_of(instant, zone) %}{{ return(adapter.dispatch("clock_of", "seamgate")(instant, zone)) }}{% endmacro %}
{% macro default__clock_of(instant, zone) %}(cast({{ instant }} as timestamp with time zone) at time zone '{{ zone }}'){% endmacro %}

{# The instant at which the clock in `zone` shows `clock`. #}
{% macro instant_of(clock, zone) %}{{ return(adapter.dispatch("instant_of", "seamgate")(clock, zone)) }}{% endmacro %}
{% macro default__instant_of(clock, zone) %}({{ clock }} at time zone '{{ zone }}'){% endmacro %}

{# A key that is the same for times within one slice of `seconds`. `exact` always is. #}
{% macro epoch_slice(value, seconds, exact) %}{{ return(adapter.dispatch("epoch_slice", "seamgate")(value, seconds, exact)) }}{% endmacro %}
{% macro default__epoch_slice(value, seconds, exact) %}{{ exact }}{% endmacro %}

{# A join that gives each row a `series.slot` for every interval from `first` to `last`. #}
{% macro join_each_interval(first, last, unit) %}{{ return(adapter.dispatch("join_each_interval", "seamgate")(first, last, unit)) }}{% endmacro %}
{% macro default__join_each_interval(first, last, unit) -%}
    cross join lateral generate_series({{ first }}, {{ last }}, interval '1 {{ unit }}') as series(slot)
{%- endmacro %}

{# ---- Keys and sums ---- #}

{# Whether scanning a stored table again costs less than grouping it. #}
{% macro rescans_cheaply() %}{{ return(adapter.dispatch("rescans_cheaply", "seamgate")()) }}{% endmacro %}
{% macro default__rescans_cheaply() %}{{ return(false) }}{% endmacro %}

{# Each value is rounded first, so that the order in which floats are added cannot matter. #}
{% macro decimal_sum(value, scale) %}{{ return(adapter.dispatch("decimal_sum", "seamgate")(value, scale)) }}{% endmacro %}
{% macro default__decimal_sum(value, scale) %}sum(cast({{ value }} as decimal(38, {{ scale }}))){% endmacro %}

{# ---- The row contract ---- #}

{# A column in a form that the engine can sort, and so compare. #}
{% macro sortable(column) %}{{ return(adapter.dispatch("sortable", "seamgate")(column)) }}{% endmacro %}
{% macro default__sortable(column) %}{{ column.sql }}{% endmacro %}

{# How to tell that no row of `reference`, whose rows are distinct, meets `match`. #}
{% macro reference_lookup(reference, match) %}{{ return(adapter.dispatch("reference_lookup", "seamgate")(reference, match)) }}{% endmacro %}
{% macro default__reference_lookup(reference, match) %}
    {{ return({"joined": "left join " ~ reference ~ " on " ~ match, "absent": reference ~ ".seamgate_part_1 is null"}) }}
{% endmacro %}

{# `seamgate_reasons` as an array. #}
{% macro reasons_array() %}{{ return(adapter.dispatch("reasons_array", "seamgate")()) }}{% endmacro %}
{% macro default__reasons_array() %}string_to_array(seamgate_reasons, ','){% endmacro %}
