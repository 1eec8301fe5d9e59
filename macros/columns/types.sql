{# `text` is as the user wrote it. `type` is the engine's word, and `kind` ours; none if unknown. #}
{% macro typed_term(text, sql, type) %}
    {% set type = type and type | lower %}
    {% set kinds = [] %}
    {% for kind, pattern in {
        "nested": ".*\\]|(array|map|row|struct)\\b.*",
        "integer": "u?(tiny|small|big|huge)?int(eger|[0-9]+)?",
        "decimal": "(decimal|numeric|number|money)\\b.*",
        "float": "real|float[0-9]*|double( precision)?",
        "text": "(varchar|char|character|bpchar|text|citext|name|string|enum)\\b.*",
        "date": "date",
        "instant": "timestamp.* with time zone|timestamp_?l?tz.*",
        "timestamp": "timestamp.*|datetime",
        "boolean": "bool(ean)?",
        "other": ".*",
    }.items() if type and not kinds and seamgate.fullmatch("(?s:" ~ pattern ~ ")", type) %}
        {% do kinds.append(kind) %}
    {% endfor %}
    {{ return({"text": text, "sql": sql, "type": type, "kind": (kinds + [none])[0]}) }}
{% endmacro %}

{# Fills in the types that the catalogue does not have, from one query that reads no row. #}
{% macro learn_types(table, terms) %}
    {% set untyped = terms | rejectattr("type") | list %}
    {% if not table.source or seamgate.only_compiling() %}
        {{ return(none) }}
    {% endif %}
    {% set asked = [] %}
    {% for term in untyped if term.sql not in table.types %}
        {% if term.sql not in asked %} {% do asked.append(term.sql) %} {% endif %}
    {% endfor %}
    {% if asked %}
        {% set values, types = [], [] %}
        {% for sql in asked %}
            {% set name = "term_" ~ loop.index %}
            {% do values.append(sql ~ " as " ~ name) %}
            {% do types.append(seamgate.type_name(name) ~ " as " ~ name) %}
        {% endfor %}
        {% set query = "select %s from (select 1 as one) as one_row left join (select %s from %s where false) as no_rows on true" %}
        {% set answer = run_query(
            query
            | format(types | join(", "), values | join(", "), table.source)
        ) %}
        {% for sql in asked %}
            {% do table.types.update({sql: answer.rows[0][loop.index0]}) %}
        {% endfor %}
    {% endif %}
    {% for term in untyped %}
        {% do term.update(
            seamgate.typed_term(term.text, term.sql, table.types[term.sql])
        ) %}
    {% endfor %}
{% endmacro %}

{% macro require_kind(who, argument, term, kinds, advice) %}
    {% if term.kind and term.kind not in kinds and not seamgate.only_compiling() %}
        {% do exceptions.raise_compiler_error(
            "%s: `%s` is %s, of type %s. It must be %s."
            | format(who, argument, term.text, term.type, advice)
        ) %}
    {% endif %}
{% endmacro %}
