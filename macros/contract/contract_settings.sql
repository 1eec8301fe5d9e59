{# The contract in a node's meta, checked, with its defaults filled in. It reads no table. #}
{% macro contract_of(node) %}
    {{
        return(
            seamgate.contract_settings(
                "seamgate_contract of " ~ node.name, seamgate.declared_contract(node)
            )
        )
    }}
{% endmacro %}

{% macro declared_contract(node) %}
    {{ return((node.config.get("meta") or {}).get("seamgate_contract")) }}
{% endmacro %}

{% macro contract_settings(who, declared) %}
    {% if declared is not mapping %}
        {% do seamgate.bad_argument(
            who,
            "config.meta.seamgate_contract",
            declared,
            "a map with `version`, `keys` and `rules`",
        ) %}
    {% endif %}
    {% do seamgate.no_unknown_names(
        who,
        declared,
        [
            "version",
            "grain",
            "description",
            "keys",
            "values",
            "on_conflict",
            "order_by",
            "missing_values",
            "rules",
        ],
        "key",
    ) %}

    {% set version = declared.get("version") %}
    {% if not (version is number or (version is string and version | trim)) %}
        {% do seamgate.bad_argument(who, "version", version, "a number or a text") %}
    {% endif %}

    {% set on_conflict = seamgate.one_of(
        who,
        "on_conflict",
        declared.get("on_conflict") or "reject",
        ["reject", "latest"],
    ) %}
    {% if on_conflict == "latest" and not declared.get("order_by") %}
        {% do seamgate.bad_argument(
            who,
            "order_by",
            none,
            "given with `on_conflict: latest`: the column that says which arrival is the latest",
        ) %}
    {% endif %}

    {% set missing_values = seamgate.as_list(declared.get("missing_values")) %}
    {% for value in missing_values if not (value is string or value is none or (value is number and value is not boolean)) %}
        {% do seamgate.bad_argument(
            who,
            "missing_values",
            missing_values,
            "a list of quoted texts or numbers",
        ) %}
    {% endfor %}

    {% set values = declared.get("values") %}
    {{
        return(
            {
                "who": who,
                "version": version | string | trim,
                "key_parts": seamgate.expressions(who, "keys", declared.get("keys")),
                "value_parts": (
                    values
                    if values in [none, []]
                    else seamgate.expressions(who, "values", values)
                ),
                "on_conflict": on_conflict,
                "order_by": seamgate.contract_order(who, declared.get("order_by")),
                "missing_values": missing_values,
                "rules": seamgate.contract_rules(who, declared.get("rules")),
            }
        )
    }}
{% endmacro %}

{# The greatest value wins, so `desc` only spells out the default. Any other direction is refused. #}
{% macro contract_order(who, declared) %}
    {% set parts = [] %}
    {% for part in (
        seamgate.expressions(who, "order_by", declared) if declared else []
    ) %}
        {% if modules.re.search("(?i)\\s(asc|nulls\\s+(first|last))$", part) %}
            {% do seamgate.bad_argument(
                who,
                "order_by",
                part,
                "a column, an SQL expression, or a list of them, with no direction: the greatest is the latest",
            ) %}
        {% endif %}
        {% do parts.append(modules.re.sub("(?i)\\s+desc$", "", part)) %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}

{# Every reason that the contract can give, in order, with its action. #}
{% macro contract_reasons(contract) %}
    {{ return(seamgate.built_in_reasons() + contract.rules) }}
{% endmacro %}

{% macro built_in_reasons() %}
    {{
        return(
            [
                {"name": "missing_identifier", "action": "reject"},
                {"name": "conflicting_values", "action": "reject"},
            ]
        )
    }}
{% endmacro %}
