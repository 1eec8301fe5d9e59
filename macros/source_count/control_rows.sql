{#
    The CTE `source_counts` from a control table, with a row of no count for each closed interval
    that the table leaves out: since `lookback` began, or else since its first row.

    Values are read through text. A vendor's file may hold them as text, and dbt gives the columns
    of an empty seed a type that casts to nothing else.
#}
{% macro control_rows(seam) -%}
    {%- set grid = seam.grid -%}
    {%- set columns = seamgate.columns_by_name(seam.source.relation) -%}
    {%- set is_probed = "seamgate_probed_at" in columns -%}
    {#- A date does not show on which clock its day was cut, so a probe records that. -#}
    {%- set has_zone = (
        "seamgate_time_zone" in columns
        and seam.has_time
        and grid.unit != "hour"
    ) -%}
    {%- set measures = ["row_count"] -%}
    {%- for n in seam.group_numbers %}
        {%- do measures.append("group_" ~ n) %}
    {%- endfor -%}
    {%- for n in seam.sum_numbers %}
        {%- do measures.append("sum_" ~ n) %}
    {%- endfor -%}
    control_text as (
        select
            {%- if seam.has_time %}
                {{ seamgate.control_text(seam, columns, "interval_start") }}
                as start_text,
            {%- endif %}
            {%- for group in seam.source.groups %}
                cast(
                    {{
                        seamgate.column_named(
                            seam.who, "control_table", columns, group
                        )
                    }} as varchar
                ) as group_{{ loop.index }},
            {%- endfor %}
            {%- for column in seam.source.sums %}
                cast(
                    {{ seamgate.control_text(seam, columns, "sum_" ~ column) }}
                    as decimal(38, {{ seam.sum_scale }})
                ) as sum_{{ loop.index }},
            {%- endfor %}
            {%- if is_probed %}
                {{ seamgate.clock_of("seamgate_probed_at", "UTC") }} as probed_at,
            {%- endif %}
            {%- if has_zone %} seamgate_time_zone, {%- endif %}
            cast(
                {{ seamgate.control_text(seam, columns, "row_count") }} as decimal(
                    38, 6
                )
            ) as row_count
        from {{ seam.source.relation }}
        {%- if seam.source.where %} where {{ seam.source.where ~ "\n" }} {%- endif %}
    ),

    control_rows as (
        select
            *,
            {{
                (
                    seamgate.control_clock("start_text", seam)
                    if seam.has_time
                    else "cast(null as timestamp(6))"
                ) | indent(12)
            }} as interval_start
        from control_text
    ),

    control_checked as (
        select
            interval_start,
            {{ measures | join(", ") }},
            case
                when row_count is null or row_count < 0 or row_count <> floor(row_count)
                then 'invalid_control_row'
                when
                    interval_start
                    <> {{ seamgate.interval_start("interval_start", grid) }}
                    {%- if has_zone %}
                        or lower(seamgate_time_zone) <> '{{ grid.time_zone | lower }}'
                    {%- endif %}
                then 'misaligned_control_row'
                {%- if is_probed %}
                    when probed_at is null or {{ seamgate.probed_too_early(seam) }}
                    then 'stale_control_row'
                {%- endif %}
            end as flaw
        from control_rows
        union all
        -- Stands in for the control row that is due, should there be none.
        select
            {{ seamgate.first_due_interval(seam) }},
            {% for measure in measures %} null, {% endfor %}
            null
    ),

    {%- if seam.has_time %} {{ seamgate.control_gaps(seam, measures) }}
    {%- else %} source_counts as (select * from control_checked)
    {%- endif %}
{%- endmacro %}

{# Each row fills the intervals up to the next row. One with no time rides with the stand-in. #}
{% macro control_gaps(seam, measures) -%}
    {%- set closed_until = seamgate.timestamp_literal(seam.grid.closed_until) -%}
    control_placed as (
        select
            *,
            coalesce(
                {{ seamgate.interval_start("interval_start", seam.grid) }},
                {{ seamgate.first_due_interval(seam) }}
            ) as own_slot
        from control_checked
        where {{ seamgate.is_compared(seam) }}
    ),

    control_spans as (
        select
            *,
            coalesce(
                lead(own_slot) over (order by own_slot), {{ closed_until }}
            ) as next_slot
        from control_placed
    ),

    source_counts as (
        select
            case
                when slot = own_slot then interval_start else slot
            end as interval_start,
            {%- for measure in measures %}
                case when slot = own_slot then {{ measure }} end as {{ measure }},
            {%- endfor %}
            case when slot = own_slot then flaw end as flaw
        from
            control_spans
            {{
                seamgate.join_each_interval(
                    "own_slot", "next_slot", seam.grid.unit
                ) | indent(8)
            }}
        where slot = own_slot or slot < next_slot
    )
{%- endmacro %}

{% macro first_due_interval(seam) %}
    {% if not seam.has_time %} {{ return("cast(null as timestamp(6))") }} {% endif %}
    {% set newest = seamgate.intervals_before(
        seam.grid.closed_until, seam.grid.unit, 1
    ) %}
    {{ return(seamgate.timestamp_literal(seam.compared_from or newest)) }}
{% endmacro %}

{% macro control_text(seam, columns, name) %}
    {% set column = seamgate.column_named(seam.who, "control_table", columns, name) %}
    {{ return("nullif(trim(cast(" ~ column ~ " as varchar)), '')") }}
{% endmacro %}

{# In an ISO time, anything but digits and separators after the minutes is an offset. #}
{% macro control_clock(text, seam) %}
    {% set spaced = (
        "trim(substr(" ~ text ~ ", 1, 10) || ' ' || substr(" ~ text ~ ", 12))"
    ) %}
    {% set plain = "cast(" ~ spaced ~ " as timestamp(6))" %}
    {% set lines = [
        "case",
        "    when length(" ~ text ~ ") <= 10",
        "    then "
        ~ seamgate.clock_in(plain, seam.grid.time_zone, seam.grid.clock),
        "    when translate(substr("
        ~ text
        ~ ", 17), '0123456789:.', '') <> ''",
        "    then " ~ seamgate.clock_of(spaced, seam.grid.clock),
        "    else "
        ~ seamgate.clock_in(plain, seam.source.stored_zone, seam.grid.clock),
        "end",
    ] %}
    {{ return(lines | join("\n")) }}
{% endmacro %}

{# A probe vouches for an interval that had closed and settled, and for a whole table for one interval. #}
{% macro probed_too_early(seam) %}
    {% set grid = seam.grid %}
    {% if not seam.has_time %}
        {% set hours = {"hour": 1, "day": 24, "week": 168, "month": 744} %}
        {% set oldest = seamgate.intervals_before(
            grid.cut_off, "hour", hours[grid.unit]
        ) %}
        {{ return("probed_at <= " ~ seamgate.timestamp_literal(oldest)) }}
    {% endif %}
    {% set settled = "(probed_at - " ~ grid.settle ~ " * interval '1' second)" %}
    {{
        return(
            "interval_start >= "
            ~ seamgate.interval_start(
                seamgate.clock_in(settled, "UTC", grid.clock), grid
            )
        )
    }}
{% endmacro %}
