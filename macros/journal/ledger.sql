{# Open the ledger. tables.sql lists its tables, and docs/ledger.md describes them. #}
{% macro ledger_table(name) %}
    {{
        return(
            api.Relation.create(
                database=target.get("database"),
                schema=seamgate.as_stored(seamgate.ledger_schema()),
                identifier=seamgate.as_stored(name),
            )
        )
    }}
{% endmacro %}

{% macro is_there(table) %}
    {{
        return(
            adapter.get_relation(table.database, table.schema, table.identifier)
            is not none
        )
    }}
{% endmacro %}

{% macro columns_there(table) %}
    {% set columns = (
        adapter.get_columns_in_relation(table)
        if seamgate.is_there(table)
        else []
    ) %}
    {{ return(columns | map(attribute="name") | map("lower") | list) }}
{% endmacro %}

{# Each column of a ledger table, with its SQL type. #}
{% macro typed_columns(name) %}
    {% set typed = {} %}
    {% for column in seamgate.ledger_columns()[name].split() %}
        {% set column, type = column.split(":") %}
        {% do typed.update({column: seamgate.sql_type(type)}) %}
    {% endfor %}
    {{ return(typed) }}
{% endmacro %}

{# Create the ledger or migrate an older one, and refuse one that a newer seamgate wrote. #}
{% macro open_ledger() %}
    {% set known = "duckdb postgres trino snowflake bigquery spark".split() %}
    {% if target.type not in known + ["databricks"] %}
        {% do exceptions.raise_compiler_error(
            "seamgate cannot publish on %s: it cannot tell when a table's rows change there. It works on: %s. Leave the target %s out of the var seamgate_targets, or take `seamgate_publish` off the models."
            % (target.type, known | join(", "), target.name)
        ) %}
    {% endif %}
    {% do seamgate.before_ledger() %}
    {% set format = seamgate.ledger_table("ledger_format") %}
    {% set version = (
        run_query("select max(version) as version from " ~ format)[0][0]
        if seamgate.is_there(format)
        else none
    ) or 0 %}
    {% if version < seamgate.ledger_format() %}
        {% do seamgate.complete_ledger(version) %}
    {% elif version > seamgate.ledger_format() %}
        {% do exceptions.raise_compiler_error(
            "The ledger in %s has format %s, and this seamgate package writes format %s. Upgrade the package."
            % (format.schema, version, seamgate.ledger_format())
        ) %}
    {% endif %}
{% endmacro %}

{# Add the tables and columns that are missing, as python/seamgate/ledger/format.py does. #}
{% macro complete_ledger(version) %}
    {{ return(adapter.dispatch("seamgate_complete_ledger", "seamgate")(version)) }}
{% endmacro %}

{% macro default__seamgate_complete_ledger(version) %}
    {% set format = seamgate.ledger_table("ledger_format") %}
    {% do seamgate.create_ledger_schema(format.without_identifier()) %}
    {% set created = [] %}
    {% for name in seamgate.ledger_columns() %}
        {% set table = seamgate.ledger_table(name) %}
        {% set has = seamgate.columns_there(table) %}
        {% set missing = [] %}
        {% for column, type in seamgate.typed_columns(name).items() if column not in has %}
            {% do missing.append(seamgate.own_name(column) ~ " " ~ type) %}
        {% endfor %}
        {% if has %}
            {% for typed in missing %}
                {% do seamgate.ledger_execute(
                    "alter table %s add column if not exists %s"
                    % (table, typed)
                ) %}
            {% endfor %}
        {% else %}
            {% do seamgate.ledger_execute(
                "create table if not exists %s (%s) %s"
                % (
                    table,
                    missing | join(", "),
                    seamgate.ledger_table_options(name),
                )
            ) %}
            {% do seamgate.close_to_defaults(table) %}
            {% do created.append(name) %}
        {% endif %}
    {% endfor %}
    {% if "stamps" in created %} {% do seamgate.equip_ledger() %} {% endif %}
    {# Last, so that a ledger with a version is whole. #}
    {% do seamgate.append_rows(
        "ledger_format", [{"version": seamgate.ledger_format()}]
    ) %}
    {% do adapter.commit() %}
{% endmacro %}
