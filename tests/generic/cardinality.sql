{% test cardinality(model) %}
    {{- seamgate.check_config() -}}
    {%- if execute -%}
        {%- set seam = seamgate.cardinality_seam(kwargs) -%}
        {%- set output = none if seamgate.output_is_stale() else model -%}
        {{- return(seamgate.cardinality_sql(seam, output) | trim) -}}
    {%- endif -%}
{% endtest %}
