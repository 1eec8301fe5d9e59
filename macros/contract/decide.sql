{% macro decide(input=none, references={}, columns=none) %}
    {% set unknown = kwargs %}
    {% if not execute %} {{ return("select 1") }} {% endif %}

    {% set who = "seamgate.decide in " ~ model.name %}
    {% do seamgate.no_unknown_names(who, unknown, ["input", "references", "columns"]) %}
    {% do seamgate.relation(who, "input", input) %}
    {% if references is not mapping or seamgate.is_relation(references) %}
        {% do seamgate.bad_argument(
            who,
            "references",
            references | string,
            "a map such as {'customers': ref('customers')}",
        ) %}
    {% endif %}

    {% set contract = seamgate.compared_contract() or seamgate.contract_of(model) %}
    {% set known = seamgate.input_columns(who, input, columns) %}
    {% set plan = seamgate.decision_plan(contract, known, references) %}
    {% if not known %}
        {{
            return(
                "-- The decisions are compiled once the input exists.\nselect * from "
                ~ input
                ~ " where 1 = 0"
            )
        }}
    {% endif %}
    {{ return(seamgate.decide_sql(input, known, plan)) }}
{% endmacro %}

{#
    The published contract, while `seamgate compare-rules` compiles this model. No command that
    builds can be given one.
#}
{% macro compared_contract() %}
    {% set given = (
        env_var("SEAMGATE_COMPARED_CONTRACTS", "{}")
        if flags.WHICH == "compile"
        else "{}"
    ) %}
    {% set declared = fromjson(given).get(model.unique_id) %}
    {{
        return(
            declared
            and seamgate.contract_settings(
                "the published contract of " ~ model.name, declared
            )
        )
    }}
{% endmacro %}

{% macro input_columns(who, input, listed) %}
    {% set found = seamgate.contract_columns(input) %}
    {% if input.is_cte and not listed %}
        {% do seamgate.bad_argument(
            who,
            "columns",
            none,
            "the list of the input's columns, since an ephemeral model has none to look up",
        ) %}
    {% endif %}

    {% set columns = [] if listed else found %}
    {% for name in (seamgate.expressions(who, "columns", listed) if listed else []) %}
        {% set column = seamgate.contract_column(found, name) %}
        {% if found and not column %}
            {% do seamgate.bad_argument(
                who,
                "columns",
                name,
                "among: " ~ (found | map(attribute="name") | join(", ")),
            ) %}
        {% endif %}
        {% do columns.append(
            column or {"name": name | trim('"'), "sql": name, "type": ""}
        ) %}
    {% endfor %}

    {% for column in columns if (column.name | lower).startswith("seamgate_") %}
        {% do exceptions.raise_compiler_error(
            who
            ~ ": the input has the column `"
            ~ column.name
            ~ "`, and the prefix seamgate_ is reserved. Rename it, or leave it out of `columns`."
        ) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}
