{#
    The expression, or NULL where its text is one of `missing_values`. The result keeps the
    expression's type, so a number can be missing too (-1, say).
#}
{% macro null_if_missing(expression, missing_values) %}
    {% set literals = [] %}
    {% for value in seamgate.as_list(missing_values) if value is not none %}
        {% do literals.append(seamgate.text_literal(value)) %}
    {% endfor %}
    {% if not literals %} {{ return(expression) }} {% endif %}
    {% set text = "cast(" ~ expression ~ " as " ~ dbt.type_string() ~ ")" %}
    {% set missing = text ~ " in (" ~ (literals | join(", ")) ~ ")" %}
    {{ return("case when " ~ missing ~ " then null else " ~ expression ~ " end") }}
{% endmacro %}
