{# Why a check's inputs cannot be measured before the current model is built, if they cannot. #}
{% macro guard_obstacle(check) %}
    {% for id in check.depends_on.nodes if id in graph.nodes and id != model.unique_id %}
        {% set node = graph.nodes[id] %}
        {% if node.config.materialized == "ephemeral" %}
            {{ return("its input " ~ node.name ~ " is ephemeral") }}
        {% elif id in model.depends_on.nodes %}
        {% elif not seamgate.is_upstream(id, model, []) %}
            {{ return(model.name ~ " is not built from its input " ~ node.name) }}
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

{# `render` gives text; the way through JSON keeps lists and numbers. #}
{% macro evaluated(expression) %}
    {{ return(fromjson(render("{{ tojson(" ~ expression ~ ") }}"))) }}
{% endmacro %}

{# The text `ref('orders', v=2)` taken apart, or none for text that calls no ref or source. #}
{% macro relation_call(text) %}
    {% set pattern = (
        "\\s*(?:\\{\\{)?\\s*(ref|source)\\s*\\((.+)\\)\\s*(?:\\}\\})?\\s*"
    ) %}
    {% set found = seamgate.fullmatch(pattern, text) if text is string %}
    {% if not found %} {{ return(none) }} {% endif %}
    {% set call = seamgate.evaluated(
        "seamgate.call_arguments(" ~ found.group(2) ~ ")"
    ) %}
    {% do call.update({"kind": found.group(1)}) %}
    {{ return(call) }}
{% endmacro %}

{% macro call_arguments() %}
    {{
        return(
            {
                "names": varargs | list,
                "version": kwargs.get("v", kwargs.get("version")),
            }
        )
    }}
{% endmacro %}

{% macro referenced_node(check, call) %}
    {% for id in check.depends_on.nodes if id in graph.nodes %}
        {% set node = graph.nodes[id] %}
        {% set version = (
            node.get("latest_version")
            if call.version is none
            else call.version
        ) %}
        {% if call.names in [
            [node.name],
            [node.package_name, node.name],
        ] and node.get("version") | string == version | string %}
            {{ return(node) }}
        {% endif %}
    {% endfor %}
{% endmacro %}

{# dbt lets a model `ref` only its own parents; for those, `ref` brings --defer and --empty. #}
{% macro called_relation(check, call) %}
    {% if call.kind == "source" %}
        {{ return(source(call.names[0], call.names[1])) }}
    {% endif %}
    {% set node = seamgate.referenced_node(check, call) %}
    {% if node.unique_id in model.depends_on.nodes %}
        {{ return(ref(node.package_name, node.name, version=node.get("version"))) }}
    {% endif %}
    {{ return(adapter.get_relation(node.database, node.schema, node.alias)) }}
{% endmacro %}
