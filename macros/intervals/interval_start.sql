{# SQL that puts a time in its interval. None of it consults the connection's zone. #}
{#
    What the grid's clock shows at `value`, which is of the kind of the term `time`. A date is a day
    in the grid's zone. A time without a zone is read in `stored_zone`.
#}
{% macro grid_clock(value, time, grid, stored_zone) %}
    {% set read = (
        seamgate.iso_time(value, time.fault) if time.kind == "text" else value
    ) %}
    {% set plain = seamgate.cast_as(read, "time") %}
    {% set clocks = {
        "date": seamgate.clock_in(plain, grid.time_zone, grid.clock),
        "instant": seamgate.clock_of(read, grid.clock),
        "timestamp": seamgate.clock_in(plain, stored_zone, grid.clock),
    } %}
    {% if time.kind in clocks %} {{ return(clocks[time.kind]) }} {% endif %}
    {% if time.kind == "text" %}
        {% set is_date = "length(" ~ value ~ ") <= 10" %}
        {% set is_instant = seamgate.iso_offset(value) ~ " <> ''" %}
    {% else %}
        {% set is_date = seamgate.type_name(value) ~ " = 'date'" %}
        {% set is_instant = seamgate.type_name(value) ~ (
            " = 'timestamp'"
            if seamgate.timestamp_is_instant()
            else " like '%with time zone'"
        ) %}
    {% endif %}
    {% set sql = "case\n    when %s\n    then %s\n    when %s\n    then %s\n    else %s\nend" %}
    {{
        return(
            sql
            | format(
                is_date, clocks.date, is_instant, clocks.instant, clocks.timestamp
            )
        )
    }}
{% endmacro %}

{% macro interval_start(clock, grid) %}
    {% if not grid.minutes_past %}
        {{ return(seamgate.truncated(clock, grid.unit)) }}
    {% endif %}
    {% set shift = grid.minutes_past * 60 %}
    {% set hour = seamgate.truncated(seamgate.seconds_later(clock, shift), "hour") %}
    {{ return(seamgate.seconds_later(hour, -shift)) }}
{% endmacro %}

{% macro clock_in(clock, from_zone, to_zone) %}
    {% if from_zone == to_zone %} {{ return(clock) }} {% endif %}
    {{ return(seamgate.rezoned(clock, from_zone, to_zone)) }}
{% endmacro %}

{# An interval's start in UTC, so that runs under different declarations can be compared. #}
{% macro in_utc(start, grid) %}
    {% set typed = seamgate.cast_as(start, "time") %}
    {{ return(seamgate.clock_in(typed, grid.clock, "UTC")) }}
{% endmacro %}

{#
    A filter on the bare column, so that an engine can skip partitions. It is two days too wide,
    which covers any pair of zones; the exact edge is cut after grouping.
#}
{% macro roughly_since(time, start) %}
    {# Text that is no time would be filtered out, and never be reported. #}
    {% if time.kind == "text" %} {{ return("true") }} {% endif %}
    {% set day = (start - modules.datetime.timedelta(days=2)).strftime("%Y-%m-%d") %}
    {{ return(time.sql ~ " >= " ~ seamgate.day_literal(day)) }}
{% endmacro %}

{#
    What to group rows by: any key whose rows all lie in one interval. Converting zones is slow on
    DuckDB and PostgreSQL, so they group by a slice of epoch time, and one time from each slice is
    converted afterwards. Every zone is a whole number of quarter hours from UTC.
#}
{% macro time_slice(time, grid, stored_zone) %}
    {% if time.kind == "text" %}
        {{
            return(
                "substr(" ~ time.sql ~ ", 1, 16), " ~ seamgate.iso_offset(time.sql)
            )
        }}
    {% endif %}
    {% set seconds = 900 %}
    {% if grid.time_zone == "UTC" and stored_zone == "UTC" %}
        {% set seconds = 3600 if grid.unit == "hour" else 86400 %}
    {% endif %}
    {% set exact = seamgate.interval_start(
        seamgate.grid_clock(time.sql, time, grid, stored_zone), grid
    ) %}
    {{ return(seamgate.epoch_slice(time.sql, seconds, exact)) }}
{% endmacro %}
