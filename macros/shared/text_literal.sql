{# A user's text as an SQL string, whatever it holds. #}
{% macro text_literal(text) %}
    {% if text is none %} {{ return("null") }} {% endif %}
    {{ return("'" ~ (text | string | replace("'", "''")) ~ "'") }}
{% endmacro %}
