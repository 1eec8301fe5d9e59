{# `kind` is one of `sql_type`'s. #}
{% macro cast_as(value, kind) %}
    {{ return("cast(" ~ value ~ " as " ~ seamgate.sql_type(kind) ~ ")") }}
{% endmacro %}
