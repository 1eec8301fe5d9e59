{#
    A term is what an argument means on a table: one of its columns, or else an SQL expression.
    A name that is neither is an error.
#}
{% macro term(who, argument, table, text) %}
    {% set column = seamgate.find_column(table, text) %}
    {% if column %} {{ return(column) }} {% endif %}
    {% if seamgate.fullmatch("[\\w\\s.]+,[\\w\\s.,]*", text) %}
        {% do seamgate.bad_argument(
            who, argument, text, "a list, such as [" ~ text ~ "]"
        ) %}
    {% elif seamgate.fullmatch("\\[\\s*(('[^']*'|\"[^\"]*\")\\s*,?\\s*)*\\]", text) %}
        {% do seamgate.bad_argument(
            who,
            argument,
            text,
            "a list, and this is text. After env_var(), add `| as_native`",
        ) %}
    {% elif seamgate.is_name(text) %}
        {% do seamgate.no_such_column(who, argument, table, text) %}
    {% endif %}
    {{ return(seamgate.expression_term(who, argument, text)) }}
{% endmacro %}

{% macro expression_term(who, argument, text) %}
    {% if text.count("(") != text.count(")") %}
        {% set kinds = seamgate.sql_pieces(text) | map(attribute="kind") | list %}
        {% if kinds.count("(") != kinds.count(")") %}
            {% do seamgate.bad_argument(
                who,
                argument,
                text,
                "SQL whose brackets match. If YAML has split it at a comma, put it in quotes",
            ) %}
        {% endif %}
    {% endif %}
    {% set sql = "(" ~ text ~ ("\n" if "--" in text else "") ~ ")" %}
    {{ return(seamgate.typed_term(text, sql, none)) }}
{% endmacro %}

{% macro terms(who, argument, table, texts) %}
    {% set found = [] %}
    {% for text in texts %}
        {% do found.append(seamgate.term(who, argument, table, text)) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# An optional filter, as SQL. #}
{% macro condition(who, argument, table, value) %}
    {% if value is none %} {{ return(none) }} {% endif %}
    {% if value is boolean %} {{ return(value | lower) }} {% endif %}
    {% if value is not string or not value | trim %}
        {% do seamgate.bad_argument(who, argument, value, "an SQL condition") %}
    {% endif %}
    {{ return(seamgate.term(who, argument, table, value | trim).sql) }}
{% endmacro %}

{# The column of exactly that name, or of that name in lower case, or in any case. #}
{% macro find_column(table, text) %}
    {% set name = seamgate.unquoted(text) %}
    {% set alike = (
        table.columns
        | selectattr("folded", "eq", seamgate.folded(name))
        | list
    ) %}
    {% for spelling in [name, name | lower] %}
        {% for column in alike if column.name == spelling %}
            {{ return(column) }}
        {% endfor %}
    {% endfor %}
    {{ return(alike[0] if alike | length == 1 else none) }}
{% endmacro %}

{% macro no_such_column(who, argument, table, text, advice="") %}
    {% if not table.columns or seamgate.only_compiling() %}
        {{ return(none) }}
    {% endif %}
    {% set wanted = seamgate.folded(seamgate.unquoted(text)) %}
    {% set pairs = modules.re.findall("(?=(..))", " " ~ wanted ~ " ") %}
    {% set scored = [] %}
    {% for column in table.columns %}
        {% set shared = pairs | select("in", " " ~ column.folded ~ " ") | list %}
        {% set score = shared | length / (wanted ~ column.folded) | length %}
        {% do scored.append({"score": -score, "name": column.name}) %}
    {% endfor %}
    {% set nearest = scored | sort(attribute="score") | map(attribute="name") | list %}
    {% do exceptions.raise_compiler_error(
        "%s: `%s` reads the column `%s`, which %s does not have. The nearest are: %s.%s"
        | format(
            who, argument, text, table.label, nearest[:5] | join(", "), advice
        )
    ) %}
{% endmacro %}

{# A column that a file, loaded as a seed, must have. #}
{% macro file_column(who, argument, table, name, advice="") %}
    {% for spelling in [name, name | replace("_", " ")] %}
        {% set column = seamgate.find_column(table, spelling) %}
        {% if column %} {{ return(column) }} {% endif %}
    {% endfor %}
    {% set marks = (
        modules.re.findall("[;|\t]", table.columns[0].name)
        if table.columns
        else []
    ) %}
    {% if marks %}
        {% set advice = (
            " The file seems to be split by %s: give the seed dbt's config `delimiter: %s`, and `column_types` of varchar for any column with decimal commas."
            | format(tojson(marks[0]), tojson(marks[0]))
        ) %}
    {% endif %}
    {% do seamgate.no_such_column(who, argument, table, name, advice) %}
    {{
        return(
            seamgate.typed_term(name, seamgate.quoted(seamgate.unquoted(name)), none)
        )
    }}
{% endmacro %}
