{# A user's text as an SQL string, whatever it holds. #}
{% macro text_literal(text) %}
    {% if text is none %} {{ return("null") }} {% endif %}
    {% set sql = namespace(text=text | string) %}
    {% for sign, escaped in seamgate.escapes() %}
        {% set sql.text = sql.text.replace(sign, escaped) %}
    {% endfor %}
    {{ return("'" ~ sql.text ~ "'") }}
{% endmacro %}
