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
    {{ return(seamgate.any_rebuilt(inputs, [])) }}
{% endmacro %}

{# A view or an ephemeral model changes whenever one of its parents does. #}
{% macro any_rebuilt(unique_ids, seen) %}
    {% for id in unique_ids if id in graph.nodes and id not in seen %}
        {% do seen.append(id) %}
        {% set node = graph.nodes[id] %}
        {% if id in selected_resources or (
            seamgate.is_live(node)
            and seamgate.any_rebuilt(node.depends_on.nodes, seen)
        ) %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}
