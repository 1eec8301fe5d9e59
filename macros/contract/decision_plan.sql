{# A contract as SQL fragments over the input's columns. #}
{% macro decision_plan(contract, columns, references) %}
    {% set selected = {} %}
    {% for column in columns %}
        {% do selected.update({column.sql: column.sql}) %}
    {% endfor %}

    {% set keys = seamgate.planned_parts(
        contract, "keys", contract.key_parts, columns, selected
    ) %}
    {% set value_parts = contract.value_parts %}
    {% if value_parts is none %}
        {% set not_values = keys.copy() %}
        {% for part in contract.order_by %}
            {% do not_values.append(
                seamgate.contract_part(
                    contract.who, "order_by", part, columns
                ).sql
            ) %}
        {% endfor %}
        {% set value_parts = (
            columns | map(attribute="sql") | reject("in", not_values) | list
        ) %}
    {% endif %}
    {% set values = seamgate.planned_parts(
        contract, "values", value_parts, columns, selected
    ) %}

    {% set newest = [] %}
    {% for part in contract.order_by %}
        {% do newest.append(
            seamgate.contract_part(contract.who, "order_by", part, columns).sql
            ~ " desc nulls last"
        ) %}
    {% endfor %}
    {% set rest = [] %}
    {% for column in columns if seamgate.sortable(column) not in keys + values %}
        {% do rest.append(seamgate.sortable(column)) %}
    {% endfor %}
    {% set contenders = newest if contract.on_conflict == "latest" else [] %}

    {% set rules = [] %}
    {% for rule in contract.rules %}
        {% do rules.append(
            seamgate.planned_rule(rule, loop.index, columns, references)
        ) %}
    {% endfor %}
    {{
        return(
            {
                "version": contract.version,
                "selected": selected,
                "key_parts": keys,
                "contender_order": contenders,
                "value_order": contenders + values,
                "whole_order": contenders
                + values
                + ([] if contenders else newest)
                + rest,
                "rules": rules,
            }
        )
    }}
{% endmacro %}

{# What to sort the parts by. Adds to `selected` their form without missing values. #}
{% macro planned_parts(contract, setting, texts, columns, selected) %}
    {% set sorted_by = [] %}
    {% for column in columns %}
        {% for text in texts if seamgate.contract_column(columns, text) == column and seamgate.sortable(column) not in sorted_by %}
            {% do selected.update(
                {
                    column.sql: seamgate.contract_cleaned(
                        column, contract.missing_values
                    )
                }
            ) %}
            {% do sorted_by.append(seamgate.sortable(column)) %}
        {% endfor %}
    {% endfor %}
    {# Never in the declared order: that is not in the fingerprint, so it must decide nothing. #}
    {% set expressions = {} %}
    {% for text in texts if not seamgate.contract_column(columns, text) %}
        {% do expressions.update({(text.split() | join | lower) ~ " " ~ text: text}) %}
    {% endfor %}
    {% for spelling in expressions | sort %}
        {% set alias = "seamgate_" ~ setting[:-1] ~ "_" ~ loop.index %}
        {% set part = seamgate.contract_part(
            contract.who, setting, expressions[spelling], columns
        ) %}
        {% do selected.update(
            {alias: seamgate.contract_cleaned(part, contract.missing_values)}
        ) %}
        {% do sorted_by.append(alias) %}
    {% endfor %}
    {{ return(sorted_by) }}
{% endmacro %}

{% macro planned_rule(rule, number, columns, references) %}
    {% set lookup = (
        none
        if rule.require
        else seamgate.planned_lookup(rule, number, columns, references)
    ) %}
    {% if not lookup %}
        {% set condition = seamgate.contract_sql(
            rule.who, "require", rule.require, columns
        ) %}
        {% set broken = (
            "not coalesce("
            ~ condition
            ~ ", "
            ~ (rule.allow_null | lower)
            ~ ")"
        ) %}
    {% elif rule.allow_null %}
        {% set broken = (
            (lookup.own | join(" is not null and "))
            ~ " is not null and "
            ~ lookup.absent
        ) %}
    {% else %} {% set broken = lookup.absent %}
    {% endif %}
    {% if rule.applies_when %}
        {# Only a plain false exempts a row: a NULL date must not. #}
        {% set applies = seamgate.contract_sql(
            rule.who, "applies_when", rule.applies_when, columns
        ) %}
        {% set broken = (
            "case when not " ~ applies ~ " then false else " ~ broken ~ " end"
        ) %}
    {% endif %}
    {{
        return(
            {
                "name": rule.name,
                "action": rule.action,
                "broken": broken,
                "lookup": lookup,
            }
        )
    }}
{% endmacro %}

{% macro planned_lookup(rule, number, columns, references) %}
    {% set passed = {} %}
    {% for name in references %}
        {% do passed.update({name | lower: references[name]}) %}
    {% endfor %}
    {% set name = rule.exists_in | string | trim | lower %}
    {% if name not in passed %}
        {% do seamgate.bad_argument(
            rule.who,
            "exists_in",
            rule.exists_in,
            "one of the `references` passed to seamgate.decide: "
            ~ (references | join(", ") or "none was passed"),
        ) %}
    {% endif %}
    {% set relation = seamgate.relation(rule.who, "references." ~ name, passed[name]) %}
    {% set their_columns = seamgate.contract_columns(relation) %}
    {% set there = rule.who ~ ", in " ~ name %}

    {% set alias = "seamgate_reference_" ~ number %}
    {% set own, theirs, matches = [], [], [] %}
    {% for part in rule.key_parts %}
        {% do own.append(seamgate.contract_part(rule.who, "keys", part, columns).sql) %}
        {% do theirs.append(
            seamgate.contract_part(
                there,
                "reference_keys",
                rule.reference_parts[loop.index0],
                their_columns,
            ).sql
            ~ " as seamgate_part_"
            ~ loop.index
        ) %}
        {% do matches.append(
            alias ~ ".seamgate_part_" ~ loop.index ~ " = " ~ own[-1]
        ) %}
    {% endfor %}
    {% set query = "select distinct " ~ (theirs | join(", ")) ~ " from " ~ relation %}
    {% if rule.reference_where %}
        {% set query = (
            query
            ~ " where "
            ~ seamgate.contract_sql(
                there, "reference_where", rule.reference_where, their_columns
            )
        ) %}
    {% endif %}
    {% set lookup = {"alias": alias, "query": query, "own": own} %}
    {% do lookup.update(seamgate.reference_lookup(alias, matches | join(" and "))) %}
    {{ return(lookup) }}
{% endmacro %}
