{# Open the ledger. tables.sql lists its tables, and docs/ledger.md describes them. #}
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
    {{ return(columns | map(attribute="name") | list) }}
{% endmacro %}

{# Each column of a ledger table, with its SQL type. #}
{% macro typed_columns(name) %}
    {% set types = {
        "text": dbt.type_string(),
        "int": "bigint",
        "float": "double precision",
        "time": "timestamp(6)",
        "bool": "boolean",
    } %}
    {% set typed = {} %}
    {% for column in seamgate.ledger_columns()[name].split() %}
        {% set column, type = column.split(":") %}
        {% do typed.update({column: types[type]}) %}
    {% endfor %}
    {{ return(typed) }}
{% endmacro %}

{# Create the ledger or migrate an older one, and refuse one that a newer seamgate wrote. #}
{% macro open_ledger() %}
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
    {{ return(adapter.dispatch("complete_ledger", "seamgate")(version)) }}
{% endmacro %}

{% macro default__complete_ledger(version) %}
    {% set format = seamgate.ledger_table("ledger_format") %}
    {% do seamgate.create_ledger_schema(format.without_identifier()) %}
    {% set created = [] %}
    {% for name in seamgate.ledger_columns() %}
        {% set table = seamgate.ledger_table(name) %}
        {% set has = seamgate.columns_there(table) %}
        {% set missing = [] %}
        {% for column, type in seamgate.typed_columns(name).items() if column not in has %}
            {% do missing.append(adapter.quote(column) ~ " " ~ type) %}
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
                "create table if not exists %s (%s)"
                % (table, missing | join(", "))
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
