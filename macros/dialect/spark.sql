-- fmt: off
{% macro spark__seamgate_sql_types() %}{{ return(dict(seamgate.default__seamgate_sql_types(), text="string", float="double", time="timestamp_ntz")) }}{% endmacro %}

{% macro spark__seamgate_time_literal(text) %}timestamp_ntz '{{ text }}'{% endmacro %}

{# It replaces `${x}` even inside a literal. #}
{% macro spark__seamgate_escapes() %}{{ return(seamgate.backslash_escapes() + [("$", "\\u0024")]) }}{% endmacro %}

{% macro spark__seamgate_journal_clock() %}{{ return(seamgate.clock_as_literal()) }}{% endmacro %}

{# With no zone in it: a view would mix its creator's with its reader's. #}
{% macro spark__seamgate_utc_now() %}(timestamp_ntz '1970-01-01' + unix_micros(current_timestamp()) * interval '0.000001' second){% endmacro %}

{# With no format, Spark makes a Hive table, which cannot have a time without a zone. #}
{% macro spark__seamgate_stored_as(given) %}{% do config(file_format="parquet") if target.type == "spark" and not given.get("file_format") %}{% endmacro %}

{#
    Parquet has no update, so an erasure writes one run's or one change's partition again. And a
    reader's connection keeps the list of a table's files, but sees each new partition.
    Jobs append to the journal at once. By default they share a folder for unfinished files, and the
    first to end deletes it. With these options each moves its own file into place, and no more.
#}
{% macro spark__seamgate_ledger_table_options(name) -%}
    using {{ "delta" if target.type == "databricks" else "parquet" }} options (partitionOverwriteMode = 'dynamic'
    {%- if name in seamgate.journal_tables() and target.type == "spark" %}
    {%- for option, value in {"algorithm.version": 2, "cleanup.skipped": "true", "task.cleanup.enabled": "true", "marksuccessfuljobs": "false"}.items() %},
        'mapreduce.fileoutputcommitter.{{ option }}' = '{{ value }}'
    {%- endfor %}
    {%- endif %})
    {%- if "change_id:" in seamgate.ledger_columns().get(name, "") %} partitioned by (change_id){% elif name == "node_results" %} partitioned by (invocation_id){% endif %}
{%- endmacro %}

{# One statement for each schema. In other formats than these, a table's files do not show its rows, and a column `_metadata` hides them. #}
{% macro spark__seamgate_find_relations(wanted, nodes) %}
    {% set schemas, found = {}, {} %}
    {% for key, want in wanted.items() %}
        {# A source may name a catalog with its schema, or a path as its table. No listing has those. #}
        {% if "node" in want and modules.re.search("[.`]", want.address[1:] | join) %}{% do found.update({key: {"kind": "opaque", "name": want.node.relation_name}}) %}
        {% else %}{% do schemas.setdefault(want.address[1] | lower, {}).update({want.address[2] | lower: key}) %}
        {% endif %}
    {% endfor %}
    {% set there = run_query("show schemas").rows | map("first") | list %}
    {% for schema, keys in schemas.items() if schema in there %}
        {% for _, name, _, about in run_query("show table extended in %s like %s" % (seamgate.quoted(schema), seamgate.text_literal(keys | join("|")))) if name in keys %}
            {% set sql = seamgate.quoted(schema) ~ "." ~ seamgate.quoted(name) %}
            {% set view = modules.re.search("(?ms)^View Text: (.*?)\\nView Original Text: ", about) %}
            {% set reads = seamgate.view_reads(view.group(1), ["", schema]) if view else none %}
            {% set has_files = modules.re.search("(?m)^Provider: (parquet|orc|json|csv|avro)$", about) and "\n |-- _metadata:" not in about | lower %}
            {% set one = {"kind": "table" if has_files else "opaque", "name": sql} %}
            {% if reads is not none %}{% set one = {"kind": "view", "stamp": local_md5(view.group(1)), "query": "view " ~ schema ~ "." ~ name, "reads": reads} %}{% endif %}
            {% do found.update({keys[name]: one}) %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# The table's files, when each was written, and the columns that they are read as. It reads no column. #}
{% macro spark__seamgate_table_stamp(name, previous, is_new_table) %}
    {% set stamp = "concat(coalesce(sum(n) {0}, 0), ':', coalesce(sum(cast(xxhash64(path, written, shape) as decimal(38, 0))) {0}, 0))" %}
    {% set utc = "convert_timezone('UTC', cast(timestamp_micros({}) as timestamp_ntz))" %}
    select {{ stamp.format("") }} as stamp,
        {{ (stamp.format("filter (where written <= " ~ previous.mark ~ ")") ~ " = " ~ previous.stamp) if previous else "false" }} as has_grown,
        cast(coalesce(max(written), 0) as string) as mark, coalesce(sum(n), 0) as row_count,
        cast(null as bigint) as written_rows, cast(null as bigint) as writers,
        {{ utc.format("min(written) filter (where written > %s)" % previous.mark if previous else "null") }} as first_changed_at,
        {{ utc.format("max(written)") }} as changed_at
    from (
        select _metadata.file_path as path, unix_micros(_metadata.file_modification_time) as written, max(typeof(struct(*))) as shape, count(*) as n
        from {{ name }} group by _metadata.file_path, _metadata.file_modification_time
    ) as files
{% endmacro %}

{# By default, JSON leaves out microseconds and null fields. #}
{% macro spark_json(value) -%}
    to_json({{ value }}, map('ignoreNullFields', 'false', 'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS', 'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS', 'timeZone', 'UTC'))
{%- endmacro %}

{% macro spark__seamgate_rows_hash(name) %}
    select concat(count(*), ':', coalesce(sum(cast(xxhash64({{ seamgate.spark_json("struct(*)") }}) as decimal(38, 0))), 0)) as stamp from {{ name }}
{% endmacro %}

{% macro spark__seamgate_timestamp_is_instant() %}{{ return(true) }}{% endmacro %}

{#
    Text is read as the other side's type. A decimal meets text or a float as a double.
    In ANSI mode, which is Spark 4's default, every number meets those in a type of 8 bytes.
#}
{% macro spark__seamgate_coerced_type(terms) %}
    {% set types = terms | rejectattr("kind", "eq", "text") | map(attribute="type") | unique | list %}
    {% set kinds = terms | map(attribute="kind") | unique | sort %}
    {% if "decimal" in kinds and ("text" in kinds or "float" in kinds) %}{{ return("double") }}{% endif %}
    {% if kinds in (["integer", "text"], ["float", "text"], ["float", "integer"], ["float", "integer", "text"])
        and run_query("select typeof(coalesce('1', 1)) as met")[0][0] == "bigint" %}
        {{ return("double" if "float" in kinds else "bigint") }}
    {% endif %}
    {{ return(types[0] if types | length == 1 else none) }}
{% endmacro %}

{# `coalesce` would make text of a number, where `=` makes a number of the text. #}
{% macro spark__seamgate_widened(values) %}greatest({{ values | join(", ") }}){% endmacro %}

{% macro spark__seamgate_exact_decimal(term, scale) %}{{ return(seamgate.decimal_by_text(term, scale)) }}{% endmacro %}

{% macro spark__seamgate_strip(text, characters, both) %}trim({{ "both" if both else "leading" }} {{ characters }} from {{ text }}){% endmacro %}

{% macro spark__seamgate_hex(term) %}lower(hex({{ term.sql }})){% endmacro %}

{# It cannot, so accents are compared as they are stored. #}
{% macro spark__seamgate_composed(text) %}{{ text }}{% endmacro %}

{% macro spark__seamgate_stop_query(message) %}cast(raise_error({{ message }}) as string){% endmacro %}

{% macro spark__seamgate_from_epoch(seconds) %}timestamp_seconds({{ seconds }}){% endmacro %}

{# `date_trunc` goes through the session's zone, in which a clock reading may not exist. #}
{% macro spark__seamgate_truncated(clock, unit) -%}
    {% set day = "cast(%s as date)" % clock -%}
    {% if unit == "hour" %}timestampadd(hour, extract(hour from {{ clock }}), cast({{ day }} as timestamp_ntz))
    {%- else %}cast({{ day if unit == "day" else "trunc(%s, '%s')" % (day, unit) }} as timestamp_ntz){% endif %}
{%- endmacro %}

{% macro spark__seamgate_seconds_later(clock, seconds) %}timestampadd(second, {{ seconds }}, {{ clock }}){% endmacro %}

{% macro spark__seamgate_clock_of(instant, zone) -%}
    convert_timezone('UTC', '{{ zone }}', timestamp_ntz '1970-01-01' + unix_seconds(cast({{ instant }} as timestamp)) * interval '1' second)
{%- endmacro %}

{% macro spark__seamgate_rezoned(clock, from_zone, to_zone) %}convert_timezone('{{ from_zone }}', '{{ to_zone }}', {{ clock }}){% endmacro %}

{% macro spark__seamgate_each_interval(table, first, last, unit) -%}
    select *, explode(sequence({{ first }}, greatest({{ first }}, {{ last }}), interval 1 {{ unit }})) as slot from {{ table }}
{%- endmacro %}

{% macro spark__seamgate_sortable(column) %}{{ return(seamgate.spark_json(column.sql) if column.kind == "nested" else column.sql) }}{% endmacro %}

{% macro spark__seamgate_each_reason(table) %}select *, explode(split(seamgate_reasons, ',')) as seamgate_rule from {{ table }}{% endmacro %}
