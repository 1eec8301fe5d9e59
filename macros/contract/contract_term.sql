{# A term of a contract, once the columns that it plainly reads are known to exist. #}
{% macro contract_term(who, setting, table, text) %}
    {% set term = seamgate.term(who, setting, table, text | trim) %}
    {% for name in ([] if term.name else seamgate.names_read_by(text)) if not seamgate.find_column(table, name) %}
        {% do seamgate.no_such_column(who, setting, table, name) %}
    {% endfor %}
    {{ return(term) }}
{% endmacro %}

{% macro contract_terms(who, setting, table, texts) %}
    {% set found = [] %}
    {% for text in texts %}
        {% do found.append(seamgate.contract_term(who, setting, table, text)) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{#
    The names that can only be columns: those that stand alone between operators. This is no
    parser, and errs toward silence; the database reports whatever it misses.
#}
{% macro names_read_by(sql) %}
    {% set name = '"(?:[^"]|"")+"|[^\\W\\d][\\w\u0300-\u036f]*' %}
    {% set tokens = [] %}
    {% for token in modules.re.findall("--[^\\n]*|/\\*[\\s\\S]*?\\*/|'(?:[^']|'')*'|" ~ name ~ "|\\d[\\w.]*|::|->|=>|:=|\\S", sql) if token[:2] not in ["--", "/*"] %}
        {% do tokens.append(token) %}
    {% endfor %}
    {% set words = [""] + (tokens | map("lower") | list) + [""] %}
    {% for word in words if word in ["select", "lambda", "->", "=>", ":=", "[", "{", "$"] or "\\'" in word %}
        {{ return([]) }}
    {% endfor %}

    {% set operators = (
        ", = < > ! ~ + - * / % | and or not when then else between like ilike"
    ) %}
    {% set before = [""] + (operators ~ " (").split() %}
    {% set after = [""] + (operators ~ " ) :: is in as end").split() %}
    {% set others %}
        unknown nan json symmetric user session_user localtime localtimestamp sysdate systimestamp
        nfc nfd nfkc nfkd year quarter month week day hour minute second millisecond
    {% endset %}
    {% set names = [] %}
    {% for token in tokens %}
        {% if words[loop.index - 1] in before and words[loop.index + 1] in after %}
            {% if seamgate.is_name(token) and token | lower not in others.split() %}
                {% do names.append(token) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}
