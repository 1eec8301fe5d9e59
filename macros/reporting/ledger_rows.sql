{# A ledger table for a model to select from: no rows, where nothing has been journaled. #}
{% macro ledger_rows(name) %}
    {% if not execute %} {{ return(name) }} {% endif %}
    {% set table = seamgate.ledger_table(name) %}
    {# A journaled run has just opened the ledger, which dbt's cache may not know of. #}
    {% if seamgate.is_journaled() %} {{ return(table) }} {% endif %}
    {% set has = seamgate.columns_there(table) %}
    {% set values = [] %}
    {% for column, type in seamgate.typed_columns(name).items() %}
        {% set value = "" if column in has else "cast(null as " ~ type ~ ") as " %}
        {% do values.append(value ~ seamgate.own_name(column)) %}
    {% endfor %}
    {% set rest = (
        " from " ~ table
        if has
        else " from (select 1 as one) as one_row where false"
    ) %}
    {{ return("(select " ~ values | join(", ") ~ rest ~ ")") }}
{% endmacro %}
