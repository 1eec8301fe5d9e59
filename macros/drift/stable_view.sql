{# What readers query of the tested model; none if this target serves nothing of it. #}
{% macro stable_view(who) %}
    {% set node = graph.nodes.get(model.attached_node or "") %}
    {% if not node or "seamgate_publish" not in seamgate.node_meta(node) %}
        {% do exceptions.raise_compiler_error(
            who
            ~ " compares a model with what is served of it. Declare it on one that has the meta `seamgate_publish`."
        ) %}
    {% endif %}
    {% set schema = seamgate.publish_schema(node) %}
    {# A named schema is production's, whichever target runs the test. #}
    {% if not schema or not seamgate.target_publishes() %}
        {{ return(none) }}
    {% endif %}
    {% for spelling in [schema, seamgate.cut_name(schema)] | unique %}
        {% set view = adapter.get_relation(
            target.get("database"), seamgate.as_stored(spelling), node.alias
        ) %}
        {% if view %} {{ return(view) }} {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
