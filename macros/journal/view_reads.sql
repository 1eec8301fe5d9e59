-- fmt: off
{#
    The addresses that a view's query reads, on an engine that lists no dependencies. `home` is the
    view's database and schema. A column among these names is just not found. None if it reads a
    table function, or a table without its schema; with `or_some`, those are passed over.
#}
{% macro view_reads(definition, home, or_some=false) %}
    {% set re = modules.re %}
    {% set part = '(?:"(?:[^"]|"")+"|`[^`]+`|\\w+)' %}
    {% set text = "'(?:[^'\\\\]|\\\\.)*'|[$][$].*?[$][$]" if seamgate.has_backslash_escapes() else "'[^']*'" %}
    {% set remark = {"bigquery": "(?:--|#)", "snowflake": "(?:--|//)"}.get(target.type, "--") %}
    {% set sql = re.sub('(?s)("[^"]*"|`[^`]*`)|%s[^\\n]*|/\\*.*?\\*/|%s' % (remark, text), "\\1", definition) %}
    {% set sql = re.sub("(?i)\\b(extract\\s*\\(\\s*\\w*(?:\\(\\w+\\))?|(trim|substring)\\s*\\([^()]*?)\\s+from\\b|\\btable\\s*\\(\\s*(?=flatten|generator|split_to_table)", "(", sql) %}
    {% set known = re.findall("(%s)\\s*(?:\\([^()]*\\))?\\s+as\\s*\\(" % part, sql | lower) %}
    {% set known = known + "select with values unnest lateral flatten generator split_to_table explode range generate_series".split() %}
    {% set reads = [] %}
    {% for name in seamgate.listed_tables(sql, part) | unique %}
        {% set parts = re.findall('"(?:[^"]|"")+"|[^.`]+', name) %}
        {% if parts[1:] %}{% do reads.append(([home[0]] + parts)[-3:]) %}
        {% elif name | lower not in known and not or_some %}{{ return(none) }}
        {% endif %}
    {% endfor %}
    {{ return(reads) }}
{% endmacro %}

{# The name after each `from` and `join`, and after each comma between tables. #}
{% macro listed_tables(sql, part) %}
    {% set ends = "select|values|where|group\\s+by|having|qualify|window(?=\\s+\\w+\\s+as\\b)|(?:order|sort|cluster|distribute)\\s+by|limit\\s+\\d+|lateral\\s+view" %}
    {% set signs = '(?i)"[^"]*"|`[^`]*`|(?:\\.|(?<=\\w):)\\w+|\\bdistinct\\s+from\\b|(\\b(?:from|join|%s)\\b|[\\[\\](),])(?=(?:[\\s(]*(%s(?:\\.%s){0,2}))?)' % (ends, part, part) %}
    {# For each bracket that is open: whether a comma there parts tables. #}
    {% set lists, names = [false], [] %}
    {% for sign, name in modules.re.findall(signs, sql) if sign %}
        {% if sign in ("(", "[") %}{% do lists.append(false) %}
        {% elif sign in (")", "]") %}{% do lists.pop() if lists[1:] %}
        {% else %}
            {% if sign != "," %}{% do lists.pop() %}{% do lists.append(sign | lower in ("from", "join")) %}{% endif %}
            {% if name and lists[-1] %}{% do names.append(name) %}{% endif %}
        {% endif %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}
