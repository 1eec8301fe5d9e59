{#
    The totals that one of seamgate's checks has stored, as text. Those of a failure say which rows
    it was about, and the next run of the check overwrites them, perhaps before any promotion.
#}
{% macro stored_totals(node, result) %}
    {% set is_ours = (node.get("test_metadata") or {}).get("namespace") == "seamgate" %}
    {% set how = node.config.get("store_failures_as") or (
        node.config.get("store_failures") and "table"
    ) %}
    {% if not is_ours or how != "table" %} {{ return({}) }} {% endif %}
    {% set table = api.Relation.create(node.database, node.schema, node.alias) %}
    {% set stored = (
        adapter.get_columns_in_relation(table) | map(attribute="name") | list
    ) %}
    {% set names = stored | map("lower") | list %}
    {% set columns, totals = [], {} %}
    {% for name in stored[: names.index("problem") if "problem" in names else 0] %}
        {% do columns.append(
            seamgate.cast_as(adapter.quote(name), "text")
            ~ " as total_"
            ~ loop.index
        ) %}
    {% endfor %}
    {% set query = "select %s from %s limit 1" % (columns | join(", "), table) %}
    {% for value in (run_query(query).rows | first | default([]) if columns else []) %}
        {% do totals.update({names[loop.index0]: value}) %}
    {% endfor %}
    {% set is_overwritten = (
        node.config.fail_calc == "max(failures)"
        and totals.get("failures") | int != result.failures
    ) %}
    {{ return({} if is_overwritten else totals) }}
{% endmacro %}
