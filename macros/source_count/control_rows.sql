{#
    The CTE `source_counts` from a control table, with a row of no count for each closed interval
    that the table leaves out: since `lookback` began, or else since its first row.

    Values are read through text. A vendor's file may hold them as text, and dbt gives the columns
    of an empty seed a type that casts to nothing else. Empty rows and a grand total are skipped.
#}
{% macro control_rows(seam) -%}
    {%- set grid, source = seam.grid, seam.source -%}
    {%- set is_probed = source.probed_at -%}
    {#- A date does not show on which clock its day was cut, so a probe records that. -#}
    {%- set has_zone = source.probed_zone and seam.has_time and grid.unit != "hour" -%}
    {%- set time = source.time -%}
    {%- set is_text = time and time.kind not in ["date", "timestamp", "instant"] -%}
    {%- set scales = {"row_count": 6} -%}
    {%- set cells = {"row_count": source["count"]} -%}
    {%- for term in source.groups %}
        {%- do cells.update({"group_" ~ loop.index: term}) %}
    {%- endfor -%}
    {%- for term in source.sums %}
        {%- do cells.update({"sum_" ~ loop.index: term}) %}
        {%- do scales.update({"sum_" ~ loop.index: seam.sum_scale}) %}
    {%- endfor -%}
    {%- set measures = cells | list -%}
    {%- set fault = (
        seam.who
        ~ ": `%s` of the control table holds a value that is no %s. Map it to an expression that reads it in `control_columns`, or leave the row out with `source_where`"
    ) -%}
    {#- An engine may read a total's cell before it has left the row out. -#}
    {%- set is_total = seamgate.matches(
        "lower(coalesce(start_cell, ''))", "(grand )?(totals?|sum):?"
    ) -%}
    {%- set start = (
        "case when not %s then start_cell end" % is_total
        if is_text
        else "start_cell"
    ) -%}
    control_text as (
        select
            {%- if is_probed %}
                {{ seamgate.clock_of(source.probed_at.sql, "UTC") }} as probed_at,
            {%- endif %}
            {%- if has_zone %} {{ source.probed_zone.sql }} as probed_zone, {%- endif %}
            {%- for name, term in cells.items() %}
                {%- set is_float = name in scales and term.kind == "float" %}
                {{
                    seamgate.trimmed(
                        seamgate.exact_decimal(term, scales[name])
                        if is_float
                        else seamgate.spelled(term)
                    )
                }} as {{ name }},
            {%- endfor %}
            {{
                (
                    seamgate.trimmed(time.sql)
                    if is_text
                    else time.sql if time else seamgate.cast_as("null", "time")
                )
            }} as start_cell
        from {{ source.relation }}
        {%- if source.where %} where {{ source.where }} {%- endif %}
    ),

    control_rows as (
        select
            {%- if is_probed %} probed_at, {%- endif %}
            {%- if has_zone %} probed_zone, {%- endif %}
            {%- for name, term in cells.items() %}
                {%- if name in scales %}
                    {{
                        seamgate.as_decimal(
                            seamgate.number_text(
                                name,
                                fault
                                | format(term.text, "plain number, such as 1234.50"),
                            ),
                            scales[name],
                        )
                    }}
                {%- else %} {{ seamgate.composed(name) }}
                {%- endif %} as {{ name }},
            {%- endfor %}
            {%- if is_text %}
                {%- set time = {
                    "kind": "text",
                    "fault": fault
                    | format(
                        time.text, "ISO date or time, such as 2025-03-07"
                    ),
                } %}
            {%- endif %}
            {{
                (
                    seamgate.grid_clock(start, time, grid, source.stored_zone)
                    if time
                    else "start_cell"
                ) | indent(12)
            }} as interval_start
        from control_text
        where
            (start_cell is not null or coalesce({{ measures | join(", ") }}, '') <> '')
            {%- if is_text %} and not {{ is_total }} {%- endif %}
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
                        or lower(probed_zone) <> '{{ grid.time_zone | lower }}'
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
            (
                {{
                    seamgate.each_interval(
                        "control_spans", "own_slot", "next_slot", seam.grid.unit
                    ) | indent(8)
                }}
            ) as slots
        where slot = own_slot or slot < next_slot
    )
{%- endmacro %}

{% macro first_due_interval(seam) %}
    {% if not seam.has_time %}
        {{ return(seamgate.cast_as("null", "time")) }}
    {% endif %}
    {% set newest = seamgate.intervals_before(
        seam.grid.closed_until, seam.grid.unit, 1
    ) %}
    {{ return(seamgate.timestamp_literal(seam.compared_from or newest)) }}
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
    {% set settled = seamgate.seconds_later("probed_at", -grid.settle) %}
    {{
        return(
            "interval_start >= "
            ~ seamgate.interval_start(
                seamgate.clock_in(settled, "UTC", grid.clock), grid
            )
        )
    }}
{% endmacro %}
