{# Python's re.fullmatch. The one in dbt 2.0 gives no groups, and tries only the first alternative. #}
{% macro fullmatch(pattern, text) %}
    {{ return(modules.re.match("(?:" ~ pattern ~ ")(?![\\s\\S])", text)) }}
{% endmacro %}
