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

{# dbt lets a node `ref` only its own parents; for those, `ref` brings --empty and --sample. #}
{% macro called_relation(check, call) %}
    {% if call.kind == "source" %}
        {{ return(source(call.names[0], call.names[1])) }}
    {% endif %}
    {% set node = seamgate.referenced_node(check, call) %}
    {% if node.unique_id in model.depends_on.nodes and node.config.materialized != "ephemeral" %}
        {{ return(ref(node.package_name, node.name, version=node.get("version"))) }}
    {% endif %}
    {{ return(seamgate.node_relation(node)) }}
{% endmacro %}

{% macro graph_ref() %}
    {% set call = seamgate.call_arguments(*varargs, **kwargs) %}
    {{ return(seamgate.node_relation(seamgate.referenced_node(model, call))) }}
{% endmacro %}

{# What `ref` would give for a node of the graph, also under --defer. #}
{% macro node_relation(node) %}
    {% if node.config.materialized == "ephemeral" %}
        {% set cte = api.Relation.create(
            identifier="__dbt__cte__" ~ node.alias, type="cte"
        ) %}
        {{ return(cte.quote(identifier=false)) }}
    {% endif %}
    {% set is_deferred = node.get("defer_relation") and (
        (
            invocation_args_dict.get("favor_state")
            and node.unique_id not in selected_resources
        )
        or not adapter.get_relation(node.database, node.schema, node.alias)
    ) %}
    {% set place = node.defer_relation if is_deferred else node %}
    {{ return(api.Relation.create(place.database, place.schema, place.alias)) }}
{% endmacro %}
