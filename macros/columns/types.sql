{# `text` is as the user wrote it. `type` is the engine's word, and `kind` ours; none if unknown. #}
{% macro typed_term(text, sql, type) %}
    {% set type = type and type | lower %}
    {% set kinds = [] %}
    {% for kind, pattern in {
        "nested": ".*\\]|(array|map|row|struct|record|variant|object)\\b.*",
        "integer": "u?(tiny|small|big|huge)?int(eger|[0-9]+)?",
        "decimal": "(decimal|(big)?numeric|number|fixed|money)\\b.*",
        "float": "real|float[0-9]*|double( precision)?",
        "text": "(varchar|char|character|bpchar|text|citext|name|string|enum)\\b.*",
        "date": "date",
        "instant": "timestamp.* with time zone|timestamp_?l?tz.*" ~ ("|timestamp" if seamgate.timestamp_is_instant() else ""),
        "timestamp": "timestamp.*|datetime",
        "boolean": "bool(ean)?",
        "binary": "(blob|bytea|bytes|(var)?binary)\\b.*",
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
        {% for type in seamgate.expression_types(
            seamgate.from_item(table.source, table), asked
        ) %}
            {% do table.types.update({asked[loop.index0]: type}) %}
        {% endfor %}
    {% endif %}
    {% for term in untyped %}
        {% do term.update(
            seamgate.typed_term(term.text, term.sql, table.types[term.sql])
        ) %}
    {% endfor %}
{% endmacro %}

{# Without the limit, aggregates give a row, in which a ratio of two counts divides by zero. #}
{% macro no_rows_of(source, expressions) %}
    {% set values = [] %}
    {% for sql in expressions %}
        {% do values.append(sql ~ " as term_" ~ loop.index) %}
    {% endfor %}
    {{
        return(
            "select %s from %s where false limit 0" % (values | join(", "), source)
        )
    }}
{% endmacro %}

{# From the adapter, on an engine whose `typeof` names no type where there is no row. #}
{% macro described_types(source, expressions) %}
    {% set columns = adapter.get_column_schema_from_query(
        seamgate.no_rows_of(source, expressions)
    ) %}
    {% set types = {} %}
    {% for column in columns %}
        {# BigQuery lists a struct's fields. #}
        {% do types.update(
            {
                column.name.split(".")[0]: (
                    "struct" if "." in column.name else column.data_type
                )
            }
        ) %}
    {% endfor %}
    {{ return(types.values() | list) }}
{% endmacro %}

{% macro require_kind(who, argument, term, kinds, advice) %}
    {% if term.kind and term.kind not in kinds and not seamgate.only_compiling() %}
        {% do exceptions.raise_compiler_error(
            "%s: `%s` is %s, of type %s. It must be %s."
            | format(who, argument, term.text, term.type, advice)
        ) %}
    {% endif %}
{% endmacro %}
