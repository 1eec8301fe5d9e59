{#
    An ephemeral model as a subquery. dbt compiles it only after the macros that read it have run,
    so it is rendered here. None where that could go wrong: for a model that has another package's
    vars or reads its own config, and outside dbt 1.
#}
{% macro ephemeral_source(relation) %}
    {% if seamgate.only_compiling() or not dbt_version.startswith("1.") %}
        {{ return(none) }}
    {% endif %}
    {% set ctes = {} %}
    {% for node in graph.nodes.values() if "__dbt__cte__" ~ node.alias == relation.identifier and node.config.materialized == "ephemeral" %}
        {% if seamgate.add_ctes(node, ctes) %}
            {% set query = "(with %s select * from %s) as seamgate_rows" %}
            {{
                return(
                    query | format(ctes.values() | join(", "), relation.render())
                )
            }}
        {% endif %}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{# Adds the node and its ephemeral parents, parents first. False if one cannot be rendered. #}
{% macro add_ctes(node, ctes) %}
    {% if node.package_name != model.package_name or "config." in node.raw_code %}
        {{ return(false) }}
    {% endif %}
    {% for id in node.depends_on.nodes if id in graph.nodes and id not in ctes %}
        {% set parent = graph.nodes[id] %}
        {% if parent.config.materialized == "ephemeral" and not seamgate.add_ctes(
            parent, ctes
        ) %}
            {{ return(false) }}
        {% endif %}
    {% endfor %}
    {% set cte = seamgate.node_relation(node) ~ " as (\n%s\n)" %}
    {% do ctes.update({node.unique_id: cte | format(seamgate.rendered_model(node))}) %}
    {{ return(true) }}
{% endmacro %}

{# dbt's `ref` takes only the current node's parents. A project's own `ref` calls the builtin. #}
{% macro rendered_model(node) %}
    {% set own = {"model": model, "this": this, "ref": ref} %}
    {% set builtin = builtins.ref %}
    {% do builtins.update({"ref": seamgate.graph_ref}) %}
    {% do context.update(
        {
            "model": node,
            "this": api.Relation.create(node.database, node.schema, node.alias),
            "ref": seamgate.graph_ref if own.ref is sameas builtin else own.ref,
        }
    ) %}
    {% set sql = render(node.raw_code) %}
    {% do context.update(own) %}
    {% do builtins.update({"ref": builtin}) %}
    {{ return(sql) }}
{% endmacro %}
