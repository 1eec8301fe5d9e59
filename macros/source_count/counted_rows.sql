{#
    The CTE `<name>_counts`: one side's rows and sums for each interval and group, from one scan.
    Groups become text after counting, so that the two sides may type them differently.
#}
{% macro counted_rows(name, side, seam) -%}
    {#- By place, as PostgreSQL refuses a constant in a `group by`. #}
    {%- set first = 2 if side.time else 1 %}
    {%- set keys = range(first, first + side.groups | length) | list %}
    {%- if side.time %}
        {%- do keys.append(
            seamgate.time_slice(side.time, seam.grid, side.stored_zone)
        ) %}
    {%- endif %}
    {{ name }}_slices as (
        select
            {%- if side.time %} min({{ side.time.sql }}) as first_time, {%- endif %}
            {%- for group in side.groups %}
                {{ group.sql }} as group_{{ loop.index }},
            {%- endfor %}
            {%- for term in side.sums %}
                {{
                    seamgate.as_decimal(
                        "sum(" ~ seamgate.summand(term, seam) ~ ")", seam.sum_scale
                    )
                }} as sum_{{ loop.index }},
            {%- endfor %}
            count(*) as row_count
        from {{ seamgate.from_item(side.relation, side.table) }}
        {%- if seam.compared_from %}
            where
                (
                    {{ seamgate.roughly_since(side.time, seam.compared_from) }}
                    or {{ side.time.sql }} is null
                )
        {%- endif %}
            {%- if side.where %}
                {{ "and" if seam.compared_from else "where" }} {{ side.where }}
            {%- endif %}
        {%- if keys %} group by {{ keys | join(", ") }} {%- endif %}
    ),

    {{ name }}_counts as (
        select
            {%- if side.time %}
                {{
                    seamgate.interval_start(
                        seamgate.grid_clock(
                            "first_time", side.time, seam.grid, side.stored_zone
                        ),
                        seam.grid,
                    ) | indent(12)
                }} as interval_start,
            {%- else %} cast(null as {{ seamgate.sql_type("time") }}) as interval_start,
            {%- endif %}
            {%- for group in side.groups %}
                {%- set text = seamgate.spelled(
                    dict(group, sql="group_" ~ loop.index)
                ) %}
                {#- Against a file, both sides are tidied alike. #}
                {%- if seam.has_control %}
                    {{ seamgate.composed(seamgate.trimmed(text)) }}
                {%- else %} {{ text }}
                {%- endif %} as group_{{ loop.index }},
            {%- endfor %}
            {%- for n in seam.sum_numbers %} sum_{{ n }}, {%- endfor %}
            row_count,
            cast(null as {{ seamgate.sql_type("text") }}) as flaw
        from {{ name }}_slices
        {%- if seam.compared_from and not seam.has_control %}
            -- A row that is never compared, to tell a side with only older rows from
            -- an empty one.
            union all
            select
                {{ seamgate.timestamp_literal(seam.grid.closed_until) }},
                {%- for n in seam.group_numbers + seam.sum_numbers %}
                    null,
                {%- endfor %}
                1,
                null
            from
                (
                    select 1 as one
                    from {{ seamgate.from_item(side.relation, side.table) }}
                    where {{ side.where or "true" }}
                    limit 1
                ) as any_row
        {%- endif %}
    )
{%- endmacro %}

{# Each value is rounded first, so that the order in which floats are added cannot matter. #}
{% macro summand(term, seam) %}
    {% if term.kind == "boolean" %}
        {{ return("case when " ~ term.sql ~ " then 1 else 0 end") }}
    {% endif %}
    {% if term.kind == "text" %}
        {% set fault = (
            "%s: `sums` has %s, which holds a value that is no plain number. Write an expression that reads it"
            | format(seam.who, term.text)
        ) %}
        {% set term = dict(
            term, sql=seamgate.number_text(seamgate.trimmed(term.sql), fault)
        ) %}
    {% endif %}
    {{ return(seamgate.exact_decimal(term, seam.sum_scale)) }}
{% endmacro %}
