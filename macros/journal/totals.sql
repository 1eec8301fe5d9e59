{#
    The totals that one of seamgate's checks has stored. Those of a failure say which rows it was
    about, and the next run of the check overwrites them, perhaps before any promotion.
#}
{% macro stored_totals(node, result) %}
    {% set is_ours = (node.get("test_metadata") or {}).get("namespace") == "seamgate" %}
    {% set how = node.config.get("store_failures_as") or (
        node.config.get("store_failures") and "table"
    ) %}
    {% if not is_ours or how != "table" %} {{ return({}) }} {% endif %}
    {% set table = api.Relation.create(node.database, node.schema, node.alias) %}
    {% set stored = seamgate.described_columns(table, table.render()) %}
    {% set names = stored | map("first") | map("lower") | list %}
    {% set columns, texts, totals = [], [], {} %}
    {# As text, since Python cannot hold every date. #}
    {% for name, type, _ in stored[
        : names.index("problem") if "problem" in names else 0
    ] %}
        {% do columns.append(seamgate.typed_term(name, adapter.quote(name), type)) %}
        {% do texts.append(
            seamgate.cast_as(columns[-1].sql, "text")
            ~ " as total_"
            ~ loop.index
        ) %}
    {% endfor %}
    {% set query = "select %s from %s limit 1" % (texts | join(", "), table) %}
    {% for text in (run_query(query).rows | first | default([]) if columns else []) %}
        {% set is_whole = columns[loop.index0].kind != "text" and seamgate.fullmatch(
            "-?[0-9]+", text | string
        ) %}
        {% do totals.update({names[loop.index0]: text | int if is_whole else text}) %}
    {% endfor %}
    {% set is_overwritten = (
        node.config.fail_calc == "max(failures)"
        and totals.get("failures") != result.failures
    ) %}
    {{ return({} if is_overwritten else totals) }}
{% endmacro %}
