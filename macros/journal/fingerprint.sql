{# How a node was defined when it ran. python/seamgate/project/artifacts/fingerprints.py is its twin. #}
{% macro fingerprint(node) %}
    {% set config = node.config %}
    {% if node.resource_type == "test" %}
        {# The first part is never empty: dbt 2.0's join would drop it. #}
        {% set parts = [
            (config.get("severity") or "error") | lower,
            none if node.get("test_metadata") else node.checksum.checksum,
            config.get("where"),
            config.get("warn_if"),
            config.get("error_if"),
            config.get("fail_calc"),
        ] %}
        {% do parts.append(config.sql_header) if config.get("sql_header") %}
    {% else %}
        {% set parts = [
            node.checksum.checksum,
            node.database,
            node.schema,
            node.alias,
            seamgate.materialization(node),
        ] %}
    {% endif %}
    {{ return(local_md5(parts | map("default", "", true) | join("|"))[:16]) }}
{% endmacro %}

{# dbt 2.0 gives a seed none. #}
{% macro materialization(node) %}
    {{ return("seed" if node.resource_type == "seed" else node.config.materialized) }}
{% endmacro %}

{% macro built_as(node) %}
    {% set kind, options = seamgate.materialization(node), node.config.get("options") %}
    {% if target.type == "trino" and kind == "materialized_view" %}
        {{ return("live materialized_view") }}
    {% elif target.type == "trino" and kind == "table" and node.config.get(
        "on_table_exists"
    ) == "skip" %}
        {{ return("table built once") }}
    {% endif %}
    {% if kind != "external" or options is not mapping %} {{ return(kind) }} {% endif %}
    {% set given = [] %}
    {% for name, value in options.items() if value | string | lower not in ("false", "0") %}
        {% do given.append(name | lower) %}
    {% endfor %}
    {% set is_folder = "partition_by" in given or "per_thread_output" in given %}
    {{ return("external folder" if is_folder and "overwrite" not in given else kind) }}
{% endmacro %}
