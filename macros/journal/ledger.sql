{# The ledger's tables. The first journaled run creates them; docs/ledger.md describes them. #}
{% macro ledger_columns() %}
    {{
        return(
            {
                "runs": "invocation_id, event, command, target_name, dbt_version, partial_kind, settings, machine_at:time, recorded_at:time",
                "node_results": "invocation_id, unique_id, status, started_at:time, completed_at:time, failures:int, message, fingerprint, details",
                "changes": "change_id:int, recorded_at:time, kind, release:int, invocation_id, author, reason, horizon",
                "intents": "change_id:int, recorded_at:time, phase, part:int, parts:int, plan",
                "releases": "change_id:int, recorded_at:time, release:int, kind, origin:int, unique_id, model, view_schema, view_name, table_name, invocation_id, built_at:time, has_rows:bool, grants",
                "verdicts": "change_id:int, recorded_at:time, unique_id, model, invocation_id, outcome, view_schema, group_name, owner, grain, max_age_seconds:int, open_checks, warnings",
                "holds": "change_id:int, recorded_at:time, unique_id, model, invocation_id, build_status, is_latest:bool, reason, message, subject, check_id, result_invocation_id, failures:int, upstream_id, upstream_invocation_id, evidence, is_final:bool, override_id:int",
                "measurements": "change_id:int, recorded_at:time, measured_at:time, invocation_id, check_id, check_identity, check_type, unique_id, model, status, failures:int, declaration, totals, evidence",
                "totals": "change_id:int, recorded_at:time, invocation_id, check_id, measure, amount:float, amount_text",
                "release_checks": "change_id:int, recorded_at:time, table_name, check_id, invocation_id",
                "declarations": "change_id:int, recorded_at:time, kind, unique_id, model, subject, fingerprint, declaration, summary",
                "overrides": "change_id:int, recorded_at:time, unique_id, model, invocation_id, author, reason, expires_at:time, accepted",
                "objects": "change_id:int, recorded_at:time, event, kind, object_schema, object_name, unique_id, invocation_id, check_id, row_count:int, is_cut:bool",
                "ledger_format": "version:int",
            }
        )
    }}
{% endmacro %}

{# Each column of a ledger table as its quoted name and its SQL type. #}
{% macro typed_columns(name) %}
    {% set types = {
        "text": dbt.type_string(),
        "int": "bigint",
        "float": "double precision",
        "time": "timestamp(6)",
        "bool": "boolean",
    } %}
    {% set typed = [] %}
    {% for column in seamgate.ledger_columns()[name].split(", ") %}
        {% set parts = (column ~ ":text").split(":") %}
        {% do typed.append([adapter.quote(parts[0]), types[parts[1]]]) %}
    {% endfor %}
    {{ return(typed) }}
{% endmacro %}

{% macro ledger_table(name) %}
    {{
        return(
            api.Relation.create(
                database=target.database,
                schema=seamgate.ledger_schema(),
                identifier=name,
            )
        )
    }}
{% endmacro %}

{# Create the ledger if there is none, and refuse one that a newer seamgate wrote. #}
{% macro open_ledger() %}
    {% set format = seamgate.ledger_table("ledger_format") %}
    {% set exists = adapter.get_relation(
        format.database, format.schema, format.identifier
    ) %}
    {% set version = (
        run_query("select max(version) as version from " ~ format)[0][0]
        if exists
        else none
    ) %}
    {% if version is none %} {% do seamgate.create_ledger() %}
    {% elif version > 1 %}
        {% do exceptions.raise_compiler_error(
            "The ledger in "
            ~ format.schema
            ~ " has format "
            ~ version
            ~ ", and this seamgate package writes format 1. Upgrade the package."
        ) %}
    {% endif %}
{% endmacro %}

{% macro create_ledger() %}
    {% set format = seamgate.ledger_table("ledger_format") %}
    {% do seamgate.create_ledger_schema(format.without_identifier()) %}
    {% for name in seamgate.ledger_columns() %}
        {% set typed = seamgate.typed_columns(name) | map("join", " ") %}
        {% do seamgate.ledger_execute(
            "create table if not exists "
            ~ seamgate.ledger_table(name)
            ~ " ("
            ~ typed
            | join(", ") ~ ")"
        ) %}
    {% endfor %}
    {% do seamgate.equip_ledger() %}
    {# Last, so that a ledger with a version is whole. #}
    {% do seamgate.ledger_execute("insert into " ~ format ~ " values (1)") %}
    {% do adapter.commit() %}
{% endmacro %}
