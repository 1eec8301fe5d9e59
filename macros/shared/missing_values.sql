{#
    A term, or NULL where its text is one of `missing_values`. The result keeps the term's type, so
    a number can be missing too (-1, say). A number or a time is not cast to look for `N/A`.
#}
{% macro null_if_missing(term, missing_values) %}
    {% set never_words = term.kind in [
        "integer",
        "decimal",
        "float",
        "date",
        "timestamp",
        "instant",
    ] %}
    {% set literals = [] %}
    {% for value in missing_values if value is not none and term.kind != "nested" %}
        {% if not never_words or modules.re.search(
            "(?i)[0-9]|nan|inf", value | string
        ) %}
            {% do literals.append(seamgate.text_literal(value)) %}
        {% endif %}
    {% endfor %}
    {% if not literals %} {{ return(term.sql) }} {% endif %}
    {% set text = "cast(" ~ term.sql ~ " as " ~ seamgate.sql_type("text") ~ ")" %}
    {% set missing = text ~ " in (" ~ (literals | join(", ")) ~ ")" %}
    {{ return("case when " ~ missing ~ " then null else " ~ term.sql ~ " end") }}
{% endmacro %}
