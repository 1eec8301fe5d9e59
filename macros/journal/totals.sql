{#
    The totals that a failed check of seamgate's has stored. They say which rows that was
    about, and the next run of the check overwrites them, perhaps before any promotion.
#}
{% macro failed_totals(node, result) %}
    {% set is_ours = (node.get("test_metadata") or {}).get("namespace") == "seamgate" %}
    {% set how = node.config.get("store_failures_as") or (
        node.config.get("store_failures") and "table"
    ) %}
    {% if not is_ours or how != "table" %} {{ return({}) }} {% endif %}
    {% set table = api.Relation.create(node.database, node.schema, node.alias) %}
    {# Some adapters put the name in a string as it is. #}
    {% set stored = (
        []
        if "'" in table.render()
        else adapter.get_columns_in_relation(table)
    ) %}
    {% set names = stored | map(attribute="name") | map("lower") | list %}
    {% if "problem" not in names %} {{ return({}) }} {% endif %}

    {% set terms, texts, totals = [], [], {} %}
    {# As text, since Python cannot hold every date. #}
    {% for column in stored[: names.index("problem")] %}
        {% set term = seamgate.typed_term(
            column.name, adapter.quote(column.name), column.dtype
        ) %}
        {% do terms.append(term) %}
        {% do texts.append(
            seamgate.cast_as(term.sql, "text") ~ " as total_" ~ loop.index
        ) %}
    {% endfor %}
    {% set query = "select %s from %s limit 1" % (texts | join(", "), table) %}
    {% for text in run_query(query).rows | first | default([]) %}
        {% set is_whole = terms[loop.index0].kind != "text" and seamgate.fullmatch(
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
