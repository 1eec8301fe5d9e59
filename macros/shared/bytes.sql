{# In UTF-8. dbt 2.0's text has no `encode`. #}
{% macro byte_length(text) %}
    {% set escaped = text | urlencode %}
    {{ return(escaped | length - 2 * escaped.count("%")) }}
{% endmacro %}

{# PostgreSQL cuts a name at 63 bytes, and dbt would not find it under the whole. #}
{% macro cut_name(name) %}
    {% for size in range(63, 0, -1) if seamgate.byte_length(name[:size]) <= 63 %}
        {{ return(name[:size]) }}
    {% endfor %}
{% endmacro %}
