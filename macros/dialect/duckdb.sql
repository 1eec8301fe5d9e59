-- fmt: off
{% macro duckdb__seamgate_utc_now() %}make_timestamp(epoch_us(now())){% endmacro %}

{# The clock is that of whichever machine has the file. It never runs back, nor jumps within a run. #}
{% macro duckdb__seamgate_journal_clock() -%}
{% set now, runs = seamgate.utc_now(), seamgate.ledger_table("runs") -%}
greatest(
    {{ now }},
    (select max(recorded_at) + interval 1 microsecond from {{ runs }}),
    (select max(recorded_at) + interval 1 microsecond from {{ seamgate.ledger_table("changes") }}),
    (select max(recorded_at) + interval 1 microsecond from {{ seamgate.ledger_table("freshness") }}),
    (select {{ now }} + max(recorded_at - machine_at) from {{ runs }} where invocation_id = '{{ invocation_id }}')
)
{%- endmacro %}

{% macro duckdb__seamgate_session_zone() %}{{ return(run_query("select max(value) from duckdb_settings() where name = 'TimeZone'")[0][0]) }}{% endmacro %}

{% macro duckdb__seamgate_find_relations(wanted, nodes) %}
    {% set keys = [] %}
    {% for key in wanted %}{% do keys.append(seamgate.journal_value(key)) %}{% endfor %}
    {% set key = "lower(concat_ws('.', database_name, schema_name, name))" %}
    {% set zone = "[to_timestamp(1.7e9), to_timestamp(1.72e9)]::varchar" %}
    {% set listing %}
        select database_name, schema_name, name, is_view, d.type = 'duckdb' and not regexp_matches(sql, '(?i)\browid\b'), md5(sql || {{ zone }}),
            case when is_view and {{ key }} in ({{ keys | join(", ") }})
                then json_serialize_sql(regexp_replace(sql, '^CREATE .*? AS ', '', 's'))::varchar end
        from (
            select database_name, schema_name, table_name as name, false as is_view, sql from duckdb_tables()
            union all
            select database_name, schema_name, view_name, true, sql from duckdb_views() where not internal
        ) join duckdb_databases() as d using (database_name)
    {% endset %}
    {% set standing = {} %}
    {% for row in run_query(listing) %}{% do standing.update({row[:3] | join(".") | lower: row}) %}{% endfor %}
    {% set defined = "from duckdb_functions() where function_type = 'macro' and not internal" %}
    {% set has_views = standing.values() | map(attribute=6) | select | list %}
    {% set macros = run_query("select lower(function_name), macro_definition %s order by 2" % defined).rows if has_views else [] %}
    {% set found = {} %}
    {% for key, want in wanted.items() %}
        {% if seamgate.duckdb_is_external(want.get("node")) %}
            {% do found.update({key: {"kind": "opaque", "name": want.node.relation_name, "is_external": true}}) %}
        {% elif key in standing %}
            {% set database, schema, name, is_view, has_row_ids, definition, tree = standing[key] %}
            {% set parts = [] %}
            {% for part in (database, schema, name) %}{% do parts.append(seamgate.quoted(part)) %}{% endfor %}
            {% set one = {"kind": "local" if has_row_ids and not is_view else "opaque", "name": parts | join(".")} %}
            {% if is_view and seamgate.duckdb_is_external(want.get("node"), "plugin") %}{% do one.update({"kind": "loaded"}) %}
            {% elif is_view and '"error":false' in (tree or "") %}
                {% set reads, more = seamgate.duckdb_reads(tree, database, schema, standing) %}
                {% set names, called = [], [] %}
                {% for macro_name, text in macros if '"function_name":"%s"' % macro_name in tree | lower %}
                    {% do names.append(seamgate.journal_value(macro_name)) %}{% do called.append(text) %}
                {% endfor %}
                {% set further = seamgate.view_reads(called | join(" "), [database]) if called else [] %}
                {% if (not more or more <= seamgate.duckdb_external_calls(want.get("node"), nodes)) and further is not none %}
                    {% set of_macros = " || (select md5(string_agg(macro_definition, '' order by macro_definition)) %s and lower(function_name) in (%s))" % (defined, names | join(", ")) %}
                    {% set query = "select md5(any_value(sql) || %s)%s as stamp from duckdb_views() where (database_name, schema_name, view_name) = (%s, %s, %s)"
                        % (zone, of_macros if called else "", seamgate.journal_value(database), seamgate.journal_value(schema), seamgate.journal_value(name)) %}
                    {% set one = {"kind": "view", "stamp": definition ~ (local_md5(called | join) if called else ""), "query": query, "reads": reads + further} %}
                {% endif %}
            {% endif %}
            {% do found.update({key: one}) %}
        {% endif %}
        {# A model whose files have been deleted is like a table that was dropped. #}
        {% if key in found and found[key].kind == "opaque" and "node" in want and seamgate.keeps_rows(want.node) %}
            {% do found.pop(key) if seamgate.duckdb_read_error(found[key].name).startswith("No files found") %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{% macro duckdb__seamgate_if_readable(found, event) %}{{ return(none if seamgate.duckdb_read_error(found.name) else found) }}{% endmacro %}

{# Planning opens the files, and gives its error as a value. Only an empty plan can always be written as JSON. #}
{% macro duckdb_read_error(name) %}
    {% set query = seamgate.journal_value("select 1 from %s where false" % name) %}
    {{ return(run_query("select json_serialize_plan(%s::varchar, optimize := true) ->> 'error_message'" % query)[0][0] or "") }}
{% endmacro %}

{% macro duckdb_is_external(node, way="external_location") %}
    {% set places = [node.get("meta"), node.get("source_meta"), node.config, node.config.get("meta")] if node and node.resource_type == "source" else [] %}
    {{ return(places | select | selectattr(way) | list != []) }}
{% endmacro %}

{# Each such source is written into the view, and has a stamp of its own. #}
{% macro duckdb_external_calls(view, nodes) %}
    {% set inlined, calls = [view] if view else [], [] %}
    {% for node in inlined %}
        {% for id in seamgate.parents_of(node) if id in nodes %}
            {% set parent = nodes[id] %}
            {% if seamgate.duckdb_is_external(parent) %}{% do calls.extend(node.sources | map("list") | select("eq", [parent.source_name, parent.name])) %}
            {% elif parent.config.get("materialized") == "ephemeral" and parent not in inlined %}{% do inlined.append(parent) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(calls | length) }}
{% endmacro %}

{# From a view's syntax tree: the addresses that it reads, and how many files and functions. #}
{% macro duckdb_reads(tree, database, schema, standing) %}
    {% set reads, more = [], [] %}
    {% set text = '"%s":("(?:[^"\\\\]|\\\\.)*")' %}
    {% set ctes = modules.re.findall(text % "key", tree | lower) %}
    {% for node in tree.split('"type":"TABLE_FUNCTION"')[1:] %}
        {% set name = fromjson(modules.re.search(text % "function_name", node).group(1)) | lower %}
        {% if name not in ("unnest", "range", "generate_series", "json_each", "json_tree") %}{% do more.append(name) %}{% endif %}
    {% endfor %}
    {% for node in tree.split('"type":"BASE_TABLE"')[1:] %}
        {% set said = [] %}
        {% for field in ("catalog_name", "schema_name", "table_name") %}{% do said.append(modules.re.search(text % field, node).group(1) | lower) %}{% endfor %}
        {% if said[1] != '""' or said[2] not in ctes %}
            {% set catalog, within, name = fromjson("[" ~ said | join(",") ~ "]") %}
            {% set there = [] %}
            {% for address in ([catalog or database, within or schema, name], [within or database, "main", name]) if address | join(".") | lower in standing %}
                {% do there.append(address) %}
            {% endfor %}
            {% do reads.append(there[0]) if there else more.append(name) %}
        {% endif %}
    {% endfor %}
    {{ return((reads, more | length)) }}
{% endmacro %}

{# There is no change time, so the rows are hashed. New rows get higher row ids, and are few. #}
{% macro duckdb__seamgate_table_stamp(name, previous, is_new_table) %}
    {% set whole, new = "coalesce(sum(row_hash), 0)", "filter (where row_id > %s)" % (previous and previous.mark) %}
    select concat(count(*), ':', {{ whole }}) as stamp,
        {% if previous %}concat(count(*) - count(*) {{ new }}, ':', {{ whole }} - coalesce(sum(row_hash) {{ new }}, 0)) = {{ previous.stamp }}
        {%- else %}false{% endif %} as has_grown,
        coalesce(max(row_id), -1)::varchar as mark, count(*) as row_count,
        null::bigint as written_rows, null::bigint as writers, null::timestamp as first_changed_at, null::timestamp as changed_at
    from ({{ seamgate.duckdb_row_hashes(name, "rowid") }})
{% endmacro %}

{% macro duckdb__seamgate_rows_hash(name) %}
    select concat(count(*), ':', sum(row_hash)) as stamp from ({{ seamgate.duckdb_row_hashes(name, "0") }})
{% endmacro %}

{#
    Each row's `row_id` and `row_hash`, which covers its type too. `hash` alone takes a 128-bit -1 for 0, an
    empty list for NULL, a month for 30 days, and follows a collation. The cases are settled as it is planned.
#}
{% macro duckdb_row_hashes(name, id) -%}
    select seamgate_id as row_id, hash(xor(hash(*columns(* exclude (seamgate_id, seamgate_type))), seamgate_type)) as row_hash
    from (
        select {{ id }} as seamgate_id, hash(typeof(seamgate_row)) as seamgate_type, case
            when regexp_full_match(typeof(columns(*)), 'BOOLEAN|U?(TINY|SMALL|BIG)?INT(EGER)?|FLOAT|DOUBLE|DATE|TIME[A-Z_ ]*|UUID|BLOB|DECIMAL.(.|1[0-8]),[0-9]+.') then hash(columns(*))
            when regexp_full_match(typeof(columns(*)), 'HUGEINT|DECIMAL[^[]+') then hash(columns(*), try_cast(columns(*) as double))
            else hash(encode(columns(*)::varchar))
        end
        from {{ name }} as seamgate_row
    )
{%- endmacro %}

{# `describe` knows files and views as they are now, but raises for what is absent. #}
{% macro duckdb__seamgate_described_columns(relation, source) %}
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

{% macro duckdb__seamgate_shares_ctes() %}{{ return(true) }}{% endmacro %}

{# Text is read as the other side's type, so '7' and '007' both equal 7. A boolean is 0 or 1. #}
{% macro duckdb__seamgate_coerced_type(terms) %}
    {% set rest = terms | rejectattr("kind", "in", ["text", "boolean"]) | list or terms | rejectattr("kind", "eq", "text") | list %}
    {% set types = rest | map(attribute="type") | unique | list %}
    {% set are_integers = rest | map(attribute="kind") | unique | list == ["integer"] and "text" in terms | map(attribute="kind") %}
    {{ return(types[0] if types | length == 1 else "hugeint" if are_integers else none) }}
{% endmacro %}

{#
    A cast scales a double as a double, which is right unless it is large or near a tie, and far faster
    than going through text. Widening doubles the time of a sum; integers and short decimals need none.
#}
{% macro duckdb__seamgate_exact_decimal(term, scale) %}
    {% set short = seamgate.fullmatch("decimal.([0-9]|1[0-8]), ?([0-9]+).", term.type or "") %}
    {% set direct = seamgate.default__seamgate_exact_decimal(term, scale) %}
    {% set spelled = seamgate.default__seamgate_exact_decimal({"sql": "cast(" ~ term.sql ~ " as varchar)"}, scale) %}
    {% if term.kind == "integer" or (short and short.group(2) | int <= scale) %}{{ return(term.sql) }}
    {% elif term.type == "double" %}
        {% set scaled = term.sql ~ " * 1e" ~ scale %}
        {% set is_safe = "abs(%s) < 1e14 and abs(%s - round(%s)) < 0.45" | format(scaled, scaled, scaled) %}
        {{ return("case when %s then %s else %s end" | format(is_safe, direct, spelled)) }}
    {% endif %}
    {{ return(spelled if term.kind == "float" else direct) }}
{% endmacro %}

{% macro duckdb__seamgate_matches(text, pattern) %}regexp_full_match({{ text }}, '{{ pattern }}'){% endmacro %}

{% macro duckdb__seamgate_composed(text) %}nfc_normalize({{ text }}){% endmacro %}

{% macro duckdb__seamgate_stop_query(message) %}error({{ message }}){% endmacro %}

{# Dates group fastest. An infinite time has no epoch, and must stay apart from NULL. #}
{% macro duckdb__seamgate_epoch_slice(value, seconds, exact) -%}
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
