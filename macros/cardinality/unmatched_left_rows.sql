-- fmt: off
{# The CTEs that end in `unmatched`: the rows of `left_keys` with no partner in `right_keys`. #}
{% macro unmatched_left_rows(seam) %}
    {%- set serial = seamgate.serial_range(seam) %}
    {%- if serial %}
    {{ seamgate.unmatched_serial_keys(serial.low, serial.high) | trim }}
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
    Looking a left key up among the few gaps in a range of serial keys is far cheaper than among all
    the right keys. Any range gives the right answer, so the table may have changed since it was
    measured. The gaps are probed with `in`: given a join, PostgreSQL would hash the left side.
#}
{% macro unmatched_serial_keys(low, high) %}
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

{# The least and the greatest right key, if they are integers that fill most of that range. #}
{% macro serial_range(seam) %}
    {% set types = (
        (seam.left.terms + seam.right.terms) | map(attribute="type") | list
    ) %}
    {% if types | length > 2 or types | reject(
        "in", ["smallint", "integer", "bigint"]
    ) | list or not seam.right.terms[0].name %}
        {{ return(none) }}
    {% endif %}
    {% set key = seam.right.parts[0] %}
    {% set query %}
        select cast(min({{ key }}) as varchar), cast(max({{ key }}) as varchar), count({{ key }})
        from {{ seam.right.table.source }}
    {% endset %}
    {% set low, high, rows = run_query(query).rows[0] | map("int") %}
    {% set is_serial = high - low < 1.5 * rows and [high, -low] | max < 2**62 %}
    {{ return({"low": low, "high": high} if is_serial else none) }}
{% endmacro %}
