{% macro generate_schema_name(custom, node) %}
    {{ return(var("scratch")) }}
{% endmacro %}

{% macro default__seamgate_ledger_schema() %}
    {{ return(var("scratch") ~ "_seamgate") }}
{% endmacro %}
