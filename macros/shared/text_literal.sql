{# A user's text as an SQL string, whatever it holds. #}
{% macro text_literal(text) %}
    {% if text is none %} {{ return("null") }} {% endif %}
    {% set escapes = [("'", "''")] %}
    {% if seamgate.has_backslash_escapes() %}
        {# Spark replaces `${x}` even inside a literal. #}
        {% set escapes = [
            ("\\", "\\\\"),
            ("'", "\\'"),
            ("\n", "\\n"),
            ("\r", "\\r"),
            ("$", "\\u0024"),
        ] %}
    {% endif %}
    {% set sql = namespace(text=text | string) %}
    {% for sign, escaped in escapes %}
        {% set sql.text = sql.text.replace(sign, escaped) %}
    {% endfor %}
    {{ return("'" ~ sql.text ~ "'") }}
{% endmacro %}
