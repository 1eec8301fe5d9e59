{# A contract as SQL fragments over the input's columns. #}
{% macro decision_plan(contract, input, table, references) %}
    {% set who, columns = contract.who, table.columns %}
    {% set selected = {} %}
    {% for column in columns %}
        {% do selected.update({column.sql: column.sql}) %}
    {% endfor %}

    {% set key_terms = seamgate.contract_terms(
        who, "keys", table, contract.key_parts
    ) %}
    {% set order = seamgate.contract_terms(who, "order_by", table, contract.order_by) %}
    {% set value_terms = (
        columns | reject("in", key_terms + order) | list
        if contract.value_parts is none
        else seamgate.contract_terms(
            who, "values", table, contract.value_parts
        )
    ) %}
    {# Only a number or a day depends on the type. A hook may yet make a function that is called. #}
    {% if modules.re.search("[0-9]", contract.missing_values | join) and not (
        model.config.get("sql_header")
        or model.config.get("pre-hook")
        or model.config.get("pre_hook")
    ) %}
        {% do seamgate.learn_types(table, key_terms + order + value_terms) %}
    {% endif %}
    {% set keys = seamgate.planned_parts(
        contract, "key", key_terms, columns, selected
    ) %}
    {% set values = seamgate.planned_parts(
        contract, "value", value_terms, columns, selected
    ) %}

    {% set newest = [] %}
    {% for term in order %}
        {% do newest.append(
            seamgate.null_if_missing(term, contract.missing_values)
            ~ " desc nulls last"
        ) %}
    {% endfor %}
    {% set rest = [] %}
    {% for column in columns if seamgate.sortable(column) not in keys + values %}
        {% do rest.append(seamgate.sortable(column)) %}
    {% endfor %}
    {% set by_values = [seamgate.nulls_last(values)] if values else [] %}
    {% set by_rest = [seamgate.nulls_last(rest)] if rest else [] %}
    {% set contenders = newest if contract.on_conflict == "latest" else [] %}

    {% set rules, seen = [], {} %}
    {% for rule in contract.rules %}
        {% do rules.append(
            seamgate.planned_rule(
                rule, loop.index, input, table, references, seen
            )
        ) %}
    {% endfor %}
    {{
        return(
            {
                "version": contract.version,
                "selected": selected,
                "key_parts": keys,
                "contender_order": contenders,
                "value_order": contenders + by_values,
                "whole_order": contenders
                + by_values
                + ([] if contenders else newest)
                + by_rest,
                "rules": rules,
            }
        )
    }}
{% endmacro %}

{# What to sort the terms by. Adds to `selected` their form without missing values. #}
{% macro planned_parts(contract, noun, terms, columns, selected) %}
    {% set sorted_by = [] %}
    {% for column in columns if column in terms %}
        {% do selected.update(
            {
                column.sql: seamgate.null_if_missing(
                    column, contract.missing_values
                )
            }
        ) %}
        {% do sorted_by.append(seamgate.sortable(column)) %}
    {% endfor %}
    {# Never in the declared order: that is not in the fingerprint, so it must decide nothing. #}
    {% set expressions = {} %}
    {% for term in terms if not term.name %}
        {% do expressions.update(
            {(term.text.split() | join | lower) ~ " " ~ term.text: term}
        ) %}
    {% endfor %}
    {% for spelling in expressions | sort %}
        {% set alias = "seamgate_" ~ noun ~ "_" ~ loop.index %}
        {% do selected.update(
            {
                alias: seamgate.null_if_missing(
                    expressions[spelling],
                    seamgate.recased(
                        contract.missing_values, [expressions[spelling]]
                    ),
                )
            }
        ) %}
        {% do sorted_by.append(alias) %}
    {% endfor %}
    {{ return(sorted_by) }}
{% endmacro %}

{% macro planned_rule(rule, number, input, table, references, seen) %}
    {% set lookup = (
        none
        if rule.require
        else seamgate.planned_lookup(
            rule, number, input, table, references, seen
        )
    ) %}
    {% if not lookup %}
        {% set condition = seamgate.contract_term(
            rule.who, "require", table, rule.require
        ).sql %}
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
        {% set applies = seamgate.contract_term(
            rule.who, "applies_when", table, rule.applies_when
        ).sql %}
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

{% macro planned_lookup(rule, number, input, table, references, seen) %}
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
    {% set reference = seamgate.read_table(relation, seen) %}
    {% set there = rule.who ~ ", in " ~ name %}
    {% set own = {
        "relation": input,
        "table": table,
        "argument": "keys",
        "terms": seamgate.contract_terms(
            rule.who, "keys", table, rule.key_parts
        ),
    } %}
    {% set theirs = {
        "relation": relation,
        "table": reference,
        "argument": "reference_keys",
        "terms": seamgate.contract_terms(
            there, "reference_keys", reference, rule.reference_parts
        ),
    } %}
    {% do seamgate.compare_keys(rule.who, [own, theirs]) %}

    {% set alias = "seamgate_reference_" ~ number %}
    {% set parts, matches = [], [] %}
    {% for part in theirs.parts %}
        {% set column = "seamgate_part_" ~ loop.index %}
        {% do parts.append(part ~ " as " ~ column) %}
        {% do matches.append(alias ~ "." ~ column ~ " = " ~ own.parts[loop.index0]) %}
    {% endfor %}
    {% set query = (
        "select distinct "
        ~ (parts | join(", "))
        ~ " from "
        ~ seamgate.from_item(relation, reference)
    ) %}
    {% if rule.reference_where %}
        {% set where = seamgate.contract_term(
            there, "reference_where", reference, rule.reference_where
        ) %}
        {% set query = query ~ " where " ~ where.sql %}
    {% endif %}
    {{
        return(
            {
                "alias": alias,
                "query": query,
                "own": own.parts,
                "match": matches | join(" and "),
                "absent": alias ~ ".seamgate_part_1 is null",
            }
        )
    }}
{% endmacro %}
