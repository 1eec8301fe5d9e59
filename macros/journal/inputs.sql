-- fmt: off
{# What goes into a node's SQL beside its code: macros, vars and environment variables. #}

{# Its code, and that of the macros which it calls, perhaps of one package only. dbt 2.0 does not show those. #}
{% macro with_macros(node, only=none) %}
    {% set texts, ids = [node.raw_code], (node.depends_on.get("macros") or []) | list %}
    {% for id in ids if dbt_version.startswith("1.") %}
        {% set _, package, name = id.split(".", 2) %}
        {% set called = only in (none, package) and (context.get(package) or {}).get(name) %}
        {% if called and called.macro %}
            {% do texts.append(called.macro.macro_sql) %}
            {% do ids.extend(called.macro.depends_on.macros | reject("in", ids) | list) %}
        {% endif %}
    {% endfor %}
    {{ return(texts | sort | join) }}
{% endmacro %}

{# Each call of `var` or `env_var` in a text, with its value. #}
{% macro variables_in(text) %}
    {% set given, found = invocation_args_dict.get("vars") or {}, [] %}
    {% for kind, name in modules.re.findall("\\b(var|env_var)\\s*\\(\\s*(['\"]\\w+['\"](?=\\s*[,)])|)", text) %}
        {% set call = "%s(%s)" % (kind, name | replace('"', "'")) %}
        {% if not name and kind == "var" %}{% do found.append((call, given | dictsort)) %}
        {% elif kind == "var" and name[1:-1] in given %}{% do found.append((call, given[name[1:-1]])) %}
        {% else %}
            {# A var may give the time of day, which is another in each hook. #}
            {% do found.append((call, modules.re.sub("\\d\\d:\\d\\d[\\d:.]*", "", seamgate.looked_up(call) | string))) %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# For each variable that these tests of the project's own read, a digest that is too short to give its value away. #}
{% macro test_inputs(tests) %}
    {% set texts, macros, digests = {}, {}, {} %}
    {% for test in tests if test.resource_type == "test" and test.package_name == project_name %}
        {% do texts.update({test.raw_code ~ (test.get("test_metadata") or {}).get("kwargs", {}).values() | join(" "): true}) %}
        {% do macros.update(macros.fromkeys(test.depends_on.get("macros") or [])) %}
    {% endfor %}
    {% set text = seamgate.with_macros({"raw_code": texts | join(" "), "depends_on": {"macros": macros}}, project_name) %}
    {% for call, value in seamgate.variables_in(modules.re.sub("(?s)[{][{]-?\\s*config\\(.*?\\)\\s*-?[}][}]", " ", text)) %}
        {% do digests.update({call: local_md5(value | string)[:4]}) %}
    {% endfor %}
    {{ return(digests) }}
{% endmacro %}

{# In a retest: the variables of a test that have other values than in the run which is judged. #}
{% macro other_inputs(test) %}
    {% set expected, found = env_var("SEAMGATE_INPUTS", ""), [] %}
    {% for call, digest in (seamgate.test_inputs([test]) if expected else {}).items() %}
        {% do found.append(call) if fromjson(expected).get(call, digest) != digest %}
    {% endfor %}
    {{ return(found) }}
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
    {# dbt 1 renders a var. It refuses a hook a `ref`, and the run may have had no need of an `env_var`. #}
    {% set own = {"ref": ref, "source": source, "env_var": env_var} %}
    {% do context.update({
        "ref": seamgate.call_arguments, "source": seamgate.call_arguments,
        "env_var": seamgate.env_var_if_any, "dbts_env_var": env_var,
    }) %}
    {% set value = var(found.group(3), found.group(4) or "?") %}
    {% do context.update(own) %}
    {{ return(value) }}
{% endmacro %}

{% macro env_var_if_any(name, default="?") %}{{ return(dbts_env_var(name, default)) }}{% endmacro %}
-- fmt: on
