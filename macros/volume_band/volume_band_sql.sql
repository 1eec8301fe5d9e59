-- fmt: off
{# One chain of CTEs, each read once. Each judged interval is a `slot`, with a band of its own. #}
{% macro volume_band_sql(seam) -%}
{%- set grid, whole, text = seam.grid, seamgate.sql_type("int"), seamgate.sql_type("text") -%}
{%- set least = seam.min_width.amount ~ (" * 0.01 * middle" if seam.min_width.is_percent else "") -%}
{%- set oldest = (seam.peers | sort(attribute="order"))[0].start -%}
{%- set is_shown = "outside > 0" if seam.evidence else "false" -%}
{%- set peers = [] -%}
{%- for peer in seam.peers %}{% do peers.append([peer.slot, peer.age, seamgate.timestamp_literal(peer.start), "date '%s'" % peer.first_day, "date '%s'" % peer.last_day]) %}{% endfor -%}
with peers as (
    {{ seamgate.listed_rows(["slot", "age", "interval_start", "first_day", "last_day"], peers) }}
),

slices as (
    select min({{ seam.time.sql }}) as first_time, count(*) as row_count
    from {{ seam.relation }}
    where {{ seamgate.roughly_since(seam.time, oldest) }}
    group by
        {{ seamgate.time_slice(seam.time, grid, seam.stored_zone) | indent(8) }}
),

counts as (
    select
        {{ seamgate.interval_start(seamgate.grid_clock("first_time", seam.time, grid, seam.stored_zone), grid) | indent(8) }} as counted_start,
        sum(row_count) as row_count
    from slices
    group by 1
),

met as (
    select
        peers.*,
        cast(coalesce(row_count, 0) as {{ whole }}) as row_count,
        min(case when counted_start >= {{ seamgate.timestamp_literal(oldest) }} then counted_start end) over () as begun
    from peers
    full join counts on counted_start = interval_start
),

-- An empty interval counts as 0 once the table has begun, and as no history before that.
volumes as (
    select * from met where age = 0 or interval_start >= begun
),

marked as (
    {%- if seam.calendar %}
    select slot, age, interval_start, row_count, count(case when listed_day between first_day and last_day then 1 end) > 0 as in_calendar
    from volumes
    left join ({{ seam.calendar }}) as listed on true
    group by slot, age, interval_start, row_count
    {%- else %}
    select slot, age, interval_start, row_count, false as in_calendar from volumes
    {%- endif %}
),

recent as (
    select *, row_number() over (partition by slot order by age) - 1 as recency
    from marked
    where age = 0 or not in_calendar
),

-- The judged interval has no `learnt`, so it sorts last and is in neither median.
history as (
    select *, case when age > 0 then row_count end as learnt, count(*) over (partition by slot) - 1 as size
    from recent
    where recency <= {{ seam.history }}
),

by_volume as (
    select *, row_number() over (partition by slot order by learnt nulls last) as volume_rank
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
        row_number() over (partition by slot order by abs(learnt - middle) nulls last) as deviation_rank
    from centred
),

-- 1.4826 median deviations are one standard deviation of normal data.
spread as (
    select *, 1.4826 * {{ seamgate.median_over("deviation", "deviation_rank") }} as robust_deviation
    from by_deviation
),

newest as (
    select
        *,
        case
            when in_calendar then 'calendar'
            when size < {{ seam.min_history }} then 'warming_up'
            else 'judged'
        end as state,
        greatest({{ seam.width }} * robust_deviation, {{ least }}) as reach
    from spread
    where age = 0
),

bands as (
    select
        slot,
        cast(state as {{ text }}) as state,
        size,
        row_count,
        {{ seamgate.clock_in(seamgate.cast_as("interval_start", "time"), grid.clock, grid.time_zone) }} as local_start,
        {{ seamgate.in_utc("interval_start", grid) }} as utc_start,
        case when state = 'judged' then cast(round(middle) as {{ whole }}) end as expected,
        case when state = 'judged' then cast(greatest(ceil(middle - reach), 0) as {{ whole }}) end as lowest,
        case when state = 'judged' then cast(floor(middle + reach) as {{ whole }}) end as highest
    from newest
),

measured as (
    select
        *,
        case
            when row_count < lowest then lowest - row_count
            when row_count > highest then row_count - highest
            else 0
        end as outside
    from bands
),

{% set worst_first = "over (order by outside desc, case when state = 'judged' then 0 else 1 end, slot)" -%}
-- The totals tell of the worst interval; if all are inside, of the newest that was judged.
ranked as (
    select
        cast(sum(outside) over () as {{ whole }}) as failures,
        {%- for value, name in (
            ("state", "state"), ("row_count", "actual_rows"), ("expected", "expected_rows"), ("lowest", "lower_bound"),
            ("highest", "upper_bound"), ("size", "history_intervals"), ("local_start", "interval_start"),
        ) %}
        first_value({{ value }}) {{ worst_first }} as {{ name }},
        {%- endfor %}
        min(utc_start) over () as compared_from,
        {{ seamgate.in_utc(seamgate.timestamp_literal(grid.closed_until), grid) }} as compared_until,
        min(case when outside > 0 then utc_start end) over () as oldest_offending,
        max(case when outside > 0 then utc_start end) over () as newest_offending,
        count(expected) over () as judged_intervals,
        count(case when outside > 0 then 1 end) over () as offending_intervals,
        cast(sum(case when row_count < lowest then outside else 0 end) over () as {{ whole }}) as rows_under,
        cast(case
            when {{ is_shown }} and row_count < lowest then 'too_few_rows'
            when {{ is_shown }} then 'too_many_rows'
        end as {{ text }}) as problem,
        {%- for value, name in (
            ("local_start", "start"), ("row_count", "count"), ("expected", "expected"), ("lowest", "lower_bound"), ("highest", "upper_bound"),
        ) %}
        case when {{ is_shown }} then {{ value }} end as offending_{{ name }},
        {%- endfor %}
        row_number() {{ worst_first }} as place
    from measured
)

select * from ranked
where place = 1 or (problem is not null and place <= {{ seam.evidence }})
{{ seamgate.worst_first(seam.evidence) }}
{%- endmacro %}

{# The mean of the middle one or two of a slot's `size` ranked values, as an exact decimal. #}
{% macro median_over(value, rank) %}
    {% set middle = "(case when 2 * %s between size and size + 2 then %s end) over (partition by slot)" % (rank, value) %}
    {{ return("0.5 * (min" ~ middle ~ " + max" ~ middle ~ ")") }}
{% endmacro %}
-- fmt: on
