{# How a node was defined when it ran. python/seamgate/artifacts/fingerprints.py is its twin. #}
{% macro fingerprint(node) %}
    {% set config = node.config %}
    {% if node.resource_type == "test" %}
        {% set parts = [
            none if node.get("test_metadata") else node.checksum.checksum,
            (config.get("severity") or "error") | lower,
            config.get("where"),
            config.get("warn_if"),
            config.get("error_if"),
            config.get("fail_calc"),
        ] %}
    {% else %}
        {% set parts = [
            node.checksum.checksum,
            node.database,
            node.schema,
            node.alias,
            config.materialized,
        ] %}
    {% endif %}
    {{ return(local_md5(parts | map("default", "", true) | join("|"))[:16]) }}
{% endmacro %}
