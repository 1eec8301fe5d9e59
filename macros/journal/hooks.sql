{#
    The package's run hooks. dbt overwrites run_results.json, so they journal each run that
    builds or tests: that it began, on which nodes, each node's result, and the stamps of what it
    touched. They raise if they cannot, because a build that the journal missed is never judged.
#}
{% macro journal_start() %}
    {% if not seamgate.is_journaled() %} {{ return("") }} {% endif %}
    {% do seamgate.open_ledger() %}
    {% set nodes, rows = seamgate.graph_nodes(), [] %}
    {% for id in selected_resources if id.split(".")[0] in ("model", "seed", "snapshot") %}
        {# dbt never reports on an ephemeral model. To select one is to build it anew. #}
        {% set is_ephemeral = nodes[id].config.materialized == "ephemeral" %}
        {% set details = seamgate.attempt_details(nodes[id]) %}
        {% do details.update(seamgate.unbuilt_window(nodes[id])) %}
        {% do rows.append(
            {
                "unique_id": id,
                "status": "ephemeral" if is_ephemeral else "began",
                "details": tojson(details),
            }
        ) %}
    {% endfor %}
    {% do seamgate.journal("began", rows, seamgate.session_details()) %}
    {{ return(seamgate.opening_stamps(nodes)) }}
{% endmacro %}

{% macro journal_end(results) %}
    {% if seamgate.is_journaled(("freshness", "snapshot-freshness", "source")) %}
        {% do seamgate.journal_freshness(results) %}
    {% endif %}
    {% if not seamgate.is_journaled() %} {{ return("") }} {% endif %}
    {# After a hook that fails, dbt skips the later ones, ours among them. It may build on. #}
    {% set ids = results | map(attribute="node.unique_id") | list %}
    {% set is_opened = ids and not modules.re.search(
        "(?m)^operation\\.", ids | join("\n")
    ) %}
    {% do seamgate.open_ledger() if not is_opened %}
    {% set nodes = seamgate.graph_nodes() %}
    {% set details = {
        "inputs": seamgate.test_inputs(nodes.values()),
        "definitions": seamgate.test_definitions(nodes.values()),
    } %}
    {% do details.update(seamgate.session_details()) %}
    {% set names = seamgate.keys_by_word(nodes) %}
    {% for kind, texts in seamgate.inner_run_hooks(nodes).items() if texts %}
        {% do details.update({kind ~ "_reaches": seamgate.hooks_reach(texts, names)}) %}
    {% endfor %}
    {% if is_opened and dbt_version.startswith("1.") %}
        {% do details.update({"has_all_results": true}) %}
    {% endif %}
    {# dbt 2.0 has no run hook in its graph, not even this one. #}
    {% if not nodes.values() | selectattr("resource_type", "eq", "operation") | list %}
        {% do details.update({"are_hooks_hidden": true}) %}
    {% endif %}
    {% do seamgate.journal(
        "ended", seamgate.result_rows(results, nodes, names), details
    ) %}
    {{ return(seamgate.closing_stamps(nodes, results)) }}
{% endmacro %}

{# What `promote` has to repeat of a run. Both hooks journal it, as either may be skipped. #}
{% macro session_details() %}
    {% set given, details = invocation_args_dict, {} %}
    {% if given.get("warn_error") %}
        {% do details.update({"warn_error": true}) %}
        {% elif (given.get("warn_error_options") or {}).get("error") %}
        {% do details.update({"warn_error": given.warn_error_options}) %}
    {% endif %}
    {% set zone = seamgate.session_zone() %}
    {{ return(dict(details, zone=zone) if zone else details) }}
{% endmacro %}

{% macro is_journaled(commands=("build", "run", "test", "seed", "snapshot", "retry")) %}
    {% if not execute or flags.WHICH not in commands %} {{ return(false) }} {% endif %}
    {{ return(seamgate.target_publishes() and seamgate.published_ids() != []) }}
{% endmacro %}

{% macro target_publishes() %}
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
    {{ return(true) }}
{% endmacro %}

{% macro published_ids() %}
    {% set ids = [] %}
    {% for node in graph.nodes.values() if node.resource_type in ("model", "seed", "snapshot") %}
        {% do ids.append(node.unique_id) if seamgate.publish_schema(node) %}
    {% endfor %}
    {{ return(ids) }}
{% endmacro %}

{# None if it is not published. #}
{% macro publish_schema(node) %}
    {% set given = seamgate.node_meta(node).get("seamgate_publish") %}
    {% if not given %} {{ return(none) }} {% endif %}
    {% set named = given | string | trim | trim('"') %}
    {% if named | lower in ("false", "no", "off", "0", "none") %}
        {{ return(none) }}
    {% endif %}
    {% set is_on = named | lower in ("true", "yes", "on", "1") %}
    {{ return(node.schema ~ "_published" if is_on else named) }}
{% endmacro %}

{% macro node_meta(node) %}
    {{ return(node.config.get("meta") or node.get("meta") or {}) }}
{% endmacro %}
