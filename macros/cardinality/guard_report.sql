{# A measurement's rows as plain values that JSON can hold: totals apart from evidence. #}
{% macro guard_result(check, table) %}
    {% set names = table.column_names | map("lower") | list %}
    {% set first_evidence = names.index("problem") %}
    {% set result = {"check": check.unique_id, "totals": {}, "evidence": []} %}
    {% for row in table.rows %}
        {% set item = {} %}
        {% for name in names if name != "actual_rows" %}
            {% set value = row[names.index(name)] %}
            {% if value is not none and value is not boolean %}
                {% set is_count = not name.startswith("key_") and name != "problem" %}
                {% set value = (
                    value | int
                    if is_count or value is integer
                    else value | string
                ) %}
            {% endif %}
            {% set part = (
                result.totals if names.index(name) < first_evidence else item
            ) %}
            {% do part.update({name: value}) %}
        {% endfor %}
        {% if item.problem %} {% do result.evidence.append(item) %} {% endif %}
    {% endfor %}
    {{ return(result) }}
{% endmacro %}

{% macro guard_report(seam, result) %}
    {% set totals = result.totals %}
    {% set lines = [
        "The seam from %s to %s on (%s) is declared %s, but %s rows %s."
        | format(
            seam.left.table.label,
            seam.right.table.label,
            (seam.left.texts + seamgate.as_list(seam.condition))
            | join(", ")
            | trim,
            seam.relationship,
            totals.failures,
            (
                ("break that" if seam.condition else "carry an offending key")
                if totals.offending_keys
                else "find the right side empty"
            ),
        ),
        "The join would make %s rows of %s. Offending keys: %s."
        | format(
            totals.predicted_rows, totals.left_rows, totals.offending_keys
        ),
    ] %}
    {% for item in result.evidence if totals.offending_keys %}
        {% set parts = [] %}
        {% for column in seam.columns %}
            {% do parts.append("NULL" if item[column] is none else item[column]) %}
        {% endfor %}
        {# A line break in a key must not start a line of its own. #}
        {% set key = modules.re.sub(
            "[\\x00-\\x1f\\x7f-\\x9f\\u2028\\u2029]", " ", parts | join(", ")
        ) %}
        {% do lines.append(
            "  (%s): %s left, %s right, %s"
            | format(key, item.left_count, item.right_count, item.problem)
        ) %}
    {% endfor %}
    {{ return(lines | join("\n")) }}
{% endmacro %}
