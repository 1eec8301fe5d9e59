{# The results of `dbt source freshness`. An error's text is left out: it can quote a value. #}
{% macro journal_freshness(results) %}
    {% set nodes, rows = seamgate.graph_nodes(), [] %}
    {% for result in results if result.node.unique_id.startswith("source.") and result.status | string | lower != "skipped" %}
        {% set source = nodes[result.node.unique_id] %}
        {% set status = result.status | string | lower %}
        {% set is_measured = status in ("pass", "warn", "error") %}
        {% set limit = (source.get("freshness") or {}).get(
            "warn_after" if status == "warn" else "error_after"
        ) or {} %}
        {% set periods = {"minute": 60, "hour": 3600, "day": 86400} %}
        {% do rows.append(
            {
                "unique_id": source.unique_id,
                "relation": seamgate.relation_key(source),
                "status": status,
                "loaded_at": (
                    result.max_loaded_at.astimezone(modules.pytz.utc)
                    if is_measured and result.max_loaded_at.year >= 1000
                    else none
                ),
                "age_seconds": result.age if is_measured else none,
                "limit_seconds": (
                    limit["count"] * periods[limit.period | string]
                    if limit.get("count") is number and limit.get("period")
                    else none
                ),
            }
        ) %}
    {% endfor %}
    {% if rows %}
        {% do seamgate.open_ledger() %}
        {% do seamgate.append_rows("freshness", rows) %}
        {% do adapter.commit() %}
    {% endif %}
{% endmacro %}
