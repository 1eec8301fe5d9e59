{% test volume_band(model) %}
    {{- seamgate.check_config(severity="warn") -}}
    {%- set arguments = kwargs -%}
    {%- if execute -%}
        {{- seamgate.volume_band_sql(seamgate.volume_band_seam(model, arguments)) -}}
    {%- endif -%}
{% endtest %}
