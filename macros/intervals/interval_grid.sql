{#
    How time is cut into intervals, and which of them are closed.

    An interval is named by its start, as a clock reading without a zone. Days, weeks and months
    are read on the clock of `time_zone`. Hours are read on the UTC clock, because a local one
    shows the same hour twice when daylight saving ends.

    unit, time_zone   as declared
    clock             the zone in which starts are read
    minutes_past      for hours: how far the zone is off a whole hour from UTC
    cut_off           in UTC
    settle            in seconds
    closed_until      the start of the first interval that is left out
#}
{% macro interval_grid(who, arguments) %}
    {% set unit = seamgate.one_of(
        who, "interval", arguments.interval, ["hour", "day", "week", "month"]
    ) %}
    {% set zone = seamgate.time_zone_name(who, "time_zone", arguments.time_zone) %}
    {% set settle = seamgate.duration_seconds(who, "settle", arguments.settle) %}
    {% set as_of = arguments.as_of %}
    {% if as_of is none %}
        {# `seamgate run` starts before dbt does, and an interval may close in between. #}
        {% set as_of = env_var(
            "SEAMGATE_RUN_STARTED_AT", ""
        ) or run_started_at.strftime("%Y-%m-%d %H:%M:%SZ") %}
    {% endif %}
    {% set cut_off = seamgate.utc_moment(who, "as_of", as_of, zone) %}
    {% set settled = cut_off - modules.datetime.timedelta(seconds=settle) %}
    {% set local = seamgate.moment_in(settled, "UTC", zone) %}

    {% if unit == "hour" %}
        {% set closed_until = settled - modules.datetime.timedelta(
            minutes=local.minute, seconds=local.second
        ) %}
    {% else %}
        {% set days_in = {"day": 0, "week": local.weekday(), "month": local.day - 1} %}
        {% set closed_until = modules.datetime.datetime(
            local.year, local.month, local.day
        ) - modules.datetime.timedelta(days=days_in[unit]) %}
    {% endif %}
    {{
        return(
            {
                "unit": unit,
                "time_zone": zone,
                "clock": "UTC" if unit == "hour" else zone,
                "minutes_past": (60 - closed_until.minute) % 60,
                "cut_off": cut_off,
                "settle": settle,
                "closed_until": closed_until,
            }
        )
    }}
{% endmacro %}

{% macro intervals_before(start, unit, count) %}
    {% if unit == "month" %}
        {% set month = start.year * 12 + start.month - 1 - count %}
        {{ return(modules.datetime.datetime(month // 12, month % 12 + 1, 1)) }}
    {% endif %}
    {% set hours = {"hour": 1, "day": 24, "week": 168} %}
    {{ return(start - modules.datetime.timedelta(hours=count * hours[unit])) }}
{% endmacro %}

{# What the clock of `to_zone` shows when that of `from_zone` shows `clock`. #}
{% macro moment_in(clock, from_zone, to_zone) %}
    {% if from_zone == to_zone %} {{ return(clock) }} {% endif %}
    {% set there = (
        modules.pytz.timezone(from_zone)
        .localize(clock)
        .astimezone(modules.pytz.timezone(to_zone))
    ) %}
    {{
        return(
            modules.datetime.datetime(
                there.year,
                there.month,
                there.day,
                there.hour,
                there.minute,
                there.second,
            )
        )
    }}
{% endmacro %}

{% macro timestamp_literal(clock) %}
    {{ return(seamgate.time_literal(clock.strftime("%Y-%m-%d %H:%M:%S"))) }}
{% endmacro %}
