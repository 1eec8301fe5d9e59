{% test cardinality(model) %}
    {{- seamgate.check_config() -}}
    {%- if execute -%}
        {{- return(seamgate.cardinality_test(model, kwargs) | trim) -}}
    {%- endif -%}
{% endtest %}
