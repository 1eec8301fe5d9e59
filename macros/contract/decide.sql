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
    {% set table = seamgate.input_table(who, input, columns) %}
    {% set plan = seamgate.decision_plan(contract, input, table, references) %}
    {% if not table.columns %}
        {{
            return(
                "-- The decisions are compiled once the input exists.\nselect * from "
                ~ input
                ~ " where 1 = 0"
            )
        }}
    {% endif %}
    {{ return(seamgate.decide_sql(input, table.columns, plan)) }}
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

{# The input, with only the listed columns if any are. #}
{% macro input_table(who, input, listed) %}
    {% set table = seamgate.read_table(input) %}
    {% if not table.source and not listed and not seamgate.only_compiling() %}
        {% do seamgate.bad_argument(
            who,
            "columns",
            none,
            "the list of the input's columns, since this ephemeral model cannot be rendered to look them up",
        ) %}
    {% endif %}

    {% set columns = [] if listed else table.columns %}
    {% for text in (seamgate.expressions(who, "columns", listed) if listed else []) %}
        {% set column = seamgate.find_column(table, text) %}
        {% if not column %}
            {% do seamgate.no_such_column(who, "columns", table, text) %}
            {% set name = seamgate.unquoted(text) %}
            {% set column = dict(
                seamgate.typed_term(text, text, none),
                name=name,
                folded=seamgate.folded(name),
            ) %}
        {% endif %}
        {% do columns.append(column) %}
    {% endfor %}
    {% do seamgate.learn_types(table, columns) %}

    {% for column in columns if column.folded.startswith("seamgate_") %}
        {% do exceptions.raise_compiler_error(
            who
            ~ ": the input has the column `"
            ~ column.name
            ~ "`, and the prefix seamgate_ is reserved. Rename it, or leave it out of `columns`."
        ) %}
    {% endfor %}
    {{ return(dict(table, columns=columns)) }}
{% endmacro %}
