{# A pre-hook: measure the model's declared seams first, and stop before a runaway join. #}
{% macro guard() %}
    {% if not execute or invocation_args_dict.get(
        "empty"
    ) or seamgate.only_compiling() %}
        {{ return("") }}
    {% endif %}
    {% set checks = [] %}
    {% for node in graph.nodes.values() if node.get("attached_node") == model.unique_id %}
        {% set kind = node.get("test_metadata") or {} %}
        {% if (kind.get("namespace"), kind.get("name")) == (
            "seamgate",
            "cardinality",
        ) and node.config.enabled %}
            {% do checks.append(node) %}
        {% endif %}
    {% endfor %}
    {% for check in checks | sort(attribute="unique_id") %}
        {% set obstacle = seamgate.guard_obstacle(check) %}
        {% if obstacle %}
            {% do exceptions.warn(
                "seamgate.guard skipped " ~ check.name ~ ": " ~ obstacle ~ "."
            ) %}
        {% else %} {% do seamgate.guard_seam(check) %}
        {% endif %}
    {% endfor %}
    {{ return("") }}
{% endmacro %}

{# Judged by dbt's own test query, so that thresholds mean here what they mean afterwards. #}
{% macro guard_seam(check) %}
    {% set who = "seamgate.guard, in " ~ check.name %}
    {% set seam = seamgate.cardinality_seam(seamgate.guard_arguments(check), who) %}
    {% for side in [seam.left, seam.right] if side.relation.is_cte %}
        {% do side.update({"relation": side.table.source}) %}
    {% endfor %}
    {% set rule = check.config %}
    {% set sql = seamgate.cardinality_sql(seam, none) %}
    {% set failures, warns, errors = run_query(
        dbt.get_test_sql(
            sql, rule.fail_calc, rule.warn_if, rule.error_if, none
        )
    ).rows[0] %}
    {% set stops = errors and rule.severity | lower == "error" %}
    {% if not (stops or warns) %} {{ return(none) }} {% endif %}

    {% set most = 0 if rule.get("store_failures") is false else 5 %}
    {% do seam.update({"evidence": [seam.evidence, most] | min}) %}
    {% set result = seamgate.guard_result(
        check,
        run_query(seamgate.cardinality_sql(seam, none, keys_as_text=true)),
    ) %}
    {% set report = seamgate.guard_report(seam, result) %}
    {% if stops %}
        {# A compiler error would get a macro trace after the line that the command reads. #}
        {% do exceptions.raise_database_error(
            "seamgate.guard stopped "
            ~ model.name
            ~ " before its join. "
            ~ report
            ~ "\nseamgate_guard: "
            ~ tojson(result)
        ) %}
    {% endif %}
    {% do exceptions.warn(
        "seamgate.guard let " ~ model.name ~ " be built. " ~ report
    ) %}
{% endmacro %}
