{#
    A term, or NULL where it is one of `missing_values`. The result keeps the term's type, so
    a number can be missing too (-1, say). A number or a time is not cast to look for `N/A`.
#}
{% macro null_if_missing(term, missing_values) %}
    {% set is_number = term.kind in ["integer", "decimal", "float"] %}
    {% set is_time = term.kind in ["date", "timestamp", "instant"] %}
    {% set has_places = is_number and term.kind != "integer" and term.type != "money" %}
    {% set day = "(?!0000)[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])" %}
    {% set texts, tests = [], [] %}
    {% for value in missing_values if value is not none and term.kind != "nested" %}
        {% set text = value | string %}
        {% if not (is_number or is_time) or modules.re.search(
            "(?i)[0-9]|nan|inf", text
        ) %}
            {% do texts.append(seamgate.text_literal(text)) %}
        {% endif %}
        {# As text, -999 is not -999.00, and a day is not its midnight. #}
        {% if has_places and seamgate.fullmatch("-?[0-9]+([.][0-9]+)?", text) %}
            {% do tests.append(term.sql ~ " = " ~ text) %}
        {% elif is_time and seamgate.fullmatch(day, text) %}
            {% do tests.append(term.sql ~ " = " ~ seamgate.day_literal(text)) %}
            {% if term.kind == "instant" %}
                {% set midnight = seamgate.time_literal(text ~ " 00:00:00") %}
                {% do tests.append(
                    seamgate.clock_of(term.sql, "UTC") ~ " = " ~ midnight
                ) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {% if not texts %} {{ return(term.sql) }} {% endif %}
    {% do tests.append("%s in (%s)" % (seamgate.spelled(term), texts | join(", "))) %}
    {{
        return(
            "case when %s then null else %s end" % (tests | join(" or "), term.sql)
        )
    }}
{% endmacro %}

{# With what these terms make of them: `lower(code)` makes `n/a` of `N/A`. #}
{% macro recased(missing_values, terms) %}
    {% set given = missing_values | reject("none") | map("string") | list %}
    {% set found, sql = given | list, terms | rejectattr("name") | map(
        attribute="text"
    ) | join(" ") %}
    {% for change in modules.re.findall("\\b(lower|upper)\\s*\\(", sql | lower) %}
        {% do found.extend(given | map(change)) %}
    {% endfor %}
    {{ return(found | unique(case_sensitive=true) | list) }}
{% endmacro %}
