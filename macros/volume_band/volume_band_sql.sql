{% macro volume_band_sql(seam) -%}
    {%- set grid = seam.grid -%}
    {%- set least = seam.min_width.amount ~ (
        " * 0.01 * middle" if seam.min_width.is_percent else ""
    ) -%}
    {%- set judged_from = seamgate.in_utc(
        seamgate.timestamp_literal(seam.peers[0].start), grid
    ) -%}
    with
        peers(age, interval_start, first_day, last_day) as (
            values
                {%- for peer in seam.peers %}
                    {{
                        (
                            "("
                            ~ peer.age
                            ~ ", "
                            ~ seamgate.timestamp_literal(peer.start)
                            ~ ", date '"
                            ~ peer.first_day
                            ~ "', date '"
                            ~ peer.last_day
                            ~ "')"
                            ~ ("" if loop.last else ",")
                        )
                    }}
                {%- endfor %}
        ),

        slices as (
            select min({{ seam.time.sql }}) as first_time, count(*) as row_count
            from {{ seam.relation }}
            where {{ seamgate.roughly_since(seam.time, seam.peers[-1].start) }}
            group by
                {{ seamgate.time_slice(seam.time, grid, seam.stored_zone) | indent(8) }}
        ),

        counts as (
            select
                {{
                    seamgate.interval_start(
                        seamgate.grid_clock(
                            "first_time", seam.time, grid, seam.stored_zone
                        ),
                        grid,
                    ) | indent(12)
                }} as interval_start, sum(row_count) as row_count
            from slices
            group by 1
        ),

        -- An empty interval counts as 0 once the table has begun, and as no history
        -- before that.
        volumes as (
            select
                peers.age,
                peers.first_day,
                peers.last_day,
                cast(
                    sum(
                        case
                            when counts.interval_start = peers.interval_start
                            then counts.row_count
                            else 0
                        end
                    ) as bigint
                ) as row_count
            from peers
            left join
                counts
                on counts.interval_start
                between {{ seamgate.timestamp_literal(seam.peers[-1].start) }}
                and peers.interval_start
            group by peers.age, peers.first_day, peers.last_day
            having peers.age = 0 or count(counts.row_count) > 0
        ),

        marked as (
            {%- if seam.calendar %}
                select age, row_count, count(listed_day) > 0 as in_calendar
                from volumes
                left join
                    ({{ seam.calendar }}) as listed
                    on listed_day between first_day and last_day
                group by age, row_count
            {%- else %}select age, row_count, false as in_calendar from volumes
            {%- endif %}
        ),

        recent as (
            select *, row_number() over (order by age) - 1 as place
            from marked
            where age = 0 or not in_calendar
        ),

        -- The judged interval has no `learnt`, so it sorts last and is in neither
        -- median.
        history as (
            select
                *,
                case when age > 0 then row_count end as learnt,
                count(*) over () - 1 as size
            from recent
            where place <= {{ seam.history }}
        ),

        by_volume as (
            select *, row_number() over (order by learnt nulls last) as volume_rank
            from history
        ),

        centred as (
            select *, {{ seamgate.median_over("learnt", "volume_rank") }} as middle
            from by_volume
        ),

        by_deviation as (
            select
                *,
                abs(learnt - middle) as deviation,
                row_number() over (
                    order by abs(learnt - middle) nulls last
                ) as deviation_rank
            from centred
        ),

        -- 1.4826 median deviations are one standard deviation of normal data.
        spread as (
            select
                *,
                1.4826
                * {{ seamgate.median_over("deviation", "deviation_rank") }}
                as robust_deviation
            from by_deviation
        ),

        newest as (
            select
                *,
                case
                    when in_calendar
                    then 'calendar'
                    when size < {{ seam.min_history }}
                    then 'warming_up'
                    else 'judged'
                end as state,
                greatest({{ seam.width }} * robust_deviation, {{ least }}) as reach
            from spread
            where age = 0
        ),

        band as (
            select
                cast(state as varchar) as state,
                size,
                row_count,
                case
                    when state = 'judged' then cast(round(middle) as bigint)
                end as expected_rows,
                case
                    when state = 'judged'
                    then cast(greatest(ceil(middle - reach), 0) as bigint)
                end as lower_bound,
                case
                    when state = 'judged' then cast(floor(middle + reach) as bigint)
                end as upper_bound
            from newest
        )

    select
        case
            when row_count < lower_bound
            then lower_bound - row_count
            when row_count > upper_bound
            then row_count - upper_bound
            else 0
        end as failures,
        state,
        row_count as actual_rows,
        expected_rows,
        lower_bound,
        upper_bound,
        size as history_intervals,
        cast(
            {{
                seamgate.timestamp_literal(
                    seamgate.moment_in(
                        seam.peers[0].start, grid.clock, grid.time_zone
                    )
                )
            }} as timestamp(6)
        ) as interval_start,
        {{ judged_from }} as compared_from,
        case
            when row_count < lower_bound or row_count > upper_bound
            then {{ judged_from }}
        end as oldest_offending,
        {%- if seam.evidence %}
            cast(
                case
                    when row_count < lower_bound
                    then 'too_few_rows'
                    when row_count > upper_bound
                    then 'too_many_rows'
                end as varchar
            ) as problem
        {%- else %} cast(null as varchar) as problem
        {%- endif %}
    from band
{%- endmacro %}

{# The mean of the middle one or two of `size` ranked values, as an exact decimal. #}
{% macro median_over(value, rank) %}
    {% set middle = (
        "(case when 2 * "
        ~ rank
        ~ " between size and size + 2 then "
        ~ value
        ~ " end) over ()"
    ) %}
    {{ return("0.5 * (min" ~ middle ~ " + max" ~ middle ~ ")") }}
{% endmacro %}
