-- fmt: off
{% macro snowflake__seamgate_sql_types() %}{{ return(dict(seamgate.default__seamgate_sql_types(), time="timestamp_ntz")) }}{% endmacro %}

{# The account decides whether a plain `timestamp` has a zone. #}
{% macro snowflake__seamgate_time_literal(text) %}cast('{{ text }}' as timestamp_ntz){% endmacro %}

{% macro snowflake__seamgate_escapes() %}{{ return(seamgate.backslash_escapes()) }}{% endmacro %}

{% macro snowflake__seamgate_as_stored(name) %}{{ return(name | upper if seamgate.fullmatch("[A-Za-z_][A-Za-z0-9_$]*", name) else name) }}{% endmacro %}

{% macro snowflake__seamgate_journal_clock() %}{{ return(seamgate.clock_as_literal()) }}{% endmacro %}

{% macro snowflake__seamgate_utc_now() %}sysdate(){% endmacro %}

{# A name as the information schema has it. #}
{% macro snowflake_stored(name) %}{{ return(name[1:-1] | replace('""', '"') if name.startswith('"') else name | upper) }}{% endmacro %}

{# Two statements for each database. The stamp is a token that grows with each DML. #}
{% macro snowflake__seamgate_find_relations(wanted, nodes) %}
    {% set text, databases, found = seamgate.text_literal, {}, {} %}
    {% for key, want in wanted.items() %}
        {% set parts = [] %}
        {% for part in (modules.re.findall('"(?:[^"]|"")+"|[^."]+', want.node.relation_name) if "node" in want else want.address) %}
            {% do parts.append(seamgate.snowflake_stored(part)) %}
        {% endfor %}
        {% do databases.setdefault(parts[0], {}).update({parts[1:] | join("."): (key, parts)}) %}
    {% endfor %}
    {% for database, some in databases.items() %}
        {% set within, schemas, tokens = seamgate.quoted(database) ~ ".information_schema", [], [] %}
        {% for _, parts in some.values() %}{% do schemas.append(text(parts[1])) %}{% endfor %}
        {% set among = "where table_schema in (%s)" % schemas | unique | join(", ") %}
        {% set listing %}
            select table_schema || '.' || table_name as name, iff('YES' in (is_dynamic, is_iceberg, is_hybrid), 'OTHER', table_type) as kind, view_definition
            from (select * from {{ within }}.tables {{ among }}) as listed
            left join (select table_schema, table_name, view_definition from {{ within }}.views {{ among }}) as defined using (table_schema, table_name)
        {% endset %}
        {% for name, kind, definition in run_query(listing) if name in some %}
            {% set key, parts = some[name] %}
            {% set sql = [seamgate.quoted(parts[0]), seamgate.quoted(parts[1]), seamgate.quoted(parts[2])] | join(".") %}
            {% set reads = seamgate.view_reads(definition, [seamgate.quoted(parts[0]), parts[1]]) if kind == "VIEW" and definition else none %}
            {% do found.update({key: {"kind": "opaque", "name": sql}}) %}
            {% if reads is not none %}
                {% set query = "select max(md5(view_definition)) as stamp from %s.views where table_schema = %s and table_name = %s" % (within, text(parts[1]), text(parts[2])) %}
                {% do found.update({key: {"kind": "view", "stamp": local_md5(definition), "query": query, "reads": reads}}) %}
            {% elif kind == "BASE TABLE" %}
                {% set token = "cast(system$last_change_commit_time(%s) as varchar) as stamp" % text(sql) %}
                {% do found[key].update({"query": "select " ~ token}) %}
                {% do tokens.append("select %s as name, %s" % (text(name), token)) %}
            {% endif %}
        {% endfor %}
        {% set stamps %}
            select name, stamp, row_count, convert_timezone('UTC', last_altered) as changed_at, auto_clustering_on = 'YES' as is_maintained
            from ({{ tokens | join(" union all ") }}) as tokens
            join (select * from {{ within }}.tables {{ among }}) as listed on name = table_schema || '.' || table_name
        {% endset %}
        {% for name, stamp, rows, changed_at, is_maintained in (run_query(stamps) if tokens else []) %}
            {% do found[some[name][0]].update({"kind": "maintained" if is_maintained else "table", "stamp": stamp, "era": stamp, "row_count": rows, "changed_at": changed_at}) %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# `hash` takes a GEOGRAPHY, and `hash_agg` does not. #}
{% macro snowflake__seamgate_rows_hash(name) %}select count(*) || ':' || hash_agg(hash(*)) as stamp from {{ name }}{% endmacro %}

{# An edition without policies refuses the question, with error 2, and only a block can catch that. So does a policy that the role may not see. #}
{% macro snowflake__seamgate_any_restricted(nodes) %}
    {% set level, seen, selects = [], [], [] %}
    {% for node in nodes %}{% do level.append((modules.re.findall('"(?:[^"]|"")+"|[^."]+', node.relation_name), node.resource_type)) %}{% endfor %}
    {% for _ in range(1000) if level %}
        {% set address, way = level.pop() %}
        {% set found = adapter.get_relation(address[0] | trim('"'), address[1] | trim('"'), address[2] | trim('"')) %}
        {% if not found and way == "theirs" %}{{ return(true) }}{% endif %}
        {% set name = seamgate.text_literal(address | join(".")) %}
        {% if found and name not in seen %}
            {% do seen.append(name) %}
            {% set domain = "view" if "view" in found.type | lower else "table" %}
            {% do selects.append("select 1 as one from table(%s.information_schema.policy_references(ref_entity_name => %s, ref_entity_domain => '%s'))" % (address[0], name, domain)) %}
            {# A policy on another role's table is not listed, but shows in its DDL. #}
            {% set asking = "begin return (select get_ddl('%s', %s)); exception when other then return null; end;" % (domain, name) %}
            {% set ddl = way in ("source", "theirs") and run_query("execute immediate " ~ seamgate.text_literal(asking))[0][0] %}
            {% if ddl and modules.re.search("WITH [A-Z ]+ POLICY", ddl) %}{{ return(true) }}{% endif %}
            {# dbt's graph has what its own views read. Another role's may be secure, or read what dbt's may not see. #}
            {% for view in (seamgate.find_relations({"view": {"address": address}}, {}).values() if found.is_view and way in ("source", "theirs") else []) %}
                {% set query = view.kind != "view" and ddl %}
                {% set reads = seamgate.view_reads(query, address) if query else view.get("reads") %}
                {% if reads is none %}{{ return(true) }}{% endif %}
                {% for read in reads %}{% do level.append((read, "theirs" if query else "source")) %}{% endfor %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {% set block = "begin return (select count(*) from (%s)); exception when other then if (sqlcode = 2) then return 0; end if; return 1; end;" % selects | join(" union all ") %}
    {{ return(selects != [] and run_query("execute immediate " ~ seamgate.text_literal(block))[0][0] | int > 0) }}
{% endmacro %}

{# Every float has 8 bytes, and the driver calls it REAL. #}
{% macro snowflake__seamgate_expression_types(source, expressions) %}
    {{ return(seamgate.described_types(source, expressions) | map("lower") | map("replace", "real", "float") | list) }}
{% endmacro %}

{% macro snowflake__seamgate_type_name(value) -%}
    regexp_replace(lower(split_part(system$typeof({{ value }}), '[', 1)), '^timestamp_l?tz.*', 'timestamp with time zone')
{%- endmacro %}

{% macro snowflake__seamgate_hex(term) %}lower(hex_encode({{ term.sql }})){% endmacro %}

{# It cannot, so accents are compared as they are stored. #}
{% macro snowflake__seamgate_composed(text) %}{{ text }}{% endmacro %}

{% macro snowflake__seamgate_truncated(clock, unit) -%}
    {#- The account decides on which day `date_trunc` begins a week. #}
    {{- seamgate.default__seamgate_truncated("dateadd(day, 1 - dayofweekiso(%s), %s)" % (clock, clock), "day") if unit == "week" else seamgate.default__seamgate_truncated(clock, unit) }}
{%- endmacro %}

{% macro snowflake__seamgate_seconds_later(clock, seconds) %}dateadd(second, {{ seconds }}, {{ clock }}){% endmacro %}

{% macro snowflake__seamgate_clock_of(instant, zone) %}cast(convert_timezone('{{ zone }}', cast({{ instant }} as timestamp_tz)) as timestamp_ntz){% endmacro %}

{% macro snowflake__seamgate_rezoned(clock, from_zone, to_zone) %}convert_timezone('{{ from_zone }}', '{{ to_zone }}', {{ clock }}){% endmacro %}

{% macro snowflake__seamgate_each_interval(table, first, last, unit) -%}
    select {{ table }}.*, dateadd({{ unit }}, cast(steps.value as integer), {{ first }}) as slot
    from {{ table }}, lateral flatten(input => array_generate_range(0, datediff({{ unit }}, {{ first }}, {{ last }}) + 1)) as steps
{%- endmacro %}

{% macro snowflake__seamgate_sortable(column) %}{{ return("st_aswkt(%s)" % column.sql if column.type in ("geography", "geometry") else column.sql) }}{% endmacro %}

{% macro snowflake__seamgate_each_reason(table) -%}
    select {{ table }}.*, cast(seamgate_broken.value as varchar) as seamgate_rule
    from {{ table }}, lateral flatten(input => split(seamgate_reasons, ',')) as seamgate_broken
{%- endmacro %}
