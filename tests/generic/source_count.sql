{% test source_count(model) %}
    {{- seamgate.check_config() -}}
    {%- set arguments = kwargs -%}
    {%- if execute -%}
        {{- seamgate.source_count_sql(seamgate.source_count_seam(model, arguments)) -}}
    {%- endif -%}
{% endtest %}
