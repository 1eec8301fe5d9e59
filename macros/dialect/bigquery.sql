-- fmt: off
{% macro bigquery__seamgate_sql_types() %}{{ return({"text": "string", "int": "int64", "float": "float64", "time": "datetime", "bool": "bool"}) }}{% endmacro %}

{# `numeric` has 29 whole digits and 9 places. #}
{% macro bigquery__seamgate_as_decimal(value, scale) %}round(cast({{ value }} as bignumeric), {{ scale }}){% endmacro %}

{% macro bigquery__seamgate_exact_decimal(term, scale) %}{{ return(seamgate.decimal_by_text(term, scale)) }}{% endmacro %}

{% macro bigquery__seamgate_time_literal(text) %}datetime '{{ text }}'{% endmacro %}

{# A date is not compared with a timestamp, but text takes the column's type. #}
{% macro bigquery__seamgate_day_literal(text) %}'{{ text }}'{% endmacro %}

{% macro bigquery__seamgate_listed_rows(names, rows) -%}
    select * from unnest([
    {%- for row in rows %}
        struct({% for name in names %}{{ row[loop.index0] }} as {{ name }}{{ ", " if not loop.last }}{% endfor %}){{ "," if not loop.last }}
    {%- endfor %}
    ])
{%- endmacro %}

{% macro bigquery__seamgate_escapes() %}{{ return(seamgate.backslash_escapes()) }}{% endmacro %}

{% macro bigquery__seamgate_utc_now() %}datetime(current_timestamp(), 'UTC'){% endmacro %}

{# In the profile's location. Without one it would be in the US, wherever the target's dataset is. #}
{% macro bigquery__seamgate_create_ledger_schema(schema) %}
    {% set home = schema.replace_path(schema=target.schema) %}
    {% set beside = [] if target.location else adapter.list_relations_without_caching(home) | rejectattr("type", "eq", "function") | list %}
    {% if not beside %}{{ return(adapter.create_schema(schema)) }}{% endif %}
    {% set location = seamgate.text_literal(adapter.get_bq_table(beside[0]).location) %}
    {% do seamgate.ledger_execute("create schema if not exists %s options (location = %s)" % (schema, location)) %}
{% endmacro %}

{#
    From the API, with no query. Rows in the streaming buffer do not move `modified`. The command
    asks the API too, for a `query` that is `table` and an id.
#}
{% macro bigquery__seamgate_find_relations(wanted, nodes) %}
    {% set found, datasets = {}, {} %}
    {% for key, want in wanted.items() %}
        {% set relation = api.Relation.create(want.address[0], want.address[1], want.address[2]) %}
        {% set table = adapter.get_bq_table(relation) %}
        {% if table is not none %}
            {% set reads = seamgate.bigquery_reads(table, want.address, datasets) if table.table_type == "VIEW" else none %}
            {% set modified = table.modified.astimezone(modules.pytz.utc) %}
            {% set one = {"stamp": modified.strftime("%Y-%m-%d %H:%M:%S.%f"), "query": "table " ~ want.address | join(".")} %}
            {% if reads is not none %}{% do one.update({"kind": "view", "reads": reads}) %}
            {% elif table.table_type in ("TABLE", "SNAPSHOT") and not table.streaming_buffer and "*" not in key %}
                {% do one.update({"kind": "table", "era": one.stamp, "row_count": table.num_rows, "changed_at": modified}) %}
            {% else %}{% set one = {"kind": "opaque", "name": "(%s)" % seamgate.bigquery_rows(relation, table)} %}
            {% endif %}
            {% do found.update({key: one}) %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{#
    What a view reads. None if that is in a dataset which dbt's role may not see, as beneath an authorized
    view: to ask for such a table would stop the run. `datasets` keeps the others between calls.
#}
{% macro bigquery_reads(view, address, datasets) %}
    {% if not datasets %}
        {% for node in seamgate.graph_nodes().values() %}{% do datasets.update({node.database ~ "." ~ node.schema: true}) %}{% endfor %}
        {% for name in adapter.list_schemas(target.database) %}{% do datasets.update({target.database ~ "." ~ name: true}) %}{% endfor %}
    {% endif %}
    {% set query = view.view_query or view.mview_query %}
    {% set found, reads = seamgate.view_reads(query, address), [] %}
    {% for read in found or [] %}
        {# In `join o.items`, the first part is an alias: it also stands alone, and never after a project. #}
        {% set first = modules.re.escape(read[1] if read[0] == address[0] else read[0]) %}
        {% set is_array = modules.re.search("\\b%s\\b(?!`?[.-])" % first, query) and not modules.re.search("[.`]%s`?[.]" % first, query) %}
        {% if read[:2] | join(".") in datasets %}{% do reads.append(read) %}
        {% elif not is_array %}{{ return(none) }}
        {% endif %}
    {% endfor %}
    {{ return(none if found is none else reads) }}
{% endmacro %}

{# A query for all of its rows, with the filter on its partitions that it may require. #}
{% macro bigquery_rows(relation, table, columns="*") %}
    {% set partitions = table.time_partitioning or table.range_partitioning %}
    {% set column = adapter.quote(partitions.field or "_PARTITIONTIME") if partitions and table.require_partition_filter %}
    {{ return("select %s from %s as seamgate_rows where %s" % (columns, relation, "{0} is null or {0} is not null".format(column) if column else "true")) }}
{% endmacro %}

{% macro bigquery__seamgate_rows_hash(name) %}
    select concat(cast(count(*) as string), ':', cast(coalesce(sum(cast(farm_fingerprint(to_json_string(seamgate_row)) as numeric)), 0) as string)) as stamp
    from {{ name }} as seamgate_row
{% endmacro %}

{# Jinja cannot list row access policies, but a query on a table that has one reports no bytes. #}
{% macro bigquery__seamgate_any_restricted(nodes) %}
    {% set level, seen, probes, datasets = [], [], [], {} %}
    {% for node in nodes %}{% do level.append(seamgate.address(node)) %}{% endfor %}
    {% for _ in range(1000) if level %}
        {% set address = level.pop() %}
        {% set relation = api.Relation.create(address[0], address[1], address[2]) %}
        {% set table = none if address in seen else adapter.get_bq_table(relation) %}
        {% do seen.append(address) %}
        {% if table is none %}
        {% elif table.table_type in ("VIEW", "MATERIALIZED_VIEW") %}
            {% set reads = seamgate.bigquery_reads(table, address, datasets) %}
            {% if reads is none and seamgate.view_reads(table.view_query or table.mview_query, address) %}{{ return(true) }}{% endif %}
            {% do level.extend(reads or []) %}
        {% elif modules.re.search('"policyTags": {"names": \\["', tojson(table.to_api_repr().schema)) %}{{ return(true) }}
        {% else %}{% do probes.append("(%s limit 0)" % seamgate.bigquery_rows(relation, table, "1")) %}
        {% endif %}
    {% endfor %}
    {{ return(probes != [] and adapter.execute(probes | join(" union all "))[0].bytes_processed is none) }}
{% endmacro %}

{# It takes a column that has its table's name for the whole row. #}
{% macro bigquery__seamgate_from_item(relation, table) %}
    {% set is_hidden = table.label | lower in table.columns | map(attribute="name") | map("lower") | list %}
    {{ return("(select * from %s) as seamgate_side" % relation if is_hidden else relation) }}
{% endmacro %}

{# `data_type` tells an array from its elements. #}
{% macro bigquery__seamgate_described_columns(relation, source) %}
    {% set found = [] %}
    {% for column in ([] if relation.is_cte else adapter.get_columns_in_relation(relation)) %}
        {% do found.append([column.name, column.data_type, false]) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{% macro bigquery__seamgate_expression_types(source, expressions) %}{{ return(seamgate.described_types(source, expressions)) }}{% endmacro %}

{% macro bigquery__seamgate_timestamp_is_instant() %}{{ return(true) }}{% endmacro %}

{% macro bigquery__seamgate_matches(text, pattern) %}regexp_contains({{ text }}, '^({{ pattern }})$'){% endmacro %}

{% macro bigquery__seamgate_stop_query(message) %}error({{ message }}){% endmacro %}

{% macro bigquery__seamgate_from_epoch(seconds) %}timestamp_seconds({{ seconds }}){% endmacro %}

{% macro bigquery__seamgate_truncated(clock, unit) -%}
    {% set monday = "datetime_sub(%s, interval mod(extract(dayofweek from %s) + 5, 7) day)" % (clock, clock) -%}
    cast(datetime_trunc({{ monday ~ ", day" if unit == "week" else clock ~ ", " ~ unit }}) as datetime)
{%- endmacro %}

{% macro bigquery__seamgate_seconds_later(clock, seconds) %}datetime_add({{ clock }}, interval {{ seconds }} second){% endmacro %}

{% macro bigquery__seamgate_clock_of(instant, zone) %}datetime(cast({{ instant }} as timestamp), '{{ zone }}'){% endmacro %}

{% macro bigquery__seamgate_rezoned(clock, from_zone, to_zone) %}datetime(timestamp({{ clock }}, '{{ from_zone }}'), '{{ to_zone }}'){% endmacro %}

{% macro bigquery__seamgate_each_interval(table, first, last, unit) -%}
    {% set part, size = ("day", 7) if unit == "week" else (unit, 1) -%}
    select {{ table }}.*, datetime_add({{ first }}, interval step {{ part }}) as slot
    from {{ table }} cross join unnest(generate_array(0, datetime_diff({{ last }}, {{ first }}, {{ part }}), {{ size }})) as step
{%- endmacro %}

{# It refuses `nulls last` in the window of an aggregate. #}
{% macro bigquery__seamgate_nulls_last(values) %}{% for value in values %}({{ value }}) is null, {{ value }}{{ ", " if not loop.last }}{% endfor %}{% endmacro %}

{% macro bigquery__seamgate_sortable(column) %}
    {{ return("to_json_string(%s)" % column.sql if column.kind == "nested" or column.type in ("json", "geography") else column.sql) }}
{% endmacro %}

{% macro bigquery__seamgate_each_reason(table) -%}
    select {{ table }}.*, seamgate_rule from {{ table }} cross join unnest(split(seamgate_reasons, ',')) as seamgate_rule
{%- endmacro %}
