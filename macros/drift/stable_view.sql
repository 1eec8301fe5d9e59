{# What readers query of the tested model; none if this target serves nothing of it. #}
{% macro stable_view(who) %}
    {% set node = graph.nodes.get(model.attached_node or "") %}
    {% if not node or "seamgate_publish" not in seamgate.node_meta(node) %}
        {% do exceptions.raise_compiler_error(
            who
            ~ " compares a model with what is served of it. Declare it on one that has the meta `seamgate_publish`."
        ) %}
    {% endif %}
    {# A named schema is production's, whichever target runs the test. #}
    {% if node.unique_id not in seamgate.published_ids() or not seamgate.target_publishes() %}
        {{ return(none) }}
    {% endif %}
    {% set named = (
        seamgate.node_meta(node).seamgate_publish | string | trim | trim('"')
    ) %}
    {% set schema = (
        node.schema ~ "_published"
        if named | lower in ("true", "yes")
        else named
    ) %}
    {% for spelling in [schema, seamgate.cut_name(schema)] | unique %}
        {% set view = adapter.get_relation(
            target.get("database"), seamgate.as_stored(spelling), node.alias
        ) %}
        {% if view %} {{ return(view) }} {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}
