-- fmt: off
{#
    Only repeated and unmatched keys are counted one by one. Every other key has exactly one
    right row and cannot offend, so they share one row of `key_counts`, found by subtraction.
#}
{% macro lookup_key_counts(seam) %}
    {% set keys = seam.columns | join(", ") %}
    left_keys as not materialized (
        {{ seamgate.select_keys(seam.left) }}
    ),

    right_keys as not materialized (
        {{ seamgate.select_keys(seam.right) }}
    ),

    repeated_or_null as (
        select {{ keys }}, count(*) as right_count
        from right_keys
        group by {{ keys }}
        having count(*) > 1 or not ({{ seam.can_match }})
    ),

    {{ seamgate.unmatched_left_rows(seam) | trim }},

    exceptions as (
        select {{ keys }}, 0 as left_count, right_count from repeated_or_null
        union all
        select {{ keys }}, count(*), 0
        from left_keys
        inner join repeated_or_null using ({{ keys }})
        group by {{ keys }}
        union all
        select {{ keys }}, count(*), 0 from unmatched group by {{ keys }}
    ),

    other_keys as (
        select
            (select count(*) from left_keys) - coalesce(sum(left_count), 0) as left_count,
            (select count(*) from right_keys) - coalesce(sum(right_count), 0) as right_count
        from exceptions
    ),

    key_counts as (
        select
            {{ keys }},
            sum(left_count) as left_count,
            sum(right_count) as right_count,
            case when {{ seam.can_match }} then sum(right_count) else 0 end as matches
        from exceptions
        group by {{ keys }}
        union all
        select {{ "null, " * seam.columns | length }}left_count, right_count, least(right_count, 1) from other_keys
    )
{% endmacro %}
-- fmt: on
