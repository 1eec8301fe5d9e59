{# A ledger table for a model to select from: no rows, where nothing has been journaled. #}
{% macro ledger_rows(name) %}
    {% if not execute %} {{ return(name) }} {% endif %}
    {% set table = seamgate.ledger_table(name) %}
    {# A journaled run has just opened the ledger, which dbt's cache may not know of. #}
    {% if seamgate.is_journaled() or seamgate.is_there(table) %}
        {{ return(table) }}
    {% endif %}
    {% set nulls = [] %}
    {% for column, type in seamgate.typed_columns(name).items() %}
        {% do nulls.append("cast(null as " ~ type ~ ") as " ~ adapter.quote(column)) %}
    {% endfor %}
    {{ return("(select " ~ nulls | join(", ") ~ " where false)") }}
{% endmacro %}
