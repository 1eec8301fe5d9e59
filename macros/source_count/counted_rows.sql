{#
    The CTE `<name>_counts`: one side's rows and sums for each interval and group, from one scan.
    Groups become text after counting, so that the two sides may type them differently.
#}
{% macro counted_rows(name, side, seam) -%}
    {%- set keys = side.groups + (
        [seamgate.time_slice(side.time, seam.grid, side.stored_zone)]
        if side.time
        else []
    ) -%}
    {{ name }}_slices as (
        select
            {%- if side.time %} min({{ side.time }}) as first_time, {%- endif %}
            {%- for group in side.groups %}
                {{ group }} as group_{{ loop.index }},
            {%- endfor %}
            {%- for column in side.sums %}
                {{ seamgate.decimal_sum(column, seam.sum_scale) | indent(12) }}
                as sum_{{ loop.index }},
            {%- endfor %}
            count(*) as row_count
        from {{ side.relation }}
        {%- if seam.compared_from %}
            where
                (
                    {{ seamgate.roughly_since(side.time, seam.compared_from) }}
                    or ({{ side.time }}) is null
                )
        {%- endif %}
            {%- if side.where %}
                {{ "and" if seam.compared_from else "where" }} ({{ side.where ~ "\n" }})
            {%- endif %}
        {%- if keys %} group by {{ keys | join(", ") }} {%- endif %}
    ),

    {{ name }}_counts as (
        select
            {%- if side.time %}
                {{
                    seamgate.interval_start(
                        seamgate.grid_clock(
                            "first_time", seam.grid, side.stored_zone
                        ),
                        seam.grid,
                    ) | indent(12)
                }} as interval_start,
            {%- else %} cast(null as timestamp(6)) as interval_start,
            {%- endif %}
            {%- for n in seam.group_numbers %}
                cast(group_{{ n }} as varchar) as group_{{ n }},
            {%- endfor %}
            {%- for n in seam.sum_numbers %} sum_{{ n }}, {%- endfor %}
            row_count,
            cast(null as varchar) as flaw
        from {{ name }}_slices
    )
{%- endmacro %}
