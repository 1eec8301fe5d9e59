{# The enabled cardinality checks of the current model: those declared on it, or for it. #}
{% macro guarded_checks() %}
    {% set checks = [] %}
    {% for node in graph.nodes.values() | selectattr("resource_type", "eq", "test") if model.unique_id in node.depends_on.nodes %}
        {% set kind = node.get("test_metadata") or {} %}
        {% set name = kind.get("namespace") ~ "." ~ kind.get("name") %}
        {% if name == "seamgate.cardinality" and node.config.enabled %}
            {% if seamgate.checked_model(node).get("unique_id") == model.unique_id %}
                {% do checks.append(node) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(checks | sort(attribute="unique_id")) }}
{% endmacro %}

{# The node whose join a check is about. Empty for a source. #}
{% macro checked_model(check) %}
    {% if check.test_metadata.kwargs.get("for_model") %}
        {{ return(seamgate.argument_node(check, "for_model")) }}
    {% endif %}
    {{ return(graph.nodes.get(check.get("attached_node")) or {}) }}
{% endmacro %}

{# The node that one of a check's arguments refs. Empty for anything else. #}
{% macro argument_node(check, name) %}
    {% set call = seamgate.relation_call(check.test_metadata.kwargs.get(name)) %}
    {% set node = (
        call and call.kind == "ref" and seamgate.referenced_node(check, call)
    ) %}
    {{ return(node if node is mapping else {}) }}
{% endmacro %}

{# Why the nodes that a check joins cannot be measured before the current model is built, if they cannot. #}
{% macro guard_obstacle(inputs) %}
    {% set parents = seamgate.parents_of(model) %}
    {% for node in inputs if node %}
        {% if node.unique_id == model.unique_id %}
            {{ return("its input is the model itself") }}
        {% elif node.unique_id not in parents and node.unique_id not in seamgate.upstream(
            parents, graph.nodes
        ) %}
            {{ return(model.name ~ " is not built from its input " ~ node.name) }}
        {% elif node.config.materialized == "ephemeral" %}
            {% set cte = seamgate.node_relation(node) %}
            {% if node.unique_id not in model.extra_ctes | map(
                attribute="id"
            ) and not seamgate.ephemeral_source(cte) %}
                {{
                    return(
                        "its ephemeral input " ~ node.name ~ " cannot be rendered"
                    )
                }}
            {% endif %}
        {% elif node.unique_id in parents or node.get("defer_relation") %}
        {% elif not adapter.get_relation(node.database, node.schema, node.alias) %}
            {{ return("its input " ~ node.name ~ " is not built in this target") }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{# The graph holds a test's arguments as they were typed; render them as dbt would. #}
{% macro guard_arguments(check) %}
    {% set arguments = {} %}
    {% for name, value in check.test_metadata.kwargs.items() if name not in ["model", "for_model"] %}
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
        {% set found = seamgate.evaluated(whole.group(1)) if whole else render(value) %}
        {# That filter works only where dbt renders the argument itself. #}
        {% set is_list = (
            "as_native" in value
            and found is string
            and found.lstrip().startswith("[")
        ) %}
        {{ return(fromyaml(found) if is_list else found) }}
    {% elif value is mapping %}
        {% set rendered = {} %}
        {% for key in value %}
            {% do rendered.update({key: seamgate.rendered_argument(value[key])}) %}
        {% endfor %}
        {{ return(rendered) }}
    {% elif value is iterable %}
        {% set items = [] %}
        {% for item in value %} {% do items.append(seamgate.rendered_argument(item)) %}
        {% endfor %}
        {{ return(items) }}
    {% endif %}
    {{ return(value) }}
{% endmacro %}
