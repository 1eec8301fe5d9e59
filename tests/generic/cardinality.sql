{% test cardinality(model) %}
    {{- seamgate.check_config() -}}
    {%- set arguments = kwargs -%}
    {%- if execute -%}
        {%- set seam = seamgate.cardinality_seam(arguments) -%}
        {{-
            seamgate.cardinality_sql(
                seam, none if seamgate.output_is_stale() else model
            )
        -}}
    {%- endif -%}
{% endtest %}
