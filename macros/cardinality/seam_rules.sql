{#
    What a declaration means for one key, as SQL over a row of `key_counts`.

    broken:          each problem and its condition; a key is given the first that holds
    bounded_matches: the right rows that count against "one" or `max_matches`
    joined_rows:     the rows that the join makes of the key
#}
{% macro seam_rules(seam) %}
    {% set any = seam.duplicates == "any" %}
    {% set bounded = (
        "matches"
        if any
        else "case when left_count > 0 then matches else 0 end"
    ) %}

    {% set broken = {} %}
    {% if seam.relationship.endswith("to_one") %}
        {% do broken.update({"duplicate_right_key": bounded ~ " > 1"}) %}
    {% elif seam.max_matches %}
        {% do broken.update({"too_many_matches": bounded ~ " > " ~ seam.max_matches}) %}
    {% endif %}
    {% if seam.relationship.startswith("one_to") %}
        {% set counted = seam.can_match if any else "matches > 0" %}
        {% do broken.update({"duplicate_left_key": "left_count > 1 and " ~ counted}) %}
    {% endif %}
    {% if seam.unmatched == "fail" %}
        {% do broken.update({"unmatched_left_key": "left_count > 0 and matches = 0"}) %}
    {% endif %}

    {% set pairs = "left_count * matches" %}
    {% set without_partner = {
        "left": "left_count",
        "right": "right_count",
        "full": "left_count + right_count",
        "inner": "0",
    }[seam["join"]] %}
    {% set joined = (
        "case when "
        ~ pairs
        ~ " > 0 then "
        ~ pairs
        ~ " else "
        ~ without_partner
        ~ " end"
    ) %}
    {{ return({"broken": broken, "bounded_matches": bounded, "joined_rows": joined}) }}
{% endmacro %}
