{#
    The package's run hooks. dbt overwrites run_results.json, so they journal each run that
    builds or tests: that it began, on which nodes, and each node's result. They raise if they
    cannot, because a build that the journal missed could be published untested.
#}
{% macro journal_start() %}
    {% if not seamgate.is_journaled() %} {{ return("") }} {% endif %}
    {% do seamgate.open_ledger() %}
    {% set rows = [] %}
    {% for id in selected_resources if id.split(".")[0] in ("model", "seed", "snapshot") %}
        {# dbt never reports on an ephemeral model. To select one is to build it anew. #}
        {% set is_ephemeral = graph.nodes[id].config.materialized == "ephemeral" %}
        {% set status = "ephemeral" if is_ephemeral else "began" %}
        {% do rows.append({"unique_id": id, "status": status}) %}
    {% endfor %}
    {% do seamgate.journal("began", rows) %}
    {{ return("") }}
{% endmacro %}

{% macro journal_end(results) %}
    {% if not seamgate.is_journaled() %} {{ return("") }} {% endif %}
    {% do seamgate.journal("ended", seamgate.result_rows(results)) %}
    {{ return("") }}
{% endmacro %}

{% macro is_journaled() %}
    {% if not execute or flags.WHICH not in (
        "build",
        "run",
        "test",
        "seed",
        "snapshot",
        "retry",
    ) %}
        {{ return(false) }}
    {% endif %}
    {% set targets = var("seamgate_targets", none) %}
    {% if targets is not none %}
        {% set names = (
            (seamgate.as_list(targets) | join(",")).split(",")
            | map("trim")
            | map("lower")
            | list
        ) %}
        {% if target.name | lower not in names %} {{ return(false) }} {% endif %}
    {% endif %}
    {% for node in graph.nodes.values() if node.resource_type in ("model", "seed", "snapshot") %}
        {% set publish = seamgate.node_meta(node).get("seamgate_publish") %}
        {% if publish and publish | string | trim | lower not in ("false", "no") %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}

{% macro node_meta(node) %}
    {{ return(node.config.get("meta") or node.get("meta") or {}) }}
{% endmacro %}
