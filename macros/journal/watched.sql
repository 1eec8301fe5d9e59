{# Which of the project's nodes a verdict needs stamps of. #}
{% macro graph_nodes() %}
    {% set nodes = {} %}
    {% for part in (graph.nodes, graph.sources, graph.get("functions") or {}) %}
        {% do nodes.update(part) %}
    {% endfor %}
    {{ return(nodes) }}
{% endmacro %}

{# What the journal knows a node's relation by. #}
{% macro relation_key(node) %}
    {{ return(seamgate.address(node) | join(".") | lower | replace('"', "")) }}
{% endmacro %}

{% macro address(node) %}
    {% set name = node.get("identifier") or node.get("alias") or node.name %}
    {{ return([node.get("database") or "", node.get("schema") or "", name]) }}
{% endmacro %}

{% macro parents_of(node) %}
    {{ return((node.get("depends_on") or {}).get("nodes") or []) }}
{% endmacro %}

{# Whether a query on it reads its parents as they are then. #}
{% macro is_live(node) %}
    {% set kind = node.config.get("materialized") %}
    {% set is_view = kind == "view" or (
        kind == "materialized_view" and target.type == "trino"
    ) %}
    {{ return(is_view or seamgate.is_inline(node)) }}
{% endmacro %}

{# Whether it does so without being a table or a view. #}
{% macro is_inline(node) %}
    {{
        return(
            node.resource_type == "function"
            or node.config.get("materialized") in ("ephemeral", "table_function")
        )
    }}
{% endmacro %}

{# The nodes and all that they are built from; or only what a query on them reads. #}
{% macro upstream(ids, nodes, only_live=false) %}
    {% set found = {} %}
    {% set level = namespace(ids=ids) %}
    {% for _ in range(nodes | length) %}
        {% set parents = [] %}
        {% for id in level.ids if id in nodes and id not in found %}
            {% do found.update({id: nodes[id]}) %}
            {% if not only_live or seamgate.is_live(nodes[id]) %}
                {% do parents.extend(seamgate.parents_of(nodes[id])) %}
            {% endif %}
        {% endfor %}
        {% if not parents %} {% break %} {% endif %}
        {% set level.ids = parents %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# All that running these models and tests reads or writes. #}
{% macro touched_by(ids, nodes) %}
    {% set direct = [] %}
    {% for id in ids if id in nodes %}
        {% do direct.extend([id] + seamgate.parents_of(nodes[id])) %}
    {% endfor %}
    {{ return(seamgate.upstream(direct, nodes, only_live=true)) }}
{% endmacro %}

{# The incremental models and snapshots that other runs stamp: this one may have disabled their readers. #}
{% macro once_gated(nodes, gated) %}
    {% set ids = {} %}
    {% for id, node in nodes.items() if id not in gated and seamgate.keeps_rows(node) %}
        {% do ids.update({seamgate.relation_key(node): id}) %}
    {% endfor %}
    {% set keys, found = [], [] %}
    {% for key in ids %} {% do keys.append(seamgate.journal_value(key)) %} {% endfor %}
    {% set query = "select distinct relation from %s where relation in (%s)" % (
        seamgate.ledger_table("stamps"),
        keys | join(", "),
    ) %}
    {% for row in (run_query(query) if keys else []) %}
        {% do found.append(ids[row[0]]) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# A materialization of the project's own may. The twin of `REPLACING` in graph.py. #}
{% macro keeps_rows(node) %}
    {% set replacing = "table external materialized_view dynamic_table".split() %}
    {% set is_built = node.resource_type in (
        "model",
        "snapshot",
    ) and not seamgate.is_live(node) %}
    {{ return(is_built and seamgate.built_as(node) not in replacing) }}
{% endmacro %}

{% macro is_microbatch(node) %}
    {{
        return(
            node.config.materialized == "incremental"
            and node.config.get("incremental_strategy") == "microbatch"
        )
    }}
{% endmacro %}

{# The models and seeds whose tables some of these sources are, with their ancestors, and so on. #}
{% macro behind_sources(gated, nodes) %}
    {% set built, found, levels = {}, {}, [gated] %}
    {% for id, node in nodes.items() if node.resource_type in ("model", "seed", "snapshot") %}
        {% do built.update({seamgate.relation_key(node): id}) %}
    {% endfor %}
    {% for level in levels %}
        {% set ids = [] %}
        {% for node in level.values() if node.resource_type == "source" %}
            {% set id = built.get(seamgate.relation_key(node)) %}
            {% do ids.append(id) if id and id not in gated and id not in found %}
        {% endfor %}
        {% if ids %}
            {% do levels.append(seamgate.upstream(ids, nodes)) %}
            {% do found.update(levels[-1]) %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# The published models and their ancestors; and what the tests that can hold them read. #}
{% macro watched_nodes(nodes) %}
    {% set gated = seamgate.upstream(seamgate.published_ids(), nodes) %}
    {% do gated.update(seamgate.behind_sources(gated, nodes)) %}
    {% do gated.update(seamgate.upstream(seamgate.once_gated(nodes, gated), nodes)) %}
    {% set reads = [] %}
    {% for test in nodes.values() if test.resource_type == "test" %}
        {% set parents = seamgate.parents_of(test) %}
        {% set is_ours = (test.get("test_metadata") or {}).get(
            "namespace"
        ) == "seamgate" %}
        {% set guards = (
            [test.attached_node]
            if test.get("attached_node") and not is_ours
            else parents
        ) %}
        {% set can_hold = (test.config.get("severity") or "error") | lower != "warn" %}
        {% if can_hold and guards | select("in", gated) | list %}
            {% do reads.extend(parents) %}
        {% endif %}
    {% endfor %}
    {{ return((gated, seamgate.upstream(reads, nodes, only_live=true))) }}
{% endmacro %}
