-- fmt: off
{% macro trino__seamgate_utc_now() %}cast(current_timestamp(6) at time zone 'UTC' as timestamp(6)){% endmacro %}

{# It has a limit on a query's stages. #}
{% macro trino__seamgate_max_unions() %}{{ return(20) }}{% endmacro %}

{% macro trino__seamgate_find_relations(wanted, nodes) %}
    {% set catalogs = {} %}
    {% for name, connector in run_query("select catalog_name, connector_name from system.metadata.catalogs") %}
        {% do catalogs.update({name: connector}) %}
    {% endfor %}
    {% set selects, text = [], "view_definition || ' -- ' || to_iso8601(from_unixtime(1.7e9)) || to_iso8601(from_unixtime(1.72e9))" %}
    {% set addresses = wanted.values() | map(attribute="address") | list %}
    {% for catalog in addresses | map("first") | map("trim", '"') | map("lower") | unique | select("in", catalogs) %}
        {% set schemas = [] %}
        {% for address in addresses if address[0] | trim('"') | lower == catalog %}{% do schemas.append(seamgate.journal_value(address[1] | trim('"') | lower)) %}{% endfor %}
        {% set within, schemas = adapter.quote(catalog) ~ ".information_schema", schemas | unique | join(", ") %}
        {% set listing %}
            select table_catalog, table_schema, table_name, 'table', null from {{ within }}.tables where table_schema in ({{ schemas }})
            union all
            select table_catalog, table_schema, table_name, 'view', {{ text }} from {{ within }}.views where table_schema in ({{ schemas }})
            union all
            select catalog_name, schema_name, name, 'with storage', null from system.metadata.materialized_views
            where catalog_name = {{ seamgate.journal_value(catalog) }} and schema_name in ({{ schemas }})
        {% endset %}
        {% do selects.append(listing) %}
    {% endfor %}
    {% set found = {} %}
    {# All are listed as tables too, so what says more comes later. #}
    {% for catalog, schema, name, kind, definition in (run_query(selects | join(" union all ") ~ " order by 4") if selects else []) %}
        {% set key, parts = [catalog, schema, name] | join("."), [] %}
        {% for part in (catalog, schema, name) %}{% do parts.append(seamgate.quoted(part)) %}{% endfor %}
        {% set one = {"kind": "table" if kind == "table" and catalogs[catalog] == "iceberg" else "opaque", "name": parts | join(".")} %}
        {% set reads = seamgate.view_reads(definition, [catalog, schema]) if key in wanted and kind == "view" else none %}
        {% if reads is not none %}
            {% set query = "select max(lower(to_hex(md5(to_utf8(%s))))) as stamp from %s.information_schema.views where table_schema = %s and table_name = %s"
                % (text, parts[0], seamgate.journal_value(schema), seamgate.journal_value(name)) %}
            {% set one = {"kind": "view", "stamp": local_md5(definition), "query": query, "reads": reads} %}
        {% endif %}
        {% if key in wanted %}{% do found.update({key: one}) %}{% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# The current snapshot's id, and the columns, which change without one. To merge files is a `replace`, which changes no row. #}
{% macro trino__seamgate_table_stamp(name, previous, is_new_table) %}
    {% set shape = "to_hex(md5(to_utf8(typeof((select seamgate_row.*, 1 from %s as seamgate_row where false)))))" % name %}
    {% set name = name[:-1] if name.endswith('"') else name.rsplit(".", 1) | join('."') %}
    {% set records = "coalesce(cast(element_at(summary, '%s') as bigint), 0)" %}
    select concat(mark, ':', shape) as stamp, mark, row_count, cast(null as bigint) as written_rows, cast(null as bigint) as writers,
        coalesce(previous_at >= coalesce(rewritten_at, previous_at){{ " and strpos(%s, shape) > 0" % previous.stamp if previous }}, false) as has_grown,
        cast(array_min(filter(writes, one -> {{ "coalesce(one > previous_at, true)" if previous else "false" }})) at time zone 'UTC' as timestamp(6)) as first_changed_at,
        cast(array_max(writes) at time zone 'UTC' as timestamp(6)) as changed_at
    from (
        select cast(coalesce(max_by(snapshot_id, committed_at), 0) as varchar) as mark, {{ shape }} as shape,
            coalesce(max_by({{ records % "total-records" }} - {{ records % "total-position-deletes" }}, committed_at), 0) as row_count,
            {#- If the previous one has expired, it came just before its child. #}
            coalesce(
                max(committed_at) filter (where snapshot_id = {{ previous.mark if previous else 0 }}),
                max(committed_at - interval '0.001' second) filter (where parent_id = {{ previous.mark if previous else 0 }})
            ) as previous_at,
            max(committed_at) filter (where operation not in ('append', 'replace')) as rewritten_at,
            array_agg(committed_at) filter (where operation <> 'replace') as writes
        from {{ name ~ '$snapshots"' }}
        where snapshot_id in (select snapshot_id from {{ name ~ '$history"' }} where is_current_ancestor)
    )
{% endmacro %}

{# A row's hash is a sum of its values', so a swap between two rows would cancel out. A map's is not. #}
{% macro trino__seamgate_rows_hash(name) %}
    select concat(cast(count(*) as varchar), ':', coalesce(to_hex(checksum(map(array[1], array[one]))), '')) as stamp
    from (select (select seamgate_row.*) as one from {{ name }} as seamgate_row)
{% endmacro %}

{% macro trino_require_updates() %}
    {% set connector = run_query(
        "select max(connector_name) from system.metadata.catalogs where catalog_name = " ~ seamgate.text_literal(target.database | trim('"') | lower)
    )[0][0] %}
    {% if connector in ("hive", "memory") %}
        {% do exceptions.raise_compiler_error(
            "seamgate keeps its ledger in the target's catalog, %s, whose connector %s cannot update a row. Set the profile's `database` to an Iceberg catalog. Models can stay where they are, with `+database`."
            % (target.database, connector)
        ) %}
    {% endif %}
{% endmacro %}

{#
    Of two statements that add a column at once, Iceberg fails one, and a hook cannot try again.
    So one hook migrates: the one whose name is in the table that they all ask for. The others wait.
#}
{% macro trino__seamgate_complete_ledger(version) %}
    {% if not version %}{% do seamgate.trino_require_updates() %}{{ return(seamgate.default__seamgate_complete_ledger(version)) }}{% endif %}
    {% set claim = seamgate.ledger_table("migrating") %}
    {% do run_query("create table if not exists %s (%s boolean)" % (claim, adapter.quote(invocation_id))) %}
    {% set until = modules.datetime.datetime.now().timestamp() + 30 %}
    {% for _ in range(100000) %}
        {% set claimed_by = adapter.get_columns_in_relation(claim) | map(attribute="name") | list %}
        {% if claimed_by in ([], [invocation_id]) or modules.datetime.datetime.now().timestamp() > until %}
            {% do seamgate.default__seamgate_complete_ledger(version) %}
            {% do run_query("drop table if exists " ~ claim) %}
            {{ return(none) }}
        {% endif %}
    {% endfor %}
{% endmacro %}

{# A cast takes nothing nested, and cuts a real to six digits. #}
{% macro trino__seamgate_spelled(term) -%}
    {{ "if({0} is not null, format('%s', {0}))".format(term.sql) if term.kind == "float" else seamgate.default__seamgate_spelled(term) }}
{%- endmacro %}

{% macro trino__seamgate_stop_query(message) %}cast(fail({{ message }}) as varchar){% endmacro %}

{% macro trino__seamgate_from_epoch(seconds) %}from_unixtime({{ seconds }}){% endmacro %}

{% macro trino__seamgate_clock_of(instant, zone) -%}
    cast(at_timezone(cast({{ instant }} as timestamp(6) with time zone), '{{ zone }}') as timestamp(6))
{%- endmacro %}

{% macro trino__seamgate_rezoned(clock, from_zone, to_zone) %}{{ seamgate.clock_of("with_timezone(%s, '%s')" % (clock, from_zone), to_zone) }}{% endmacro %}

{# A sequence holds at most 10,000 entries, so the steps come in blocks. #}
{% macro trino__seamgate_each_interval(table, first, last, unit) -%}
{% set steps = "date_diff('" ~ unit ~ "', " ~ first ~ ", " ~ last ~ ")" -%}
select {{ table }}.*, slot from {{ table }}
cross join unnest(sequence(0, {{ steps }}, 5000)) as blocks(block)
cross join unnest(transform(
    sequence(block, least(block + 4999, {{ steps }})),
    step -> date_add('{{ unit }}', step, {{ first }})
)) as series(slot)
{%- endmacro %}

{# Some types become JSON only by way of text, and bytes not at all. #}
{% macro trino__seamgate_sortable(column) %}
    {% if (column.kind != "nested" and column.type != "json") or modules.re.search("varbinary[,)]", column.type) %}{{ return(column.sql) }}{% endif %}
    {% set plain = modules.re.sub("\\b(time(stamp)?\\(\\d+\\) with time zone|time\\(\\d+\\)|uuid)(?=[,)])", "varchar", column.type) %}
    {{ return("json_format(cast(%s as json))" % (column.sql if plain == column.type else "cast(%s as %s)" % (column.sql, plain))) }}
{% endmacro %}

{% macro trino__seamgate_each_reason(table) %}select * from {{ table }} cross join unnest(split(seamgate_reasons, ',')) as broken(seamgate_rule){% endmacro %}
