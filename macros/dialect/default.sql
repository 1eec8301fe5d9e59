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

{# Take back what default privileges have just given on a new table. #}
{% macro close_to_defaults(table) %}{{ return(adapter.dispatch("close_to_defaults", "seamgate")(table)) }}{% endmacro %}
{% macro default__close_to_defaults(table) %}{% endmacro %}

{# What an engine adds to a new ledger's tables. #}
{% macro equip_ledger() %}{{ return(adapter.dispatch("equip_ledger", "seamgate")()) }}{% endmacro %}
{% macro default__equip_ledger() %}{% endmacro %}

{# The time of a journal row. #}
{% macro journal_clock() %}{{ return(adapter.dispatch("journal_clock", "seamgate")()) }}{% endmacro %}
{% macro default__journal_clock() %}{{ seamgate.utc_now() }}{% endmacro %}

{# ---- Stamps ---- #}

{#
    By key, what stands at each of the addresses in `wanted` and can be read. Each has a `kind`:
      table   with its `name` as SQL, for `table_stamp`; `local` if only dbt can write to it now
      view    with a `stamp` of its definition, the `query` for that, and the addresses that it `reads`
      opaque  with its `name`, for `rows_hash`: the engine cannot tell when its rows change
#}
{% macro find_relations(wanted, nodes) %}{{ return(adapter.dispatch("find_relations", "seamgate")(wanted, nodes)) }}{% endmacro %}
{% macro default__find_relations(wanted, nodes) %}{{ return({}) }}{% endmacro %}

{#
    SQL for one row: `stamp`, `row_count`, whether the table `has_grown` from `previous` (all of those
    rows are still there), and the `mark` that the next stamp needs to tell that. Then what the engine
    knows of the writes since `previous`: `written_rows` and `writers`, or `first_changed_at` and `changed_at`.
#}
{% macro table_stamp(name, previous) %}{{ return(adapter.dispatch("table_stamp", "seamgate")(name, previous)) }}{% endmacro %}

{# SQL for a `stamp` that is a hash of the rows, in any order. #}
{% macro rows_hash(name) %}{{ return(adapter.dispatch("rows_hash", "seamgate")(name)) }}{% endmacro %}

{# ---- Columns and keys ---- #}

{# [name, type, whether a stored table has it] for each column; none for a relation that is not listed. #}
{% macro described_columns(relation, source) %}{{ return(adapter.dispatch("described_columns", "seamgate")(relation, source)) }}{% endmacro %}
{% macro default__described_columns(relation, source) %}
    {% set found = [] %}
    {% for column in ([] if relation.is_cte else adapter.get_columns_in_relation(relation)) %}
        {% do found.append([column.name, column.dtype, false]) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{% macro type_name(value) %}{{ return(adapter.dispatch("type_name", "seamgate")(value)) }}{% endmacro %}
{% macro default__type_name(value) %}lower(typeof({{ value }})){% endmacro %}

{# The type in which `=` compares terms of several types, where that is not standard SQL's. #}
{% macro coerced_type(terms) %}{{ return(adapter.dispatch("coerced_type", "seamgate")(terms)) }}{% endmacro %}
{% macro default__coerced_type(terms) %}{{ return(none) }}{% endmacro %}

{# A number as a decimal. A float gives the shortest decimal that names it. #}
{% macro exact_decimal(term, scale) %}{{ return(adapter.dispatch("exact_decimal", "seamgate")(term, scale)) }}{% endmacro %}
{% macro default__exact_decimal(term, scale) %}cast({{ term.sql }} as decimal(38, {{ scale }})){% endmacro %}

{# ---- Text ---- #}

{# A value of any type as text. #}
{% macro spelled(value, kind) %}{{ return(adapter.dispatch("spelled", "seamgate")(value, kind)) }}{% endmacro %}
{% macro default__spelled(value, kind) %}cast({{ value }} as {{ dbt.type_string() }}){% endmacro %}

{% macro matches(text, pattern) %}{{ return(adapter.dispatch("matches", "seamgate")(text, pattern)) }}{% endmacro %}
{% macro default__matches(text, pattern) %}regexp_like({{ text }}, '^({{ pattern }})$'){% endmacro %}

{# With each accent joined to its letter. #}
{% macro composed(text) %}{{ return(adapter.dispatch("composed", "seamgate")(text)) }}{% endmacro %}
{% macro default__composed(text) %}normalize({{ text }}){% endmacro %}

{# An expression of type text that stops the query, with an error that shows `message`. #}
{% macro stop_query(message) %}{{ return(adapter.dispatch("stop_query", "seamgate")(message)) }}{% endmacro %}
{% macro default__stop_query(message) %}cast(cast({{ message }} as integer) as varchar){% endmacro %}

{# ---- Time ---- #}

{% macro from_epoch(seconds) %}{{ return(adapter.dispatch("from_epoch", "seamgate")(seconds)) }}{% endmacro %}
{% macro default__from_epoch(seconds) %}to_timestamp({{ seconds }}){% endmacro %}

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

{# ---- The row contract ---- #}

{# A column in a form that the engine can sort, and so compare. #}
{% macro sortable(column) %}{{ return(adapter.dispatch("sortable", "seamgate")(column)) }}{% endmacro %}
{% macro default__sortable(column) %}{{ column.sql }}{% endmacro %}

{# `seamgate_reasons` as an array. #}
{% macro reasons_array() %}{{ return(adapter.dispatch("reasons_array", "seamgate")()) }}{% endmacro %}
{% macro default__reasons_array() %}string_to_array(seamgate_reasons, ','){% endmacro %}
