{# A cardinality declaration, checked and with its defaults filled in. It asks the warehouse nothing. #}
{% macro cardinality_seam(arguments, who="seamgate.cardinality") %}
    {% set choices = {
        "relationship": [
            "one_to_one",
            "many_to_one",
            "one_to_many",
            "many_to_many",
        ],
        "join": ["left", "inner", "right", "full"],
        "duplicates": ["any", "matched"],
        "null_keys": ["never_match", "match"],
        "unmatched": ["allow", "fail"],
        "unmatched_right": ["allow", "fail"],
        "output": ["exact", "at_most", "unchecked"],
    } %}
    {% set others %}
        left right keys left_keys right_keys condition left_where right_where
        max_matches max_pairs output_cte for_model evidence column_name
    {% endset %}
    {% do seamgate.no_unknown_names(
        who, arguments, others.split() + (choices | list)
    ) %}

    {% set given = {
        "join": "left",
        "duplicates": "any",
        "null_keys": "never_match",
        "unmatched_right": "allow",
        "output": "exact",
    } %}
    {% for name, value in arguments.items() if value is not none %}
        {% do given.update({name: value}) %}
    {% endfor %}
    {% set is_unmatched_given = "unmatched" in given %}
    {% if not is_unmatched_given %}
        {% set drops = given["join"] | string | trim | lower in ["inner", "right"] %}
        {% do given.update({"unmatched": "fail" if drops else "allow"}) %}
    {% endif %}

    {% set seam = {
        "who": who,
        "evidence": seamgate.evidence_limit(who, given.get("evidence")),
        "condition": seamgate.seam_condition(who, given.get("condition")),
        "max_pairs": none,
        "output_cte": none,
        "ctes": {},
    } %}
    {% for name in ["left", "right"] %}
        {% set side = seamgate.seam_side(who, name, given) %}
        {% do seam.update({name: side}) %}
        {% if side.cte %} {% do seam.ctes.update({name: side.cte}) %} {% endif %}
    {% endfor %}
    {% for name, allowed in choices.items() %}
        {% do seam.update(
            {name: seamgate.one_of(who, name, given.get(name), allowed)}
        ) %}
    {% endfor %}
    {% if seam.left.texts | length != seam.right.texts | length %}
        {% do seamgate.bad_argument(
            who,
            "right_keys",
            given.right_keys,
            "as long as `left_keys`, which has " ~ (seam.left.texts | length),
        ) %}
    {% endif %}
    {% if "output_cte" in given %}
        {% set name = seamgate.cte_name(who, "output_cte", given.output_cte) %}
        {% do seam.update({"output_cte": name}) %}
        {% do seam.ctes.update({"output_cte": name}) %}
    {% endif %}
    {% if "max_pairs" in given %}
        {% set most = seamgate.whole_number(
            who, "max_pairs", given.max_pairs, least=1
        ) %}
        {% do seam.update({"max_pairs": most}) %}
    {% endif %}
    {% do seam.update(
        {
            "max_matches": seamgate.seam_max_matches(who, seam, given),
            "needs_right": seam.relationship.endswith("to_one")
            and not (is_unmatched_given and seam.unmatched == "allow"),
        }
    ) %}
    {{ return(seam) }}
{% endmacro %}

{% macro seam_side(who, side, given) %}
    {% set value = given.get(side) %}
    {% set is_relation = seamgate.is_relation(value) %}
    {% if not is_relation and not (value is mapping and value | list == ["cte"]) %}
        {% do seamgate.bad_argument(
            who, side, value, "a ref() or a source(), or {cte: NAME}"
        ) %}
    {% endif %}
    {% set paired = "left_keys" in given or "right_keys" in given %}
    {% if paired and "keys" in given %}
        {% do seamgate.bad_argument(
            who,
            "keys",
            given["keys"],
            "left out when `left_keys` or `right_keys` is given",
        ) %}
    {% endif %}
    {% set name = side ~ "_keys" if paired else "keys" %}
    {# Declared under a column, the check joins on that column. #}
    {% set keys = given.get(name, given.get("column_name")) %}
    {% set is_keyless = "condition" in given and not keys and not paired %}
    {{
        return(
            {
                "relation": value if is_relation else none,
                "cte": (
                    none if is_relation else seamgate.cte_name(who, side, value.cte)
                ),
                "argument": name,
                "texts": [] if is_keyless else seamgate.expressions(who, name, keys),
                "filter": given.get(side ~ "_where"),
            }
        )
    }}
{% endmacro %}

{% macro cte_name(who, argument, value) %}
    {% if value is not string or not value | trim %}
        {% do seamgate.bad_argument(
            who, argument, value, "the name of one of the model's CTEs"
        ) %}
    {% endif %}
    {{ return(value | trim) }}
{% endmacro %}

{% macro seam_condition(who, value) %}
    {% if value is none %} {{ return(none) }} {% endif %}
    {% if value is boolean %} {{ return(value | lower) }} {% endif %}
    {% if value is not string or not value | trim %}
        {% do seamgate.bad_argument(
            who,
            "condition",
            value,
            "an SQL condition over the aliases l and r",
        ) %}
    {% endif %}
    {{ return(value | trim ~ ("\n" if "--" in value else "")) }}
{% endmacro %}

{% macro seam_max_matches(who, seam, given) %}
    {% if "max_matches" not in given %} {{ return(none) }} {% endif %}
    {% set bound = seamgate.whole_number(
        who, "max_matches", given.max_matches, least=1
    ) %}
    {% if bound > 1 and seam.relationship.endswith("to_one") %}
        {% do seamgate.bad_argument(
            who,
            "max_matches",
            bound,
            "left out with "
            ~ seam.relationship
            ~ ", which allows one right row per key (use one_to_many or many_to_many)",
        ) %}
    {% endif %}
    {{ return(bound) }}
{% endmacro %}
