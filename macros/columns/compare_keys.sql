{#
    Gives each side its `parts`: its key as SQL, in the types in which the engine's `=` compares it
    with the others. Grouping by those is then what a join would match.

    A side has a `relation`, its `table`, the `argument` that names its key, and the key's `terms`.
#}
{% macro compare_keys(who, sides) %}
    {% for side in sides %}
        {% do seamgate.learn_types(side.table, side.terms) %}
        {% do side.update({"parts": []}) %}
    {% endfor %}
    {% for n in range(sides[0].terms | length) %}
        {% set type = seamgate.key_type(who, sides, n) %}
        {% for side in sides %}
            {% set term = side.terms[n] %}
            {% if not term.type and not seamgate.only_compiling() %}
                {# The engine is left to widen it, or to refuse the pair. #}
                {% set others = [term.sql] %}
                {% for other in sides if other is not sameas side %}
                    {% do others.append(
                        "(select %s from %s where false)"
                        | format(other.terms[n].sql, other.relation)
                    ) %}
                {% endfor %}
                {% do side.parts.append(seamgate.widened(others)) %}
            {% elif type and term.type != type %}
                {% do side.parts.append("cast(" ~ term.sql ~ " as " ~ type ~ ")") %}
            {% else %} {% do side.parts.append(term.sql) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
{% endmacro %}

{# The type to cast the nth part of the keys to, or none if they compare as they are. #}
{% macro key_type(who, sides, n) %}
    {% set terms = sides | map(attribute="terms") | map(attribute=n) | list %}
    {% set types = terms | map(attribute="type") | unique | list %}
    {% if types | length == 1 or none in types %} {{ return(none) }} {% endif %}
    {% set own = seamgate.coerced_type(terms) %}
    {% if own %} {{ return(own) }} {% endif %}

    {% set kinds = terms | map(attribute="kind") | unique | list %}
    {% for family in [["integer", "decimal", "float"], ["date", "timestamp", "instant"]] if not kinds | reject("in", family) | list %}
        {# Only the last of a family can make two values one. "double" sorts first. #}
        {% set lossy = terms | selectattr("kind", "eq", family[-1]) %}
        {{ return((lossy | map(attribute="type") | sort + [none])[0]) }}
    {% endfor %}
    {% if kinds | length == 1 or seamgate.only_compiling() %}
        {{ return(none) }}
    {% endif %}

    {% set told = [] %}
    {% for side in sides %}
        {% do told.append(
            "`%s` is %s, of type %s, in %s"
            | format(
                side.argument,
                side.terms[n].text,
                side.terms[n].type,
                side.table.label,
            )
        ) %}
    {% endfor %}
    {% set odd = terms | rejectattr("kind", "eq", terms[0].kind) | first %}
    {% do exceptions.raise_compiler_error(
        "%s: these keys cannot be compared: %s. Write the cast that your SQL makes, such as cast(%s as %s)."
        | format(who, told | unique | join("; "), odd.sql, terms[0].type)
    ) %}
{% endmacro %}
