{#
    SQL that puts a time in its interval. None of it consults the connection's zone, and none of
    it needs the column's type while compiling, so expressions and ephemeral models work.
#}
{# A date is a day in the grid's zone. A timestamp without a zone is read in `stored_zone`. #}
{% macro grid_clock(value, grid, stored_zone) %}
    {% set plain = "cast(" ~ value ~ " as timestamp(6))" %}
    {% set type = seamgate.type_name(value) %}
    {% set lines = [
        "case",
        "    when " ~ type ~ " = 'date'",
        "    then " ~ seamgate.clock_in(plain, grid.time_zone, grid.clock),
        "    when " ~ type ~ " like '%with time zone'",
        "    then " ~ seamgate.clock_of(value, grid.clock),
        "    else " ~ seamgate.clock_in(plain, stored_zone, grid.clock),
        "end",
    ] %}
    {{ return(lines | join("\n")) }}
{% endmacro %}

{% macro interval_start(clock, grid) %}
    {% if not grid.minutes_past %}
        {{
            return(
                "cast(date_trunc('" ~ grid.unit ~ "', " ~ clock ~ ") as timestamp(6))"
            )
        }}
    {% endif %}
    {% set shift = "interval '" ~ grid.minutes_past ~ "' minute" %}
    {{ return("date_trunc('hour', " ~ clock ~ " + " ~ shift ~ ") - " ~ shift) }}
{% endmacro %}

{% macro clock_in(clock, from_zone, to_zone) %}
    {% if from_zone == to_zone %} {{ return(clock) }} {% endif %}
    {{ return(seamgate.clock_of(seamgate.instant_of(clock, from_zone), to_zone)) }}
{% endmacro %}

{# An interval's start in UTC, so that runs under different declarations can be compared. #}
{% macro in_utc(start, grid) %}
    {% set typed = "cast(" ~ start ~ " as timestamp(6))" %}
    {{ return(seamgate.clock_in(typed, grid.clock, "UTC")) }}
{% endmacro %}

{#
    A filter on the bare column, so that an engine can skip partitions. It is two days too wide,
    which covers any pair of zones; the exact edge is cut after grouping.
#}
{% macro roughly_since(value, start) %}
    {% set day = (start - modules.datetime.timedelta(days=2)).strftime("%Y-%m-%d") %}
    {{ return("(" ~ value ~ ") >= date '" ~ day ~ "'") }}
{% endmacro %}

{#
    What to group rows by: any key whose rows all lie in one interval. Converting zones is slow on
    DuckDB and PostgreSQL, so they group by a slice of epoch time, and one time from each slice is
    converted afterwards. Every zone is a whole number of quarter hours from UTC.
#}
{% macro time_slice(value, grid, stored_zone) %}
    {% set seconds = 900 %}
    {% if grid.time_zone == "UTC" and stored_zone == "UTC" %}
        {% set seconds = 3600 if grid.unit == "hour" else 86400 %}
    {% endif %}
    {% set exact = seamgate.interval_start(
        seamgate.grid_clock(value, grid, stored_zone), grid
    ) %}
    {{ return(seamgate.epoch_slice(value, seconds, exact)) }}
{% endmacro %}
