{#
    A relation's columns, each with its `name`, its quoted `sql` and its `type`. The list is empty
    when they cannot be known: the relation is ephemeral, or is not built yet under `dbt compile`.
#}
{% macro contract_columns(relation) %}
    {% if relation.is_cte %} {{ return([]) }} {% endif %}
    {% set found = adapter.get_columns_in_relation(relation) %}
    {% if not found and flags.WHICH not in ["compile", "generate"] %}
        {# Not in the catalogue, as a materialized view may be; or absent, which this reports. #}
        {% set found = adapter.get_column_schema_from_query(
            "select * from " ~ relation ~ " where 1 = 0"
        ) %}
    {% endif %}
    {% set columns = [] %}
    {% for column in found %}
        {% do columns.append(
            {
                "name": column.name,
                "sql": adapter.quote(column.name),
                "type": column.dtype | lower,
            }
        ) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{# The column that `text` names: exactly if it can, else in any letter case. #}
{% macro contract_column(columns, text) %}
    {% set name = (
        text[1:-1] | replace('""', '"')
        if seamgate.fullmatch('"([^"]|"")+"', text)
        else text
    ) %}
    {% for column in columns if column.name == name %} {{ return(column) }} {% endfor %}
    {% for column in columns if column.name | lower == name | lower %}
        {{ return(column) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}

{# A key or a value: the column that it names, or an expression, which has no `name`. #}
{% macro contract_part(who, setting, text, columns) %}
    {% set column = seamgate.contract_column(columns, text) %}
    {{
        return(
            column
            or {
                "name": none,
                "sql": seamgate.contract_sql(who, setting, text, columns),
                "type": "",
            }
        )
    }}
{% endmacro %}

{# The project's own SQL in brackets, once the columns that it plainly reads are known to exist. #}
{% macro contract_sql(who, setting, text, columns) %}
    {% for name in (seamgate.names_read_by(text) if columns else []) if not seamgate.contract_column(columns, name) %}
        {% do exceptions.raise_compiler_error(
            who
            ~ ": `"
            ~ setting
            ~ "` reads the column `"
            ~ name
            ~ "`, which does not exist. The columns are: "
            ~ (columns | map(attribute="name") | join(", "))
            ~ "."
        ) %}
    {% endfor %}
    {{ return("(" ~ (text | trim) ~ ("\n" if "--" in text else "") ~ ")") }}
{% endmacro %}

{#
    The names that can only be columns: those that stand alone between operators. This is no
    parser, and errs toward silence; the database reports whatever it misses.
#}
{% macro names_read_by(sql) %}
    {% set name = '"(?:[^"]|"")+"|[^\\W\\d]\\w*' %}
    {% set tokens = [] %}
    {% for token in modules.re.findall("--[^\\n]*|/\\*[\\s\\S]*?\\*/|'(?:[^']|'')*'|" ~ name ~ "|\\d[\\w.]*|::|->|=>|:=|\\S", sql) if token[:2] not in ["--", "/*"] %}
        {% do tokens.append(token) %}
    {% endfor %}
    {% set words = [""] + (tokens | map("lower") | list) + [""] %}
    {% for word in words if word in ["select", "lambda", "->", "=>", ":=", "[", "{", "$"] or "\\'" in word %}
        {{ return([]) }}
    {% endfor %}

    {% set operators = [
        "",
        ",",
        "=",
        "<",
        ">",
        "!",
        "~",
        "+",
        "-",
        "*",
        "/",
        "%",
        "|",
        "and",
        "or",
        "not",
        "when",
        "then",
        "else",
        "between",
        "like",
        "ilike",
    ] %}
    {% set keywords = operators + [
        "null",
        "true",
        "false",
        "unknown",
        "nan",
        "json",
        "is",
        "in",
        "case",
        "end",
        "distinct",
        "symmetric",
        "interval",
        "user",
        "session_user",
        "localtime",
        "localtimestamp",
        "sysdate",
        "systimestamp",
        "nfc",
        "nfd",
        "nfkc",
        "nfkd",
        "year",
        "quarter",
        "month",
        "week",
        "day",
        "hour",
        "minute",
        "second",
        "millisecond",
    ] %}
    {% set names = [] %}
    {% for token in tokens %}
        {% set word = words[loop.index] %}
        {% if seamgate.fullmatch(
            name, token
        ) and word not in keywords and not word.startswith(
            "current_"
        ) and words[
            loop.index - 1
        ] in operators + [
            "("
        ] and words[
            loop.index + 1
        ] in operators + [
            ")",
            "::",
            "is",
            "in",
            "as",
            "end",
        ] %}
            {% do names.append(token) %}
        {% endif %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{# A part, or NULL for a missing value. A number or a time is not cast to look for `N/A`. #}
{% macro contract_cleaned(part, missing_values) %}
    {% set nested = modules.re.search("^(array|map|row|struct)|\\]$", part.type) %}
    {% set never_words = modules.re.match(
        "u?(tiny|small|big|huge)?int|numeric|decimal|double|float|real|date|time",
        part.type,
    ) %}
    {% set possible = [] %}
    {% for value in missing_values if not nested and (not never_words or modules.re.search("(?i)[0-9]|nan|inf", value | string)) %}
        {% do possible.append(value) %}
    {% endfor %}
    {{ return(seamgate.null_if_missing(part.sql, possible)) }}
{% endmacro %}
