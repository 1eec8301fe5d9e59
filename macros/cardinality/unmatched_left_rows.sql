-- fmt: off
{# The CTEs that end in `unmatched`: the rows of `left_keys` with no partner in `right_keys`. #}
{% macro unmatched_left_rows(seam, tables) %}
    {%- if seamgate.has_integer_key(seam, tables) %}
    {{ seamgate.unmatched_integer_keys() | trim }}
    {%- else %}
    unmatched as (
        select *
        from left_keys
        where not exists (
            select 1
            from right_keys
            {%- for key in seam.columns %}
            {{ "where" if loop.first else "    and" }} right_keys.{{ key }} = left_keys.{{ key }}
            {%- endfor %}
        )
    )
    {%- endif %}
{% endmacro %}

{#
    Serial keys fill most of their range, and looking a left key up among the few gaps is far
    cheaper than among all the right keys. Where they don't, the range is empty (1 to 0), and
    every key is outside it. The gaps are probed with `in`: given a join, PostgreSQL would hash
    the left side.
#}
{% macro unmatched_integer_keys() %}
    {% set low, high = "(select low from serial_range)", "(select high from serial_range)" %}
    serial_range as (
        select
            cast(case when is_serial then low else 1 end as bigint) as low,
            cast(case when is_serial then high else 0 end as bigint) as high
        from (
            select
                min(key_1) as low,
                max(key_1) as high,
                cast(max(key_1) as decimal(20)) - min(key_1) < 1.5 * count(key_1) as is_serial
            from right_keys
        ) as extent
    ),

    gaps as materialized (
        select key_1
        from generate_series({{ low }}, {{ high }}) as series (key_1)
        where not exists (select 1 from right_keys where right_keys.key_1 = series.key_1)
    ),

    {%- for side in ["left", "right"] %}

    {{ side }}_outside as (
        select key_1
        from {{ side }}_keys
        where key_1 is null or key_1 < {{ low }} or key_1 > {{ high }}
    ),
    {%- endfor %}

    unmatched as (
        select key_1 from left_keys where key_1 in (select key_1 from gaps)
        union all
        select key_1
        from left_outside
        where not exists (select 1 from right_outside where right_outside.key_1 = left_outside.key_1)
    )
{% endmacro %}
-- fmt: on
