{% macro contract_rules(who, declared) %}
    {% set rules = [] %}
    {% set built_in = seamgate.built_in_reasons() | map(attribute="name") | list %}
    {% for item in seamgate.as_list(declared) %}
        {% set place = who ~ ", rule " ~ loop.index %}
        {% if item is not mapping %}
            {% do seamgate.bad_argument(
                place,
                "rules",
                item,
                "a list of maps, each with a `name` and one of `require` and `exists_in`",
            ) %}
        {% endif %}
        {% set name = seamgate.contract_rule_name(place, item.get("name")) %}
        {% if name | lower in built_in + (
            rules | map(attribute="name") | map("lower") | list
        ) %}
            {% do seamgate.bad_argument(
                place,
                "name",
                name,
                "different from every other rule's name, and from "
                ~ (built_in | join(" and ")),
            ) %}
        {% endif %}
        {% do rules.append(
            seamgate.contract_rule(place ~ " (" ~ name ~ ")", name, item)
        ) %}
    {% endfor %}
    {{ return(rules) }}
{% endmacro %}

{# A name becomes the column `reason_<name>`, and PostgreSQL cuts names at 63 bytes. #}
{% macro contract_rule_name(who, declared) %}
    {% set name = declared | trim if declared is string else "" %}
    {% set most_bytes = (
        modules.re.sub("[^ -~]", "....", modules.re.sub("[¡-ӿ]", "..", name))
        | length
    ) %}
    {% if not seamgate.fullmatch("\\w+", name) or most_bytes > 56 %}
        {% do seamgate.bad_argument(
            who,
            "name",
            declared,
            "a text of letters, digits and underscores, at most 56 bytes long",
        ) %}
    {% endif %}
    {{ return(name) }}
{% endmacro %}

{% macro contract_rule(who, name, declared) %}
    {% set common = [
        "name",
        "description",
        "require",
        "exists_in",
        "action",
        "allow_null",
        "applies_when",
    ] %}
    {% set is_lookup = declared.get("exists_in") is not none %}
    {% do seamgate.no_unknown_names(
        who,
        declared,
        common
        + (["keys", "reference_keys", "reference_where"] if is_lookup else []),
        "key",
    ) %}
    {% if is_lookup == (declared.get("require") is not none) %}
        {% do exceptions.raise_compiler_error(
            who ~ ": it must have exactly one of `require` and `exists_in`."
        ) %}
    {% endif %}

    {% set rule = {
        "who": who,
        "name": name,
        "action": seamgate.one_of(
            who,
            "action",
            (
                "reject"
                if declared.get("action") is none
                else declared.get("action")
            ),
            ["reject", "pending", "record"],
        ),
        "allow_null": seamgate.flag(
            who, "allow_null", declared.get("allow_null")
        ),
        "exists_in": declared.get("exists_in"),
    } %}
    {% for setting in ["require", "applies_when", "reference_where"] %}
        {% set condition = declared.get(setting) %}
        {% if condition is not none and not (
            condition is string and condition | trim
        ) %}
            {% do seamgate.bad_argument(
                who, setting, condition, "one SQL condition, as text"
            ) %}
        {% endif %}
        {% do rule.update({setting: condition}) %}
    {% endfor %}

    {% if is_lookup %}
        {% set own = seamgate.expressions(who, "keys", declared.get("keys")) %}
        {% set theirs = seamgate.expressions(
            who, "reference_keys", declared.get("reference_keys") or own
        ) %}
        {% if theirs | length != own | length %}
            {% do seamgate.bad_argument(
                who,
                "reference_keys",
                theirs,
                "as many as `keys`: " ~ (own | length),
            ) %}
        {% endif %}
        {% do rule.update({"key_parts": own, "reference_parts": theirs}) %}
    {% endif %}
    {{ return(rule) }}
{% endmacro %}
