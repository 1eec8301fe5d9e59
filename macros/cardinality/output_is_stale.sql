{#
    Whether this run rebuilt an input of the current test, but not the model that it is declared
    on. The model's rows then belong to other inputs, or it may not exist at all.

    `dbt test` selects no model and `dbt retry` reports no selection, so both still compare.
#}
{% macro output_is_stale(output) %}
    {% if flags.WHICH == "test" or not output or output.unique_id in selected_resources %}
        {{ return(false) }}
    {% endif %}
    {% if output.config.materialized == "ephemeral" %} {{ return(false) }} {% endif %}
    {% set inputs = model.depends_on.nodes | reject("eq", output.unique_id) | list %}
    {# A view or an ephemeral model changes whenever one of its parents does. #}
    {% set read = seamgate.upstream(inputs, graph.nodes, only_live=true) %}
    {{ return(read | select("in", selected_resources) | list != []) }}
{% endmacro %}
