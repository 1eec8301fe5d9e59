{# Why a check's inputs cannot be measured before the current model is built, if they cannot. #}
{% macro guard_obstacle(check) %}
    {% for id in check.depends_on.nodes if id in graph.nodes and id != model.unique_id %}
        {% set node = graph.nodes[id] %}
        {% if not seamgate.is_upstream(id, model, []) %}
            {{ return(model.name ~ " is not built from its input " ~ node.name) }}
        {% elif node.config.materialized == "ephemeral" %}
            {% if not seamgate.ephemeral_source(seamgate.node_relation(node)) %}
                {{
                    return(
                        "its ephemeral input " ~ node.name ~ " cannot be rendered"
                    )
                }}
            {% endif %}
        {% elif id in model.depends_on.nodes or node.get("defer_relation") %}
        {% elif not adapter.get_relation(node.database, node.schema, node.alias) %}
            {{ return("its input " ~ node.name ~ " is not built in this target") }}
        {% endif %}
    {% endfor %}
    {% for side in ["left", "right"] %}
        {% set call = seamgate.relation_call(check.test_metadata.kwargs.get(side)) %}
        {% if call and call.kind == "ref" and seamgate.referenced_node(
            check, call
        ).unique_id == model.unique_id %}
            {{ return("its input is the model itself") }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{% macro is_upstream(id, node, seen) %}
    {% for parent in node.depends_on.get("nodes", []) if parent in graph.nodes and parent not in seen %}
        {% do seen.append(parent) %}
        {% if parent == id or seamgate.is_upstream(id, graph.nodes[parent], seen) %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}

{# The graph holds a test's arguments as they were typed; render them as dbt would. #}
{% macro guard_arguments(check) %}
    {% set arguments = {} %}
    {% for name, value in check.test_metadata.kwargs.items() if name != "model" %}
        {% set call = seamgate.relation_call(value) %}
        {% do arguments.update(
            {
                name: (
                    seamgate.called_relation(check, call)
                    if call
                    else seamgate.rendered_argument(value)
                )
            }
        ) %}
    {% endfor %}
    {{ return(arguments) }}
{% endmacro %}

{% macro rendered_argument(value) %}
    {% if value is string %}
        {% set call = seamgate.fullmatch(
            "\\s*((?:env_var|var)\\s*\\(.+\\))\\s*", value
        ) %}
        {% set whole = call or seamgate.fullmatch(
            "\\{\\{-?((?:(?!\\}\\}).)+?)-?\\}\\}", value
        ) %}
        {{ return(seamgate.evaluated(whole.group(1)) if whole else render(value)) }}
    {% elif value is iterable and value is not mapping %}
        {% set items = [] %}
        {% for item in value %} {% do items.append(seamgate.rendered_argument(item)) %}
        {% endfor %}
        {{ return(items) }}
    {% endif %}
    {{ return(value) }}
{% endmacro %}
