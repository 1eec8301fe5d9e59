{#
    Whether a check reads rows that not every reader may see. It then gives its counts and no keys:
    dbt stores a test's rows under default privileges, and without any policy.
#}
{% macro reads_restricted(check) %}
    {% if seamgate.only_compiling() %} {{ return(false) }} {% endif %}
    {% set ids, nodes = seamgate.parents_of(check) | list, seamgate.graph_nodes() %}
    {% set arguments = check.test_metadata.kwargs %}
    {% if arguments.get("left") is mapping or arguments.get("right") is mapping %}
        {% do ids.extend(seamgate.parents_of(seamgate.checked_model(check))) %}
    {% endif %}
    {% set read = [] %}
    {% for node in seamgate.upstream(ids, nodes, only_live=true).values() %}
        {% if node.get("defer_relation") and node.relation_name %}
            {% set own = seamgate.node_relation(node) | string == node.relation_name %}
            {% do read.append(node if own else dict(node, **node.defer_relation)) %}
        {% elif node.get("relation_name") and node.resource_type != "function" %}
            {% do read.append(node) %}
        {% endif %}
    {% endfor %}
    {{ return(read != [] and seamgate.any_restricted(read)) }}
{% endmacro %}
