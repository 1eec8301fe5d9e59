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

{# Each value is rounded first, so that the order in which floats are added cannot matter. #}
{% macro decimal_sum(value, scale) %}
    {{ return(adapter.dispatch("decimal_sum", "seamgate")(value, scale)) }}
{% endmacro %}

{% macro default__decimal_sum(value, scale) %}
    {{ return("sum(cast(" ~ value ~ " as decimal(38, " ~ scale ~ ")))") }}
{% endmacro %}

{# Widening each value doubles the time. Integers and cents need none; the planner keeps one branch. #}
{% macro duckdb__decimal_sum(value, scale) %}
    {% set narrow = {"bigint": "INTEGER|BIGINT"} %}
    {% if scale >= 2 %}
        {% do narrow.update({"decimal(18, 2)": "DECIMAL.([0-9]|1[0-8]),2."}) %}
    {% endif %}
    {% set lines = ["case"] %}
    {% for type, names in narrow.items() %}
        {% set total = "sum(cast(" ~ value ~ " as " ~ type ~ "))" %}
        {% do lines.append(
            "    when typeof(min(" ~ value ~ ")) similar to '" ~ names ~ "'"
        ) %}
        {% do lines.append(
            "    then cast(" ~ total ~ " as decimal(38, " ~ scale ~ "))"
        ) %}
    {% endfor %}
    {% do lines.append("    else " ~ seamgate.default__decimal_sum(value, scale)) %}
    {{ return((lines + ["end"]) | join("\n")) }}
{% endmacro %}
