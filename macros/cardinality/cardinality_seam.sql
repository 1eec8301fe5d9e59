{# A cardinality declaration, checked and with its defaults filled in. #}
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
        "output": ["exact", "at_most", "unchecked"],
    } %}
    {% set others = "left right keys left_keys right_keys left_where right_where" %}
    {% set others = (others ~ " max_matches evidence column_name").split() %}
    {% do seamgate.no_unknown_names(who, arguments, others + (choices | list)) %}

    {% set given = {
        "join": "left",
        "duplicates": "any",
        "null_keys": "never_match",
        "output": "exact",
        "evidence": 100,
    } %}
    {% for name, value in arguments.items() if value is not none %}
        {% do given.update({name: value}) %}
    {% endfor %}
    {% set is_unmatched_given = "unmatched" in given %}
    {% if not is_unmatched_given %}
        {% set drops = given["join"] | string | trim | lower in ["inner", "right"] %}
        {% do given.update({"unmatched": "fail" if drops else "allow"}) %}
    {% endif %}

    {% set seam = {"evidence": seamgate.evidence_limit(who, given.evidence)} %}
    {% set tables = {} %}
    {% for side in ["left", "right"] %}
        {% do seam.update({side: seamgate.seam_side(who, side, given, tables)}) %}
    {% endfor %}
    {% for name, allowed in choices.items() %}
        {% do seam.update(
            {name: seamgate.one_of(who, name, given.get(name), allowed)}
        ) %}
    {% endfor %}
    {% if seam.left.terms | length != seam.right.terms | length %}
        {% do seamgate.bad_argument(
            who,
            "right_keys",
            given.right_keys,
            "as long as `left_keys`, which has " ~ (seam.left.terms | length),
        ) %}
    {% endif %}
    {% do seamgate.compare_keys(who, [seam.left, seam.right]) %}
    {% set columns = seamgate.key_columns(seam.left.parts) %}
    {% do seam.update(
        {
            "max_matches": seamgate.seam_max_matches(who, seam, given),
            "columns": columns,
            "needs_right": seam.relationship.endswith("to_one")
            and not (is_unmatched_given and seam.unmatched == "allow"),
            "can_match": (
                "true"
                if seam.null_keys == "match"
                else seamgate.none_is_null(columns)
            ),
        }
    ) %}
    {{ return(seam) }}
{% endmacro %}

{% macro seam_side(who, side, given, tables) %}
    {% set relation = seamgate.relation(who, side, given.get(side)) %}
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
    {% set keys = seamgate.expressions(
        who, name, given.get(name, given.get("column_name"))
    ) %}
    {% set where = side ~ "_where" %}
    {% set table = seamgate.read_table(relation, tables) %}
    {{
        return(
            {
                "relation": relation,
                "table": table,
                "argument": name,
                "terms": seamgate.terms(who, name, table, keys),
                "where": seamgate.condition(who, where, table, given.get(where)),
            }
        )
    }}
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
