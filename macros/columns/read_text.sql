{# SQL that reads values which are stored as text. #}
{% macro trimmed(value) %}
    {% set blanks = "' ' || chr(9) || chr(13) || chr(160)" %}
    {{
        return(
            "nullif(%s, '')"
            % seamgate.strip(seamgate.cast_as(value, "text"), blanks)
        )
    }}
{% endmacro %}

{# `value` where the text has the form of `pattern`. Any other text stops the query, and is shown. #}
{% macro in_form(text, pattern, value, fault) %}
    {% set message = (
        seamgate.text_literal(fault ~ ". The value is: ") ~ " || " ~ text
    ) %}
    {% set sql = "case when not %s then %s else %s end" %}
    {{
        return(
            sql
            | format(
                seamgate.matches(text, pattern), seamgate.stop_query(message), value
            )
        )
    }}
{% endmacro %}

{# An ISO date or time, as every engine casts it. PostgreSQL would read 07.03.2025 as July. #}
{% macro iso_time(text, fault) %}
    {% set time = "[0-9]{2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)?( ?(Z|UTC|[-+][0-9]{2}(:?[0-9]{2})?)| [A-Za-z]+/.+)?" %}
    {% set form = (
        "[0-9]{4}[-/]([0-9]{1,2}[-/][0-9]{1,2}|[0-9]{2}[-/][0-9]{2}[T ]"
        ~ time
        ~ ")"
    ) %}
    {# Spark and BigQuery need the seconds. #}
    {% set clock = "case when length({0}) <= 10 or substr({0}, 17, 1) = ':' then substr({0}, 12) else substr({0}, 12, 5) || ':00' || substr({0}, 17) end" %}
    {% set spaced = "trim(replace(substr({0}, 1, 10), '/', '-') || ' ' || replace(replace({1}, ' +', '+'), ' -', '-'))" %}
    {% set whole = spaced.format(text, clock.format(text)) %}
    {{ return(seamgate.in_form(text, form, whole, fault)) }}
{% endmacro %}

{# In an ISO time, what follows the minutes and seconds is the offset. #}
{% macro iso_offset(text) %}
    {{
        return(
            seamgate.strip("substr(" ~ text ~ ", 17)", "'0123456789:.'", both=false)
        )
    }}
{% endmacro %}

{% macro number_text(text, fault) %}
    {% set form = "[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?" %}
    {{ return(seamgate.in_form(text, form, text, fault)) }}
{% endmacro %}
