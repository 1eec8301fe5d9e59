-- fmt: off
{# What goes into a node's SQL beside its code: macros, vars and environment variables. #}

{# Its code, and that of the macros which it calls, perhaps of one package only, or of all but one. dbt 2.0 does not show those. #}
{% macro with_macros(node, only=none, but=none) %}
    {% set texts, ids = [node.raw_code], (node.depends_on.get("macros") or []) | list %}
    {% for id in ids if dbt_version.startswith("1.") %}
        {% set _, package, name = id.split(".", 2) %}
        {% set called = only in (none, package) and package != but and (context.get(package) or {}).get(name) %}
        {% if called and called.macro %}
            {% do texts.append(called.macro.macro_sql) %}
            {% do ids.extend(called.macro.depends_on.macros | reject("in", ids) | list) %}
        {% endif %}
    {% endfor %}
    {{ return(texts | sort | join) }}
{% endmacro %}

{#
    A var as it is written, for a node of this package. To render it could fail, as the run may have
    had no need of it, and dbt refuses a hook a `ref`. dbt 2.0 shows only the value.
#}
{% macro written_var(name, package, default) %}
    {% set given = invocation_args_dict.get("vars") or {} %}
    {% if name in given or not dbt_version.startswith("1.") %}{{ return(given[name] if name in given else var(name, default)) }}{% endif %}
    {{ return(seamgate.declared_var(name, package, default)) }}
{% endmacro %}

{% macro declared_var(name, package, default) %}
    {% set declared = adapter.config.vars.to_dict() %}
    {% set scoped = declared[package] if declared.get(package) is mapping else {} %}
    {{ return(scoped.get(name, declared.get(name, default))) }}
{% endmacro %}

{# By the call, the text of each var and environment variable that some code reads, also through another. #}
{% macro variables_in(code, package) %}
    {% set texts, found = [code], {} %}
    {% for text in texts %}
        {% for kind, quoted in modules.re.findall("\\b(var|env_var)\\s*\\(\\s*(['\"]\\w+['\"](?=\\s*[,)])|)", text) %}
            {% set name = quoted[1:-1] %}
            {% set call = "%s('%s')" % (kind, name) if name else "--vars" %}
            {% if call not in found and (kind == "var" or (name and not name.startswith("DBT_ENV_SECRET"))) %}
                {% if kind == "env_var" %}{% set value = env_var(name, "?") %}
                {% elif name %}{% set value = seamgate.written_var(name, package, "?") | string %}
                {% else %}{% set value = (invocation_args_dict.get("vars") or {}) | dictsort | string %}
                {% endif %}
                {% do texts.append(value) if kind == "var" %}
                {# One that is made from the clock is taken to change with the day, in UTC or here. #}
                {% set is_dated = modules.re.search("[{][{].*\\b(run_started_at|\\w*now|today)\\b", value) %}
                {% do found.update({call: value ~ (run_started_at.strftime("%F") ~ modules.datetime.date.today() if is_dated else "")}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# For each variable that these tests of the project's own read, a digest that is too short to give its value away. #}
{% macro test_inputs(tests) %}
    {% set texts, macros, digests = {}, {}, {} %}
    {% for test in tests if test.resource_type == "test" and test.package_name == project_name and dbt_version.startswith("1.") %}
        {% do texts.update({test.raw_code ~ (test.get("test_metadata") or {}).get("kwargs", {}).values() | join(" "): true}) %}
        {% do macros.update(macros.fromkeys(test.depends_on.get("macros") or [])) %}
    {% endfor %}
    {% set text = seamgate.with_macros({"raw_code": texts | join(" "), "depends_on": {"macros": macros}}, project_name) %}
    {% for call, value in seamgate.variables_in(modules.re.sub(seamgate.config_call(), " ", text), project_name).items() %}
        {# JSON puts a T in a time. #}
        {% do digests.update({call: local_md5(modules.re.sub("(?<=\\d)T(?=\\d\\d:)", " ", value))[:4]}) %}
    {% endfor %}
    {{ return(digests) }}
{% endmacro %}

{# The vars that some code reads, also through another, as the project declares them. What a job is given is no edit. #}
{% macro declared_vars(code) %}
    {% set texts, found = [code], {} %}
    {% for text in texts if "var" in text %}
        {% for name in modules.re.findall("\\bvar\\s*\\(\\W+([\\w:.-]+)", text) if name not in found %}
            {% do found.update({name: seamgate.declared_var(name, project_name, "") | string}) %}
            {% do texts.append(found[name]) %}
        {% endfor %}
    {% endfor %}
    {{ return(found | dictsort) }}
{% endmacro %}

{#
    By id, a digest of the vars of each test that reads any, and of each macro that a test calls, with its vars.
    seamgate's own macros are too many to read in each run.
#}
{% macro test_definitions(tests) %}
    {% set digests = {} %}
    {% for test in tests if test.resource_type == "test" and dbt_version.startswith("1.") %}
        {% set code = test.raw_code ~ (test.get("test_metadata") or {}).get("kwargs", {}).values() | join(" ") %}
        {% set read = "var" in code and seamgate.declared_vars(code) %}
        {% do digests.update({test.unique_id: local_md5(read | string)[:8]}) if read %}
        {% for id in test.depends_on.get("macros") or [] if id not in digests and not id.startswith("macro.seamgate.") %}
            {% set code = seamgate.with_macros({"raw_code": "", "depends_on": {"macros": [id]}}, but="seamgate") %}
            {% do digests.update({id: local_md5(code ~ seamgate.declared_vars(code))[:8]}) %}
        {% endfor %}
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
-- fmt: on
