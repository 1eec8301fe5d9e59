{# volume_band's arguments, checked. #}
{% macro volume_band_seam(relation, given) %}
    {% set who = "seamgate.volume_band" %}
    {% set arguments = seamgate.with_defaults(
        who,
        given,
        {
            "interval_column": given.get("column_name"),
            "interval": "day",
            "time_zone": "UTC",
            "stored_time_zone": "UTC",
            "as_of": none,
            "settle": 0,
            "lookback": 1,
            "calendar": none,
            "history": 8,
            "min_history": none,
            "width": 3.5,
            "min_width": "15%",
            "evidence": none,
        },
    ) %}
    {% set time = seamgate.time_term(
        who,
        "interval_column",
        seamgate.read_table(relation),
        arguments.interval_column,
    ) %}
    {% set grid = seamgate.interval_grid(who, arguments) %}
    {% if grid.unit == "hour" and time.kind == "date" %}
        {% do seamgate.bad_argument(
            who,
            "interval",
            arguments.interval,
            "a day or longer, as " ~ time.text ~ " has no time of day",
        ) %}
    {% endif %}
    {% set history = seamgate.whole_number(who, "history", arguments.history, 1, 200) %}
    {% set min_history = (
        [4, history] | min
        if arguments.min_history is none
        else arguments.min_history
    ) %}
    {# Each judged interval and its peers are rows of the statement. #}
    {% set lookback = seamgate.whole_number(
        who, "lookback", arguments.lookback, 1, 5000 // (2 * history + 13)
    ) %}
    {% set peers = [] %}
    {% for slot in range(lookback) %}
        {% do peers.extend(seamgate.peer_intervals(grid, slot, 2 * history + 12)) %}
    {% endfor %}
    {% if not seamgate.fullmatch(
        "[0-9]{0,4}[.]?[0-9]{1,4}", arguments.width | string | trim
    ) %}
        {% do seamgate.bad_argument(
            who,
            "width",
            arguments.width,
            "a number of deviations, such as 3.5",
        ) %}
    {% endif %}
    {{
        return(
            {
                "relation": relation,
                "time": time,
                "stored_zone": seamgate.time_zone_name(
                    who, "stored_time_zone", arguments.stored_time_zone
                ),
                "grid": grid,
                "calendar": seamgate.calendar_days(who, arguments.calendar),
                "history": history,
                "min_history": seamgate.whole_number(
                    who, "min_history", min_history, 1, history
                ),
                "width": arguments.width | string | trim,
                "min_width": seamgate.allowance(
                    who, "min_width", arguments.min_width
                ),
                "evidence": seamgate.evidence_limit(who, arguments.evidence),
                "peers": peers,
            }
        )
    }}
{% endmacro %}

{# A query for the calendar's `listed_day`s, or none without one. #}
{% macro calendar_days(who, calendar) %}
    {% if calendar is none %} {{ return(none) }} {% endif %}
    {% set table = seamgate.read_table(seamgate.relation(who, "calendar", calendar)) %}
    {% set day = seamgate.iso_time(
        "day_text",
        who ~ ": the `date` of `calendar` must be written as 2025-03-07",
    ) %}
    {% set text = seamgate.trimmed(
        seamgate.file_column(who, "calendar", table, "date").sql
    ) %}
    {% set query = "select cast(substr(%s, 1, 10) as date) as listed_day from (select %s as day_text from %s) as days" %}
    {{ return(query | format(day, text, calendar)) }}
{% endmacro %}

{#
    A judged interval (age 0), `slot` before the newest closed one, and the earlier ones like it: the
    same weekday and hour, or the weeks or months before. There are more than `history`, to replace
    those in the calendar. Each has its `order` as text, since dbt 2.0 cannot sort times.
#}
{% macro peer_intervals(grid, slot, count) %}
    {% set newest = seamgate.intervals_before(grid.closed_until, grid.unit, slot + 1) %}
    {% set newest_local = seamgate.moment_in(newest, grid.clock, grid.time_zone) %}
    {% set peers = [] %}
    {% for age in range(count + 1) %}
        {% set local = seamgate.intervals_before(
            newest_local, "month" if grid.unit == "month" else "week", age
        ) %}
        {% set start = (
            seamgate.moment_in(local, grid.time_zone, grid.clock)
            if age
            else newest
        ) %}
        {% set next = seamgate.intervals_before(local, grid.unit, -1) %}
        {# The hour that daylight saving skips never was. #}
        {% if seamgate.moment_in(start, grid.clock, grid.time_zone) == local %}
            {% do peers.append(
                {
                    "slot": slot,
                    "age": age,
                    "start": start,
                    "order": start.strftime("%Y%m%d%H%M"),
                    "first_day": local.strftime("%Y-%m-%d"),
                    "last_day": seamgate.intervals_before(
                        next, "hour", 1
                    ).strftime("%Y-%m-%d"),
                }
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(peers) }}
{% endmacro %}
