{% test reconciliation(model) %}
    {{- seamgate.check_config() -}}
    {%- if execute -%}
        {%- set equation = seamgate.reconciliation_equation(kwargs) -%}
        {{- return(seamgate.reconciliation_sql(equation) | trim) -}}
    {%- endif -%}
{% endtest %}
