{#
    The dbt config of every seamgate test: count from the totals, and keep the rows as a table.

    `store_failures_as` beats `store_failures`. Setting it overrules a project-wide `view`, whose
    evidence would be live, but would also overrule the test's own `store_failures: false`.
#}
{% macro check_config() %}
    {% do config(fail_calc="max(failures)", store_failures=true) %}
    {% if "store_failures=False" not in model.get("raw_code", "") %}
        {% do config(store_failures_as="table") %}
    {% endif %}
    {{ return("") }}
{% endmacro %}
