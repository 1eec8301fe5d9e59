-- fmt: off
{# Every fragment that differs by engine: its dispatcher, then its portable form.
   dbt looks in the root project first, so the dispatched names have a prefix. #}

{# ---- Types, names and literals ---- #}

{# `kind` is text, int, float, bool, or time: one without a zone. #}
{% macro sql_type(kind) %}{{ return(adapter.dispatch("seamgate_sql_types", "seamgate")()[kind]) }}{% endmacro %}
{% macro default__seamgate_sql_types() %}
    {{ return({"text": "varchar", "int": "bigint", "float": "double precision", "time": "timestamp(6)", "bool": "boolean"}) }}
{% endmacro %}

{% macro as_decimal(value, scale) %}{{ return(adapter.dispatch("seamgate_as_decimal", "seamgate")(value, scale)) }}{% endmacro %}
{% macro default__seamgate_as_decimal(value, scale) %}cast({{ value }} as decimal(38, {{ scale }})){% endmacro %}

{# A time without a zone, from ISO text. #}
{% macro time_literal(text) %}{{ return(adapter.dispatch("seamgate_time_literal", "seamgate")(text)) }}{% endmacro %}
{% macro default__seamgate_time_literal(text) %}timestamp '{{ text }}'{% endmacro %}

{# A day that a column of any type of time can be compared with. #}
{% macro day_literal(text) %}{{ return(adapter.dispatch("seamgate_day_literal", "seamgate")(text)) }}{% endmacro %}
{% macro default__seamgate_day_literal(text) %}date '{{ text }}'{% endmacro %}

{# A query that gives these rows, each a list of SQL values. #}
{% macro listed_rows(names, rows) %}{{ return(adapter.dispatch("seamgate_listed_rows", "seamgate")(names, rows)) }}{% endmacro %}
{% macro default__seamgate_listed_rows(names, rows) -%}
    select * from (values
        ({{ rows | map("join", ", ") | join("),\n        (") }})
    ) as listed ({{ names | join(", ") }})
{%- endmacro %}

{# Each sign that a literal cannot hold as it is, with what stands for it, in order. #}
{% macro escapes() %}{{ return(adapter.dispatch("seamgate_escapes", "seamgate")()) }}{% endmacro %}
{% macro default__seamgate_escapes() %}{{ return([("'", "''")]) }}{% endmacro %}
{% macro backslash_escapes() %}{{ return([("\\", "\\\\"), ("'", "\\'"), ("\n", "\\n"), ("\r", "\\r")]) }}{% endmacro %}
{% macro has_backslash_escapes() %}{{ return(seamgate.escapes() | length > 1) }}{% endmacro %}

{# A name of seamgate's making, in the case in which people can write it unquoted. #}
{% macro as_stored(name) %}{{ return(adapter.dispatch("seamgate_as_stored", "seamgate")(name)) }}{% endmacro %}
{% macro default__seamgate_as_stored(name) %}{{ return(name) }}{% endmacro %}
{% macro own_name(name) %}{{ return(adapter.quote(seamgate.as_stored(name))) }}{% endmacro %}

{# ---- The journal ---- #}

{# What follows the columns in the `create table` of a ledger table. #}
{% macro ledger_table_options(name) %}{{ return(adapter.dispatch("seamgate_ledger_table_options", "seamgate")(name)) }}{% endmacro %}
{% macro default__seamgate_ledger_table_options(name) %}{% endmacro %}

{# How many tables one statement may read. #}
{% macro max_unions() %}{{ return(adapter.dispatch("seamgate_max_unions", "seamgate")()) }}{% endmacro %}
{% macro default__seamgate_max_unions() %}{{ return(200) }}{% endmacro %}

{% macro utc_now() %}{{ return(adapter.dispatch("seamgate_utc_now", "seamgate")()) }}{% endmacro %}
{% macro default__seamgate_utc_now() %}cast(current_timestamp as timestamp){% endmacro %}

{% macro ledger_schema() %}{{ return(adapter.dispatch("seamgate_ledger_schema", "seamgate")()) }}{% endmacro %}
{% macro default__seamgate_ledger_schema() %}{{ target.schema }}_seamgate{% endmacro %}

{% macro create_ledger_schema(schema) %}{{ return(adapter.dispatch("seamgate_create_ledger_schema", "seamgate")(schema)) }}{% endmacro %}
{% macro default__seamgate_create_ledger_schema(schema) %}
    {% do seamgate.ledger_execute("create schema if not exists " ~ schema) %}
{% endmacro %}

{# Take back what default privileges have just given on a new table. #}
{% macro close_to_defaults(table) %}{{ return(adapter.dispatch("seamgate_close_to_defaults", "seamgate")(table)) }}{% endmacro %}
{% macro default__seamgate_close_to_defaults(table) %}{% endmacro %}

{# What a run hook has to do before it touches the ledger. #}
{% macro before_ledger() %}{{ return(adapter.dispatch("seamgate_before_ledger", "seamgate")()) }}{% endmacro %}
{% macro default__seamgate_before_ledger() %}{% endmacro %}

{# The run's time zone, on an engine whose command can take it over. #}
{% macro session_zone() %}{{ return(adapter.dispatch("seamgate_session_zone", "seamgate")()) }}{% endmacro %}
{% macro default__seamgate_session_zone() %}{{ return(none) }}{% endmacro %}

{# An error's text, in characters that the database has. #}
{% macro storable(text) %}{{ return(adapter.dispatch("seamgate_storable", "seamgate")(text)) }}{% endmacro %}
{% macro default__seamgate_storable(text) %}{{ return(text) }}{% endmacro %}

{# What an engine adds to a new ledger's tables. #}
{% macro equip_ledger() %}{{ return(adapter.dispatch("seamgate_equip_ledger", "seamgate")()) }}{% endmacro %}
{% macro default__seamgate_equip_ledger() %}{% endmacro %}

{# The time of a journal row. #}
{% macro journal_clock() %}{{ return(adapter.dispatch("seamgate_journal_clock", "seamgate")()) }}{% endmacro %}
{% macro default__seamgate_journal_clock() %}{{ seamgate.utc_now() }}{% endmacro %}

{# For an engine that takes only constants in `values`. #}
{% macro clock_as_literal() %}
    {% set now = run_query("select " ~ seamgate.cast_as(seamgate.utc_now(), "time") ~ " as now")[0][0] %}
    {{ return(seamgate.journal_value(now)) }}
{% endmacro %}

{# ---- Stamps. There is no portable form, but dbt does not parse a dispatch without a default. ---- #}

{#
    By key, what stands at each of the addresses in `wanted` and can be read. Each has a `kind`:
      table   with its `name` as SQL, for `table_stamp`; or with its `stamp`, `row_count`, `changed_at` and `query`.
              `local` if only dbt can write to it now; `maintained` if the engine's own upkeep moves its stamp
      view    with a `stamp` of its definition, the `query` for that, and the addresses that it `reads`
      opaque  with its `name`, for `rows_hash`: the engine cannot tell when its rows change
#}
{% macro find_relations(wanted, nodes) %}{{ return(adapter.dispatch("seamgate_find_relations", "seamgate")(wanted, nodes)) }}{% endmacro %}
{% macro default__seamgate_find_relations(wanted, nodes) %}{% endmacro %}

{#
    SQL for one row: `stamp`, `row_count`, whether the table `has_grown` from `previous` (all of those
    rows are still there), and the `mark` that the next stamp needs to tell that. Then what the engine
    knows of the writes since `previous`: `written_rows` and `writers`, or `first_changed_at` and `changed_at`.
    It `is_new_table` if this run has made it in one statement.
#}
{% macro table_stamp(name, previous, is_new_table=false) %}{{ return(adapter.dispatch("seamgate_table_stamp", "seamgate")(name, previous, is_new_table)) }}{% endmacro %}
{% macro default__seamgate_table_stamp(name, previous, is_new_table) %}{% endmacro %}

{# SQL for a `stamp` that is a hash of the rows, in any order. #}
{% macro rows_hash(name) %}{{ return(adapter.dispatch("seamgate_rows_hash", "seamgate")(name)) }}{% endmacro %}
{% macro default__seamgate_rows_hash(name) %}{% endmacro %}

{# An opaque relation as it was found, perhaps with its `stamp`. None if to hash it would raise, as far as the engine can tell. #}
{% macro if_readable(found, event) %}{{ return(adapter.dispatch("seamgate_if_readable", "seamgate")(found, event)) }}{% endmacro %}
{% macro default__seamgate_if_readable(found, event) %}{{ return(found) }}{% endmacro %}

{# ---- Plans ---- #}

{# SQL that journals the stamps which a query gives, each after the values `ours`. #}
{% macro insert_measured(into, ours, query) %}{{ return(adapter.dispatch("seamgate_insert_measured", "seamgate")(into, ours, query)) }}{% endmacro %}
{% macro default__seamgate_insert_measured(into, ours, query) %}{{ into }} select {{ ours }}, stamps.* from ({{ query }}) as stamps{% endmacro %}

{# These values in a window's `order by`. Left alone, BigQuery and Spark would put NULL first. #}
{% macro nulls_last(values) %}{{ return(adapter.dispatch("seamgate_nulls_last", "seamgate")(values)) }}{% endmacro %}
{% macro default__seamgate_nulls_last(values) %}{% for value in values %}{{ value }} nulls last{{ ", " if not loop.last }}{% endfor %}{% endmacro %}

{# Settings for a check's own transaction. #}
{% macro before_check() %}{{ return(adapter.dispatch("seamgate_before_check", "seamgate")()) }}{% endmacro %}
{% macro default__seamgate_before_check() %}{% endmacro %}

{# Likewise, once it is known to try a condition on up to this many pairs of rows. #}
{% macro before_pairs(pairs) %}{{ return(adapter.dispatch("seamgate_before_pairs", "seamgate")(pairs)) }}{% endmacro %}
{% macro default__seamgate_before_pairs(pairs) %}{% endmacro %}

{# While dbt parses a check that has this config: what else its stored failures need. #}
{% macro stored_as(given) %}{{ return(adapter.dispatch("seamgate_stored_as", "seamgate")(given)) }}{% endmacro %}
{% macro default__seamgate_stored_as(given) %}{% endmacro %}

{# Whether a CTE that is read twice is computed once. #}
{% macro shares_ctes() %}{{ return(adapter.dispatch("seamgate_shares_ctes", "seamgate")()) }}{% endmacro %}
{% macro default__seamgate_shares_ctes() %}{{ return(false) }}{% endmacro %}

{# The end of a `group by` that folds many rows into few. `terms` are the user's among its keys. #}
{% macro by_hashing(terms) %}{{ return(adapter.dispatch("seamgate_by_hashing", "seamgate")(terms)) }}{% endmacro %}
{% macro default__seamgate_by_hashing(terms) %}{% endmacro %}

{# ---- Columns and keys ---- #}

{# A relation as it stands after `from`, so that each column of its `read_table` can be named alone. #}
{% macro from_item(relation, table) %}{{ return(adapter.dispatch("seamgate_from_item", "seamgate")(relation, table)) }}{% endmacro %}
{% macro default__seamgate_from_item(relation, table) %}{{ return(relation) }}{% endmacro %}

{# Whether a reader of dbt's stored failures may be one who cannot see all of these nodes' rows. #}
{% macro any_restricted(nodes) %}{{ return(adapter.dispatch("seamgate_any_restricted", "seamgate")(nodes)) }}{% endmacro %}
{% macro default__seamgate_any_restricted(nodes) %}{{ return(false) }}{% endmacro %}

{# [name, type, whether a stored table has it] for each column; none for a relation that is not listed. #}
{% macro described_columns(relation, source) %}{{ return(adapter.dispatch("seamgate_described_columns", "seamgate")(relation, source)) }}{% endmacro %}
{% macro default__seamgate_described_columns(relation, source) %}
    {% set found = [] %}
    {# Under `--empty` and in a microbatch, a relation is written as a subquery. #}
    {% for column in ([] if relation.is_cte else adapter.get_columns_in_relation(relation.replace(limit=none, event_time_filter=none))) %}
        {% do found.append([column.name, column.dtype, false]) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# The type of each expression on a relation. It reads no row. #}
{% macro expression_types(source, expressions) %}{{ return(adapter.dispatch("seamgate_expression_types", "seamgate")(source, expressions)) }}{% endmacro %}
{% macro default__seamgate_expression_types(source, expressions) %}
    {% set types = [] %}
    {% for sql in expressions %}{% do types.append(seamgate.type_name("term_" ~ loop.index) ~ " as term_" ~ loop.index) %}{% endfor %}
    {% set query = "select %s from (select 1 as one) as one_row left join (%s) as no_rows on true" %}
    {{ return(run_query(query | format(types | join(", "), seamgate.no_rows_of(source, expressions))).rows[0] | list) }}
{% endmacro %}

{# Whether the type that is just called `timestamp` has a zone. #}
{% macro timestamp_is_instant() %}{{ return(adapter.dispatch("seamgate_timestamp_is_instant", "seamgate")()) }}{% endmacro %}
{% macro default__seamgate_timestamp_is_instant() %}{{ return(false) }}{% endmacro %}

{% macro type_name(value) %}{{ return(adapter.dispatch("seamgate_type_name", "seamgate")(value)) }}{% endmacro %}
{% macro default__seamgate_type_name(value) %}lower(typeof({{ value }})){% endmacro %}

{# The type in which `=` compares terms of several types, where that is not standard SQL's. #}
{% macro coerced_type(terms) %}{{ return(adapter.dispatch("seamgate_coerced_type", "seamgate")(terms)) }}{% endmacro %}
{% macro default__seamgate_coerced_type(terms) %}{{ return(none) }}{% endmacro %}

{# The first of these values, in a type that it shares with the rest, which are NULL. #}
{% macro widened(values) %}{{ return(adapter.dispatch("seamgate_widened", "seamgate")(values)) }}{% endmacro %}
{% macro default__seamgate_widened(values) %}coalesce({{ values | join(", ") }}){% endmacro %}

{# A number as a decimal. A float gives the shortest decimal that names it. #}
{% macro exact_decimal(term, scale) %}{{ return(adapter.dispatch("seamgate_exact_decimal", "seamgate")(term, scale)) }}{% endmacro %}
{% macro default__seamgate_exact_decimal(term, scale) %}{{ seamgate.as_decimal(term.sql, scale) }}{% endmacro %}

{# For an engine whose cast gives all of a float's binary digits, and whose text of it is the shortest. #}
{% macro decimal_by_text(term, scale) %}
    {{ return(seamgate.as_decimal(seamgate.cast_as(term.sql, "text") if term.kind == "float" else term.sql, scale)) }}
{% endmacro %}

{# A decimal, for an engine whose decimals can be NaN. That stops the query, as its cast does elsewhere. #}
{% macro finite(decimal) %}{{ return(adapter.dispatch("seamgate_finite", "seamgate")(decimal)) }}{% endmacro %}
{% macro default__seamgate_finite(decimal) %}{{ return(decimal) }}{% endmacro %}

{# ---- Text ---- #}

{# A term of any type as text: what an engine cannot sort, it cannot cast either. Bytes are hex digits, as in evidence. #}
{% macro spelled(term) %}
    {% if term.kind == "binary" %}{{ return(adapter.dispatch("seamgate_hex", "seamgate")(term)) }}{% endif %}
    {{ return(adapter.dispatch("seamgate_spelled", "seamgate")(term)) }}
{% endmacro %}
{% macro default__seamgate_spelled(term) %}{{ seamgate.cast_as(seamgate.sortable(term), "text") }}{% endmacro %}
{% macro default__seamgate_hex(term) %}lower(to_hex({{ term.sql }})){% endmacro %}

{% macro matches(text, pattern) %}{{ return(adapter.dispatch("seamgate_matches", "seamgate")(text, pattern)) }}{% endmacro %}
{% macro default__seamgate_matches(text, pattern) %}regexp_like({{ text }}, '^({{ pattern }})$'){% endmacro %}

{# Without any of `characters` at its start, and if `both` at its end. #}
{% macro strip(text, characters, both=true) %}{{ return(adapter.dispatch("seamgate_strip", "seamgate")(text, characters, both)) }}{% endmacro %}
{% macro default__seamgate_strip(text, characters, both) %}{{ "trim" if both else "ltrim" }}({{ text }}, {{ characters }}){% endmacro %}

{# A value that can share a union with the same column of a release. #}
{% macro uncollated(value, kind) %}{{ return(adapter.dispatch("seamgate_uncollated", "seamgate")(value, kind)) }}{% endmacro %}
{% macro default__seamgate_uncollated(value, kind) %}{{ return(value) }}{% endmacro %}

{# With each accent joined to its letter. #}
{% macro composed(text) %}{{ return(adapter.dispatch("seamgate_composed", "seamgate")(text)) }}{% endmacro %}
{% macro default__seamgate_composed(text) %}normalize({{ text }}){% endmacro %}

{# An expression of type text that stops the query, with an error that shows `message`. #}
{% macro stop_query(message) %}{{ return(adapter.dispatch("seamgate_stop_query", "seamgate")(message)) }}{% endmacro %}
{% macro default__seamgate_stop_query(message) %}cast(cast({{ message }} as integer) as {{ seamgate.sql_type("text") }}){% endmacro %}

{# ---- Time ---- #}

{% macro from_epoch(seconds) %}{{ return(adapter.dispatch("seamgate_from_epoch", "seamgate")(seconds)) }}{% endmacro %}
{% macro default__seamgate_from_epoch(seconds) %}to_timestamp({{ seconds }}){% endmacro %}

{# The start of a time's hour, day, month, or week, which begins on Monday. #}
{% macro truncated(clock, unit) %}{{ return(adapter.dispatch("seamgate_truncated", "seamgate")(clock, unit)) }}{% endmacro %}
{% macro default__seamgate_truncated(clock, unit) %}cast(date_trunc('{{ unit }}', {{ clock }}) as {{ seamgate.sql_type("time") }}){% endmacro %}

{% macro seconds_later(clock, seconds) %}{{ return(adapter.dispatch("seamgate_seconds_later", "seamgate")(clock, seconds)) }}{% endmacro %}
{% macro default__seamgate_seconds_later(clock, seconds) %}({{ clock }} + {{ seconds }} * interval '1' second){% endmacro %}

{# What the clock in `zone` shows at an instant, which may be given as text with an offset. #}
{% macro clock_of(instant, zone) %}{{ return(adapter.dispatch("seamgate_clock_of", "seamgate")(instant, zone)) }}{% endmacro %}
{% macro default__seamgate_clock_of(instant, zone) %}(cast({{ instant }} as timestamp with time zone) at time zone '{{ zone }}'){% endmacro %}

{# What the clock in `to_zone` shows when that in `from_zone` shows `clock`. #}
{% macro rezoned(clock, from_zone, to_zone) %}{{ return(adapter.dispatch("seamgate_rezoned", "seamgate")(clock, from_zone, to_zone)) }}{% endmacro %}
{% macro default__seamgate_rezoned(clock, from_zone, to_zone) %}{{ seamgate.clock_of("(%s at time zone '%s')" % (clock, from_zone), to_zone) }}{% endmacro %}

{# A key that is the same for times within one slice of `seconds`. `exact` always is. #}
{% macro epoch_slice(value, seconds, exact) %}{{ return(adapter.dispatch("seamgate_epoch_slice", "seamgate")(value, seconds, exact)) }}{% endmacro %}
{% macro default__seamgate_epoch_slice(value, seconds, exact) %}{{ exact }}{% endmacro %}

{# A query that gives each row of a table once for every interval from its `first` to its `last`, as `slot`. #}
{% macro each_interval(table, first, last, unit) %}{{ return(adapter.dispatch("seamgate_each_interval", "seamgate")(table, first, last, unit)) }}{% endmacro %}
{% macro default__seamgate_each_interval(table, first, last, unit) -%}
    select * from {{ table }} cross join lateral generate_series({{ first }}, {{ last }}, interval '1 {{ unit }}') as series(slot)
{%- endmacro %}

{# ---- The row contract ---- #}

{# A column in a form that the engine can sort, and so compare. #}
{% macro sortable(column) %}{{ return(adapter.dispatch("seamgate_sortable", "seamgate")(column)) }}{% endmacro %}
{% macro default__seamgate_sortable(column) %}{{ column.sql }}{% endmacro %}

{# A query that gives each row of a table once for each of its `seamgate_reasons`, as `seamgate_rule`. #}
{% macro each_reason(table) %}{{ return(adapter.dispatch("seamgate_each_reason", "seamgate")(table)) }}{% endmacro %}
{% macro default__seamgate_each_reason(table) %}select * from {{ table }} cross join unnest(string_to_array(seamgate_reasons, ',')) as broken(seamgate_rule){% endmacro %}
