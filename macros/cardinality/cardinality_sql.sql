{#
    The measurement of a seam, from the row counts per key: the join itself is never computed.
    With `output` none, the model is not read and `actual_rows` is NULL.
#}
{% macro cardinality_sql(seam, output) -%}
    {%- set keys = [] -%}
    {%- for part in seam.left.parts %}
        {% do keys.append("key_" ~ loop.index) %}
    {% endfor -%}
    {%- set key_list = keys | join(", ") -%}
    {%- set can_match = (
        "true"
        if seam.null_keys == "match"
        else keys | join(" is not null and ") ~ " is not null"
    ) -%}
    {%- set limited = (
        "matches"
        if seam.duplicates == "any"
        else "case when left_count > 0 then matches else 0 end"
    ) -%}
    {%- set gap = {
        "exact": "abs(actual_rows - predicted_rows)",
        "at_most": "greatest(actual_rows - predicted_rows, 0)",
        "unchecked": "0",
    }[seam.output if output is not none else "unchecked"] -%}
    {# fmt: off -#}
    with
        both_sides as (
            {%- for side in [seam.left, seam.right] %}
                select
                    {%- for part in side.parts %}
                        {{ part }} as key_{{ loop.index }},
                    {%- endfor %}
                    {{ 1 if loop.first else 0 }} as is_left
                from {{ side.relation }}
                {%- if side.where %} where {{ side.where }} {%- endif %}
                {%- if loop.first %}
                    union all
                {%- endif %}
            {%- endfor %}
        ),

        key_counts as (
            select
                {{ key_list }},
                sum(is_left) as left_count,
                count(*) - sum(is_left) as right_count,
                case
                    when {{ can_match }} then count(*) - sum(is_left) else 0
                end as matches
            from both_sides
            group by {{ key_list }}
        ),

        judged as (
            select
                *,
                case
                    {%- if seam.relationship.endswith("to_one") %}
                        when {{ limited }} > 1 then 'duplicate_right_key'
                    {%- endif %}
                    {%- if seam.relationship.startswith("one_to") %}
                        when
                            left_count > 1
                            and {{
                                (
                                    can_match
                                    if seam.duplicates == "any"
                                    else "matches > 0"
                                )
                            }}
                        then 'duplicate_left_key'
                    {%- endif %}
                    {%- if seam.max_matches %}
                        when {{ limited }} > {{ seam.max_matches }}
                        then 'too_many_matches'
                    {%- endif %}
                    {%- if seam.unmatched == "fail" %}
                        when left_count > 0 and matches = 0 then 'unmatched_left_key'
                    {%- endif %}
                    when false
                    then 'none'
                end as problem
            from key_counts
        ),

        offenders as (
            select
                problem,
                {%- for key in keys %}
                    case when problem is not null then {{ key }} end as {{ key }},
                {%- endfor %}
                sum(left_count) as left_count,
                sum(matches) as matches,
                sum(right_count) as right_count,
                sum(case when matches = 0 then left_count else 0 end) as unmatched_left,
                sum(
                    case when matches = 0 or left_count = 0 then right_count else 0 end
                ) as unmatched_right,
                sum(left_count * matches) as pairs,
                max({{ limited }}) as max_matches
            from judged
            group by {{ range(1, keys | length + 2) | join(", ") }}
        ),

        ranked as (
            select
                *,
                row_number() over (
                    order by problem is null, left_count + matches desc, {{ key_list }}
                ) as place,
                sum(case when problem is not null then left_count + matches end) over (
                ) as offending_rows,
                count(problem) over () as offending_keys,
                sum(left_count) over () as left_rows,
                sum(right_count) over () as right_rows,
                sum(unmatched_left) over () as unmatched_left_rows,
                max(max_matches) over () as observed_max_matches,
                sum(
                    pairs{{ " + unmatched_left" if seam["join"] in ["left", "full"] }}{{ " + unmatched_right" if seam["join"] in ["right", "full"] }}
                ) over () as predicted
            from offenders
        ),

        model_rows as (
            {%- if output is none %}select cast(null as bigint) as actual_rows
            {%- else %}select count(*) as actual_rows from {{ output }}
            {%- endif %}
        ),

        measured as (
            select *, coalesce(predicted, 0) as predicted_rows
            from model_rows
            left join
                ranked
                on place = 1
                or (problem is not null and place <= {{ seam.evidence }})
        )

    select
        cast(coalesce(offending_rows, 0) + {{ gap }} as bigint) as failures,
        {%- for total in [
            "offending_keys",
            "left_rows",
            "right_rows",
            "unmatched_left_rows",
            "observed_max_matches",
            "predicted_rows",
        ] %}
            cast(coalesce({{ total }}, 0) as bigint) as {{ total }},
        {%- endfor %}
        actual_rows,
        coalesce(
            problem, case when {{ gap }} > 0 then 'output_mismatch' end
        ) as problem,
        {{ key_list }},
        cast(case when problem is not null then left_count end as bigint) as left_count,
        cast(case when problem is not null then matches end as bigint) as right_count
    from measured
    order by place
{#- fmt: on #}
{%- endmacro %}
