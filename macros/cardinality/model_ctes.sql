-- fmt: off
{# SQL cut into pieces that join up to it again. A `kind` is comment, quoted, (, ) or code. #}
{% macro sql_pieces(sql) %}
    {% set inside = "(?:[^*/]|\\*(?!/)|/(?!\\*)%s)*" %}
    {% set block = namespace(pattern="") %}
    {% for _ in range(4) %}
        {% set block.pattern = "/\\*" ~ inside % (block.pattern and "|" ~ block.pattern) ~ "\\*/" %}
    {% endfor %}
    {% set escaping = "'(?:[^'\\\\]|\\\\.|'')*'" %}
    {% set comments = ["--[^\\n]*", block.pattern, "/\\*.*?\\*/"] %}
    {% set quotes = ["(?<=\\W[eE])" ~ escaping, "'(?:[^']|'')*'", '"(?:[^"]|"")*"'] %}
    {# The engines that escape with a backslash have more kinds of comment and of string, too. #}
    {% if seamgate.has_backslash_escapes() %}
        {% set comments = comments + ["(?:#|//)[^\\n]*"] %}
        {% set has_long = adapter.quote("a")[0] == "`" %}
        {% set quotes = (["'''.*?'''", '""".*?"""'] if has_long else []) + [escaping, escaping | replace("'", '"')] %}
    {% endif %}
    {% set pattern = "(?s)(%s)|(%s|`[^`]*`|(?<!\\w)\\$(\\w*)\\$.*?\\$\\3\\$)|([^-/#'\"`$()]+|.)" % (comments | join("|"), quotes | join("|")) %}
    {% set pieces = [] %}
    {% for comment, quoted, _, code in modules.re.findall(pattern, sql) %}
        {% set kind = "comment" if comment else "quoted" if quoted else code if code in ["(", ")"] else "code" %}
        {% do pieces.append({"kind": kind, "text": comment or quoted or code}) %}
    {% endfor %}
    {{ return(pieces) }}
{% endmacro %}

{# A query's top level, without comments. Each bracket and each quoted text is a mark, such as <3>, for one of `parts`. #}
{% macro sql_outline(sql) %}
    {% set outline, parts, open = [], [], [] %}
    {% set at = namespace(depth=0) %}
    {% for piece in seamgate.sql_pieces(sql) %}
        {% set at.depth = at.depth + {"(": 1, ")": -1}.get(piece.kind, 0) %}
        {% if at.depth > 0 %}
            {% do open.append(piece.text) %}
        {% elif piece.kind in [")", "quoted"] %}
            {% do outline.append("<%s>" % parts | length) %}
            {% do parts.append(open | join ~ piece.text) %}
            {% do open.clear() %}
        {% else %}
            {% do outline.append(" " if piece.kind == "comment" else piece.text) %}
        {% endif %}
    {% endfor %}
    {% set text = outline | join | trim %}
    {% if text == "<0>" and parts[0].startswith("(") %}{{ return(seamgate.sql_outline(parts[0][1:-1])) }}{% endif %}
    {{ return({"text": text, "parts": parts}) }}
{% endmacro %}

{% macro outlined_sql(text, parts) %}
    {% set pieces = [] %}
    {% for piece in modules.re.split("<([0-9]+)>", text) %}
        {% do pieces.append(parts[piece | int] if loop.index is even else piece) %}
    {% endfor %}
    {{ return(pieces | join) }}
{% endmacro %}

{# A query's top-level `with` list: its `opening` words, and its CTEs as `columns`, so that `find_column` finds one. #}
{% macro model_ctes(sql) %}
    {% set outline = seamgate.sql_outline(sql) %}
    {% set opening = modules.re.match("(?i)with\\b\\s*(recursive\\b(?!\\s*as\\b)\\s*)?", outline.text) %}
    {% set found = {"opening": "with recursive" if opening and opening.group(1) else "with", "columns": []} %}
    {% set mark, name = "<[0-9]+>", "(?:<[0-9]+>|[^\\s<,]+)" %}
    {% set one = "(?is)((%s)\\s*(?:%s\\s*)?(?:using\\s+key\\s*%s\\s*)?\\bas\\s*(?:(?:not\\s+)?materialized\\s*)?%s" % (name, mark, mark, mark)
        ~ "(?:\\s*search\\b.*?\\bset\\s+%s)?(?:\\s*cycle\\b.*?\\busing\\s+%s)?)\\s*(,?)\\s*" % (name, name) %}
    {% set rest = namespace(text=outline.text[opening.group(0) | length :] if opening else "") %}
    {% for _ in outline.parts %}
        {% set cte = modules.re.match(one, rest.text) %}
        {% if not cte %}{% break %}{% endif %}
        {% set spelled = seamgate.outlined_sql(cte.group(2), outline.parts) %}
        {% set bare = seamgate.unquoted(spelled) %}
        {% do found.columns.append({
            "name": bare, "folded": seamgate.folded(bare), "sql": spelled,
            "definition": seamgate.outlined_sql(cte.group(1), outline.parts),
        }) %}
        {% set rest.text = rest.text[cte.group(0) | length :] if cte.group(3) else "" %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# One CTE as a subquery that stands alone, with only the CTEs that it may read. #}
{% macro cte_subquery(ctes, cte) %}
    {% set kept, texts = [], [cte.name | lower] %}
    {% set last = ctes.columns | map(attribute="sql") | list %}
    {% for other in ctes.columns[: last.index(cte.sql) + 1] | reverse %}
        {% if other.name | lower | replace('"', "") in texts | join(" ") | replace('"', "") %}
            {% do kept.append(other.definition) %}
            {% do texts.append(other.definition | lower) %}
        {% endif %}
    {% endfor %}
    {# Under `recursive`, a CTE may read a later one. #}
    {% set definitions = ctes.columns | map(attribute="definition") if ctes.opening != "with" else kept | reverse %}
    {{ return("(\n%s %s\nselect * from %s\n) as seamgate_rows" % (ctes.opening, definitions | join(",\n"), cte.sql)) }}
{% endmacro %}

{# By argument, the subquery of each CTE that a seam names. #}
{% macro seam_subqueries(seam, ctes, model_name) %}
    {% set found = {} %}
    {% for argument, name in seam.ctes.items() %}
        {% set cte = seamgate.find_column(ctes, name) %}
        {% if not cte %}
            {% set own = [] %}
            {% for known in ctes.columns if not known.name.startswith("__dbt__cte__") %}{% do own.append(known.name) %}{% endfor %}
            {% do exceptions.raise_compiler_error("%s: `%s` names the CTE `%s`, which %s does not have at its top level. %s" % (
                seam.who, argument, name, model_name, "Its CTEs are: " ~ own | join(", ") ~ "." if own else "It has no CTE."
            )) %}
        {% endif %}
        {% do found.update({argument: seamgate.cte_subquery(ctes, cte)}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
-- fmt: on
