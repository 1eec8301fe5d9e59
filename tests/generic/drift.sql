{% test drift(model) %}
    {{- seamgate.check_config() -}}
    {%- set arguments = kwargs -%}
    {%- if execute -%}
        {{- seamgate.drift_sql(seamgate.drift_seam(model, arguments)) -}}
    {%- endif -%}
{% endtest %}
