{# The arguments that source_count and volume_band share. #}
{% macro time_zone_name(who, name, value) %}
    {% set wanted = value | string | trim | lower %}
    {% if wanted == "utc" %} {{ return("UTC") }} {% endif %}
    {# PostgreSQL reads a bare name, such as CET, as a fixed offset with no daylight saving. #}
    {% if "/" in wanted %}
        {# dbt 2.0 has no list, and raises for a name that it does not know. #}
        {% set zones = modules.pytz.all_timezones or [
            modules.pytz.timezone(wanted) | string
        ] %}
        {% for zone in zones if zone | lower == wanted %}
            {{ return(zone) }}
        {% endfor %}
    {% endif %}
    {% do seamgate.bad_argument(
        who, name, value, "UTC, or a zone's name such as America/Chicago"
    ) %}
{% endmacro %}

{% macro duration_seconds(who, name, value) %}
    {% set text = value | string | trim | lower %}
    {% if text == "0" %} {{ return(0) }} {% endif %}
    {% set part = "([0-9]{1,5}(?:[.][0-9]+)?) *(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?|d(?:ays?)?|w(?:eeks?)?) *" %}
    {% set units = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800} %}
    {% set seconds = [] %}
    {# dbt 2.0's findall gives no groups, so each piece is matched again. #}
    {% for piece in modules.re.findall("[0-9.]+ *[a-z]+", text) %}
        {% set found = seamgate.fullmatch(part, piece) %}
        {% do seconds.append(
            found.group(1) | float * units[found.group(2)[0]] if found else 0
        ) %}
    {% endfor %}
    {% if not seamgate.fullmatch(
        "(?:" ~ part ~ ")+", text
    ) or seconds | sum > 366 * 86400 %}
        {% do seamgate.bad_argument(
            who,
            name,
            value,
            "a duration of up to a year, such as 30m, 2h or 1d",
        ) %}
    {% endif %}
    {{ return(seconds | sum | round | int) }}
{% endmacro %}

{# A date or time as a UTC clock reading. Without an offset it is read in `zone`. #}
{% macro utc_moment(who, name, value, zone) %}
    {% set day = "(19[0-9]{2}|2[0-9]{3})-(0?[1-9]|1[0-2])-(0?[1-9]|[12][0-9]|3[01])" %}
    {% set time = "([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9])(?:[.][0-9]+)?)?" %}
    {% set offset = "(Z|UTC|([-+])([01][0-9]):?([0-5][0-9])?)" %}
    {% set found = seamgate.fullmatch(
        day ~ "(?:[T ]" ~ time ~ " ?" ~ offset ~ "?)?",
        value | string | trim | upper,
    ) %}
    {% set allowed = (
        "a date or time, such as 2025-03-09 or 2025-03-09 06:00:00+01:00"
    ) %}
    {% if not found %}
        {% do seamgate.bad_argument(who, name, value, allowed) %}
    {% endif %}

    {% set n = [] %}
    {% for part in found.groups() %} {% do n.append((part or "0") | int) %} {% endfor %}
    {% set clock = modules.datetime.datetime(
        n[0], n[1], 1, n[3], n[4], n[5]
    ) + modules.datetime.timedelta(days=n[2] - 1) %}
    {% if clock.month != n[1] %}
        {% do seamgate.bad_argument(who, name, value, allowed) %}
    {% endif %}
    {% if not found.group(7) %}
        {{ return(seamgate.moment_in(clock, zone, "UTC")) }}
    {% endif %}
    {% set minutes_east = (n[8] * 60 + n[9]) * (-1 if found.group(8) == "-" else 1) %}
    {{ return(clock - modules.datetime.timedelta(minutes=minutes_east)) }}
{% endmacro %}

{# The term that says when a row happened. `others` of the table get their types with it. #}
{% macro time_term(who, name, table, value, others=[]) %}
    {% set items = seamgate.as_list(value) %}
    {% if items | length != 1 or items[0] is not string or not items[0] | trim %}
        {% do seamgate.bad_argument(
            who,
            name,
            value,
            "one date or timestamp column, or an SQL expression",
        ) %}
    {% endif %}
    {% set term = seamgate.term(who, name, table, items[0] | trim) %}
    {% do seamgate.learn_types(table, [term] + others) %}
    {% do seamgate.require_kind(
        who,
        name,
        term,
        ["date", "timestamp", "instant", "text"],
        "a date, a timestamp or ISO text. For seconds since 1970, write "
        ~ seamgate.from_epoch(term.sql),
    ) %}
    {% if term.kind != "text" %} {{ return(term) }} {% endif %}
    {{
        return(
            dict(
                term,
                sql=seamgate.trimmed(term.sql),
                fault="%s: `%s` holds a value that is no ISO date or time, such as 2025-03-07. Write an expression that reads it"
                | format(who, name),
            )
        )
    }}
{% endmacro %}
