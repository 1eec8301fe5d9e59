{# The pieces of time arithmetic that differ by engine. #}
{% macro type_name(value) %}
    {{ return(adapter.dispatch("type_name", "seamgate")(value)) }}
{% endmacro %}

{% macro default__type_name(value) %}
    {{ return("lower(typeof(" ~ value ~ "))") }}
{% endmacro %}

{% macro postgres__type_name(value) %}
    {{ return("cast(pg_typeof(" ~ value ~ ") as text)") }}
{% endmacro %}

{# What the clock in `zone` shows at an instant, which may be given as text with an offset. #}
{% macro clock_of(instant, zone) %}
    {{ return(adapter.dispatch("clock_of", "seamgate")(instant, zone)) }}
{% endmacro %}

{% macro default__clock_of(instant, zone) %}
    {{
        return(
            "(cast("
            ~ instant
            ~ " as timestamp with time zone) at time zone '"
            ~ zone
            ~ "')"
        )
    }}
{% endmacro %}

{% macro trino__clock_of(instant, zone) %}
    {% set zoned = "cast(" ~ instant ~ " as timestamp(6) with time zone)" %}
    {{ return("cast(at_timezone(" ~ zoned ~ ", '" ~ zone ~ "') as timestamp(6))") }}
{% endmacro %}

{# The instant at which the clock in `zone` shows `clock`. #}
{% macro instant_of(clock, zone) %}
    {{ return(adapter.dispatch("instant_of", "seamgate")(clock, zone)) }}
{% endmacro %}

{% macro default__instant_of(clock, zone) %}
    {{ return("(" ~ clock ~ " at time zone '" ~ zone ~ "')") }}
{% endmacro %}

{% macro trino__instant_of(clock, zone) %}
    {{ return("with_timezone(" ~ clock ~ ", '" ~ zone ~ "')") }}
{% endmacro %}

{# A join that gives each row a `series.slot` for every interval from `first` to `last`. #}
{% macro join_each_interval(first, last, unit) %}
    {{ return(adapter.dispatch("join_each_interval", "seamgate")(first, last, unit)) }}
{% endmacro %}

{% macro default__join_each_interval(first, last, unit) %}
    {% set series = (
        "generate_series("
        ~ first
        ~ ", "
        ~ last
        ~ ", interval '1 "
        ~ unit
        ~ "')"
    ) %}
    {{ return("cross join lateral " ~ series ~ " as series(slot)") }}
{% endmacro %}

{# A sequence holds at most 10,000 entries, so the steps come in blocks. #}
{% macro trino__join_each_interval(first, last, unit) %}
    {% set steps = "date_diff('" ~ unit ~ "', " ~ first ~ ", " ~ last ~ ")" %}
    {% set lines = [
        "cross join unnest(sequence(0, "
        ~ steps
        ~ ", 5000)) as blocks(block)",
        "cross join unnest(transform(",
        "    sequence(block, least(block + 4999, " ~ steps ~ ")),",
        "    step -> date_add('" ~ unit ~ "', step, " ~ first ~ ")",
        ")) as series(slot)",
    ] %}
    {{ return(lines | join("\n")) }}
{% endmacro %}
