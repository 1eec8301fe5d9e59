{#
    Argument checks for the public tests and macros. `who` is the name that the error starts
    with. Callers check only while dbt executes, so that one wrong declaration fails its own
    node and not the parse of the whole project.
#}
{% macro bad_argument(who, name, value, allowed) %}
    {% if value is none %} {% set given = "is missing" %}
    {% elif seamgate.is_relation(value) %} {% set given = "is the relation " ~ value %}
    {% else %} {% set given = "is " ~ (value | pprint) %}
    {% endif %}
    {% do exceptions.raise_compiler_error(
        who ~ ": `" ~ name ~ "` " ~ given ~ ". It must be " ~ allowed ~ "."
    ) %}
{% endmacro %}

{% macro no_unknown_names(who, given, known, kind="argument") %}
    {% for name in given if name not in known %}
        {% do exceptions.raise_compiler_error(
            who
            ~ ": unknown "
            ~ kind
            ~ " `"
            ~ name
            ~ "`. The known ones are: "
            ~ (known | join(", "))
            ~ "."
        ) %}
    {% endfor %}
{% endmacro %}

{# The arguments that have a value, over their defaults. Any other name is an error. #}
{% macro with_defaults(who, given, defaults) %}
    {% set arguments = dict(defaults) %}
    {% for name, value in given.items() if name != "column_name" %}
        {% do seamgate.no_unknown_names(who, [name], defaults | list) %}
        {% do arguments.update({name: value}) if value is not none %}
    {% endfor %}
    {{ return(arguments) }}
{% endmacro %}

{% macro one_of(who, name, value, allowed) %}
    {% set word = value | trim | lower if value is string else value %}
    {% if word not in allowed %}
        {% do seamgate.bad_argument(
            who, name, value, "one of: " ~ (allowed | join(", "))
        ) %}
    {% endif %}
    {{ return(word) }}
{% endmacro %}

{% macro flag(who, name, value) %}
    {% set word = "false" if value is none else value | string %}
    {{ return(seamgate.one_of(who, name, word, ["true", "false"]) == "true") }}
{% endmacro %}

{% macro whole_number(who, name, value, least=0, most=none) %}
    {% set text = value | string | trim %}
    {% if not seamgate.fullmatch("[0-9]+", text) or text | int < least or (
        most is not none and text | int > most
    ) %}
        {% set bounds = (
            "of at least " ~ least
            if most is none
            else "from " ~ least ~ " to " ~ most
        ) %}
        {% do seamgate.bad_argument(who, name, value, "a whole number " ~ bounds) %}
    {% endif %}
    {{ return(text | int) }}
{% endmacro %}

{% macro evidence_limit(who, value) %}
    {% set asked = 100 if value is none else value %}
    {% set limit = seamgate.whole_number(who, "evidence", asked, most=100000) %}
    {% set is_test = limit and model.resource_type == "test" %}
    {{ return(0 if is_test and seamgate.reads_restricted(model) else limit) }}
{% endmacro %}

{% macro as_list(value) %}
    {% if value is none %} {{ return([]) }}
    {% elif value is string or value is mapping or value is not iterable %}
        {{ return([value]) }}
    {% endif %}
    {{ return(value | list) }}
{% endmacro %}

{% macro expressions(who, name, value) %}
    {% set items = seamgate.as_list(value) %}
    {% if not items or items | reject("string") | list or "" in items | map(
        "trim"
    ) | list %}
        {% do seamgate.bad_argument(
            who, name, value, "a column, an SQL expression, or a list of them"
        ) %}
    {% endif %}
    {{ return(items | map("trim") | list) }}
{% endmacro %}

{# A relation is a mapping too, so `is mapping` cannot tell it from a dict. #}
{% macro is_relation(value) %}
    {{
        return(
            value is not string
            and value is not none
            and value.render is defined
            and value.render is callable
        )
    }}
{% endmacro %}

{% macro relation(who, name, value) %}
    {% if not seamgate.is_relation(value) %}
        {% do seamgate.bad_argument(who, name, value, "a ref() or a source()") %}
    {% endif %}
    {{ return(value) }}
{% endmacro %}
