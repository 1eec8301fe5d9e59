{# A number or a percentage that is not negative, as {amount, is_percent}. #}
{% macro allowance(who, name, value) %}
    {% set found = seamgate.fullmatch(
        "([0-9]{0,18}[.]?[0-9]{1,12}(?:e-[0-9]{1,2})?) *(%?)",
        value | string | trim,
    ) %}
    {% if not found %}
        {% do seamgate.bad_argument(
            who,
            name,
            value,
            'a number that is not negative, or a percentage such as "0.1%"',
        ) %}
    {% endif %}
    {{ return({"amount": found.group(1), "is_percent": found.group(2) == "%"}) }}
{% endmacro %}

{# A percentage is multiplied out, so that no division rounds it. #}
{% macro exceeds(difference, allowance, whole) %}
    {% if not allowance.is_percent %}
        {{ return(difference ~ " > " ~ allowance.amount) }}
    {% endif %}
    {{ return("100 * (" ~ difference ~ ") > " ~ allowance.amount ~ " * " ~ whole) }}
{% endmacro %}
