{#
    The defaults of every seamgate test: count from the totals, and keep the rows. A `config()`
    here beats dbt_project.yml, so each is set only where nobody has. While dbt parses,
    `model.config` has what the project, the folder and the test say.
#}
{% macro check_config(severity=none) %}
    {% if execute %}
        {% do seamgate.before_check() if not seamgate.only_compiling() %}
        {{ return("") }}
    {% endif %}
    {% set given = model.config or {} %}
    {% if (given.get("fail_calc") or "count(*)") == "count(*)" %}
        {% do config(fail_calc="max(failures)") %}
    {% endif %}
    {% if given.get("store_failures") is none and not given.get("store_failures_as") %}
        {% do config(store_failures=true) %}
    {% endif %}
    {% do seamgate.stored_as(given) %}
    {# dbt 1 fills in ERROR, and only its unrendered config shows whether someone wrote that. #}
    {% if severity and not (
        config.context_config.build_config_dict(rendered=false)
        if config.context_config is defined
        else given
    ).get("severity") %}
        {% do config(severity=severity) %}
    {% endif %}
    {{ return("") }}
{% endmacro %}
