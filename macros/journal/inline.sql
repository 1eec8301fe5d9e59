-- fmt: off
{# No hook can compile an ephemeral model or a function, so its stamp is of all that goes into its SQL. #}
{% macro inline_stamp(node, is_tested, databases) %}
    {% set text = seamgate.with_macros(node) %}
    {% set given = invocation_args_dict.get("vars") or {} %}
    {% set values = [] %}
    {% for kind, name in (modules.re.findall("\\b(var|env_var)\\s*\\(\\s*(['\"]\\w+['\"](?=\\s*[,)])|)", text) if is_tested else []) %}
        {% if not name and kind == "var" %}{% do values.append(given | dictsort) %}
        {% elif kind == "var" and name[1:-1] in given %}{% do values.append(given[name[1:-1]]) %}
        {% else %}
            {# A var may give the time of day, which is another in each hook. #}
            {% do values.append(modules.re.sub("\\d\\d:\\d\\d[\\d:.]*", "", seamgate.looked_up("%s(%s)" % (kind, name)) | string)) %}
        {% endif %}
    {% endfor %}
    {% set reads = seamgate.spelled_reads(node, databases) if is_tested else [] %}
    {{ return({"kind": "ephemeral", "stamp": local_md5(text ~ values | join("|")), "reads": reads}) }}
{% endmacro %}

{# A node's code, and that of the macros which it calls. dbt 2.0 does not show those. #}
{% macro with_macros(node) %}
    {% set texts, ids = [node.raw_code], (node.depends_on.get("macros") or []) | list %}
    {% for id in ids if dbt_version.startswith("1.") %}
        {% set _, package, name = id.split(".", 2) %}
        {% set called = (context.get(package) or {}).get(name) %}
        {% if called and called.macro %}
            {% do texts.append(called.macro.macro_sql) %}
            {% do ids.extend(called.macro.depends_on.macros | reject("in", ids) | list) %}
        {% endif %}
    {% endfor %}
    {{ return(texts | sort | join) }}
{% endmacro %}

{# The addresses that its code spells out, in one of the project's `databases`. #}
{% macro spelled_reads(node, databases) %}
    {% set re, pieces, reads = modules.re, [], [] %}
    {% for piece in re.split("(?s)[{][{]-?\\s*(.*?)\\s*-?[}][}]", re.sub("(?s)[{]#.*?#[}]|[{]%.*?%[}]", " ", node.raw_code)) %}
        {% do pieces.append(seamgate.looked_up(piece) if loop.index is even else piece) %}
    {% endfor %}
    {% for address in seamgate.view_reads(pieces | join, seamgate.address(node), or_some=true) %}
        {% if address[0] | trim('"') | lower in databases and "?" not in address | join %}{% do reads.append(address) %}{% endif %}
    {% endfor %}
    {{ return(reads) }}
{% endmacro %}

{# The value of an expression that only asks for the target or a variable. Else a question mark. #}
{% macro looked_up(expression) %}
    {% set found = seamgate.fullmatch(
        "target\\.(\\w+)|(var|env_var)\\(\\s*['\"]((?!DBT_ENV_SECRET)\\w+)['\"]\\s*(?:,\\s*['\"](.*)['\"]\\s*)?\\)", expression
    ) %}
    {% if not found %}{{ return("?") }}
    {% elif found.group(1) %}{{ return(target.get(found.group(1), "?")) }}
    {% elif found.group(2) == "env_var" %}{{ return(env_var(found.group(3), found.group(4) or "?")) }}
    {% elif not dbt_version.startswith("1.") %}{{ return(var(found.group(3), found.group(4) or "?")) }}
    {% endif %}
    {# A var may hold a `ref`, which dbt 1 renders, and refuses to a hook. #}
    {% set own = {"ref": ref} %}
    {% do context.update({"ref": seamgate.call_arguments}) %}
    {% set value = var(found.group(3), found.group(4) or "?") %}
    {% do context.update(own) %}
    {{ return(value) }}
{% endmacro %}
-- fmt: on
