-- fmt: off
{#
    What a declaration means for one key, as SQL over a row of `key_counts`.

    counts:          the columns of that row, beside its key
    broken:          each problem and its condition; a key is given the first that holds
    bounded_matches: the right rows that count against "one" or `max_matches`
    lonely:          the right rows that have no partner
    weight:          the failures that the key is, if it offends
    right_count:     the right rows that its evidence shows
    joined_rows:     the rows that the join makes of the key
#}
{% macro seam_rules(seam) %}
    {% set by_row = seam.condition is not none %}
    {% set any = seam.duplicates == "any" %}
    {% set bounded = "matches" if any or by_row else "case when left_count > 0 then matches else 0 end" %}
    {% set lonely = "lonely" if by_row else "case when left_count * matches = 0 then right_count else 0 end" %}

    {% set broken = {} %}
    {% if seam.relationship.endswith("to_one") %}
        {% do broken.update({"duplicate_right_key": bounded ~ " > 1"}) %}
    {% elif seam.max_matches %}
        {% do broken.update({"too_many_matches": bounded ~ " > " ~ seam.max_matches}) %}
    {% endif %}
    {% if seam.relationship.startswith("one_to") %}
        {% set repeats = "left_count > 1 and " ~ (seam.can_match if any else "matches > 0") %}
        {% do broken.update({"duplicate_left_key": "partners > 1" if by_row else repeats}) %}
    {% endif %}
    {% if seam.unmatched == "fail" %}
        {% do broken.update({"unmatched_left_key": "left_count > 0 and matches = 0"}) %}
    {% endif %}
    {% set weight, shown = "left_count" if by_row else "left_count + matches", "matches" %}
    {% if seam.unmatched_right == "fail" %}
        {% do broken.update({"unmatched_right_key": lonely ~ " > 0"}) %}
        {% set shown = "matches + lonely" if by_row else "right_count" %}
        {# Rows with a NULL key share it without matching, and those on the left may be allowed. #}
        {% set lefts = "left_count" if seam.unmatched == "fail" else "case when right_count > matches then 0 else left_count end" %}
        {% set weight = "left_count + lonely" if by_row else lefts ~ " + right_count" %}
    {% endif %}

    {% set alone = "lonely" if by_row else "right_count" %}
    {% set without_partner = {"left": "left_count", "right": alone, "full": "left_count + " ~ alone, "inner": "0"}[seam["join"]] %}
    {{ return({
        "counts": ["left_count", "right_count", "matches"] + (["lonely", "partners"] if by_row else []),
        "broken": broken,
        "bounded_matches": bounded,
        "lonely": lonely,
        "weight": weight,
        "right_count": shown,
        "joined_rows": "case when left_count * matches > 0 then left_count * matches else " ~ without_partner ~ " end",
    }) }}
{% endmacro %}
-- fmt: on
