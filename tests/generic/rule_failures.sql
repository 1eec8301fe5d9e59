{% test rule_failures(model) %}
    {{- seamgate.check_config() -}}
    {%- set arguments = kwargs -%}
    {%- if execute -%}
        {{-
            seamgate.rule_failures_sql(
                model, seamgate.rule_failures_policy(model, arguments)
            )
        -}}
    {%- endif -%}
{% endtest %}
