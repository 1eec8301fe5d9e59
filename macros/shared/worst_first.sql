{#
    The last clause of a check. Its limit cuts nothing: Trino ignores an `order by` in
    `create table as` unless it has one. dbt appends its own where the test has that config.
#}
{% macro worst_first(evidence) %}
    {% set limit = (
        "" if config.get("limit") is not none else " limit " ~ (evidence or 1)
    ) %}
    {{ return("order by place" ~ limit) }}
{% endmacro %}
