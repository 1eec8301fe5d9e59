{# The names under which a check stores the parts of a key: key_1, key_2 and so on. #}
{% macro key_columns(parts) %}
    {% set names = [] %}
    {% for part in parts %} {% do names.append("key_" ~ loop.index) %} {% endfor %}
    {{ return(names) }}
{% endmacro %}

{% macro none_is_null(columns) %}
    {{ return(columns | join(" is not null and ") ~ " is not null") }}
{% endmacro %}
