{# A ledger table for a model to select from: no rows, where nothing has been journaled. #}
{% macro ledger_rows(name) %}
    {% if not execute %} {{ return(name) }} {% endif %}
    {% set table = seamgate.ledger_table(name) %}
    {# A journaled run has just opened the ledger, which dbt's cache may not know of. #}
    {% if seamgate.is_journaled() or adapter.get_relation(
        table.database, table.schema, table.identifier
    ) %}
        {{ return(table) }}
    {% endif %}
    {% set types = {
        "int": "bigint",
        "float": "double precision",
        "time": "timestamp(6)",
        "bool": "boolean",
    } %}
    {% set nulls = [] %}
    {% for column in seamgate.ledger_columns()[name].split(", ") %}
        {% set label, _, kind = column.partition(":") %}
        {% set type = types.get(kind, dbt.type_string()) %}
        {% do nulls.append("cast(null as " ~ type ~ ") as " ~ adapter.quote(label)) %}
    {% endfor %}
    {{ return("(select " ~ nulls | join(", ") ~ " where false)") }}
{% endmacro %}
