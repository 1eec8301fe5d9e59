{#
    What the project's own hooks may write to, beside their model: the keys of the relations that
    they name, or "*" where Jinja hides that. Their text is never stored: it may hold a credential.
#}
{% macro hooks_reach(texts, keys_by_word, own_name="") %}
    {% set guard = "{{-?\\s*seamgate\\.guard\\(\\)\\s*-?}}" %}
    {% set tag = "{%\\s*((el)?if\\s(is_incremental\\(\\)|[^(%])*(?<!-)|else|endif)\\s*%}" %}
    {# One within a word may be part of a name. #}
    {% set branches = "(?<!\\w)" ~ tag ~ "|" ~ tag ~ "(?![\\w{])" %}
    {% set recording = (
        "{{-?\\s*(%s)\\.\\w+\\([^()]*\\)\\s*-?}}"
        % seamgate.recording_packages()
        | join("|")
    ) %}
    {% set keys = [] %}
    {% for hook in texts %}
        {% set text = modules.re.sub(
            guard ~ "|" ~ branches, " ", seamgate.with_names(hook, own_name)
        ) %}
        {% set text = modules.re.sub(recording, " \\1 ", text) %}
        {% if modules.re.search("{[{%]", text) %} {% do keys.append("*") %}
        {% else %}
            {% for word in modules.re.findall("\\w+", text | lower) | unique %}
                {% do keys.extend(keys_by_word.get(word, [])) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {{ return(keys | unique | list) }}
{% endmacro %}

{# Fill in the target, and `this` where it makes another name: `{{ this.name }}_log`, `audit.{{ this.name }}`. #}
{% macro with_names(hook, own_name) %}
    {% set own = "{{-?\\s*this(\\.(name|identifier|table))?\\s*-?}}" %}
    {% set itself = "(?<!\\w){{-?\\s*this\\.schema\\s*-?}}\\W{1,3}" ~ own ~ "(?!\\w)" %}
    {% set other = '((?<=[\\w.])|(?<=\\.["`]))' ~ own ~ "|" ~ own ~ "(?=\\w)" %}
    {% set parts = modules.re.split("{{-?\\s*target\\.(\\w+)\\s*-?}}", hook) %}
    {% set filled = parts[:1] %}
    {% for field, after in parts[1:] | batch(2) %}
        {% do filled.extend([target.get(field, ""), after]) %}
    {% endfor %}
    {% set text = modules.re.sub(itself, " ", filled | join) %}
    {% set text = modules.re.sub(other, own_name | replace("\\", " "), text) %}
    {{ return(modules.re.sub("{{-?\\s*this(\\.\\w+)?\\s*-?}}", " ", text)) }}
{% endmacro %}

{# Those of one node. A Python model that uses its session, or writes a relation, is like a hook with a macro. #}
{% macro node_reaches(node, keys_by_word) %}
    {% set code = node.raw_code if node.get("language") == "python" else "" %}
    {% set uses_session = "(?s)def model\\([^,]+,\\s*(\\w+)\\b.*\\b\\1\\b" %}
    {% set writes = "\\.(insert|insert_into|to_table|create)\\(" %}
    {% if code and modules.re.search(uses_session ~ "|" ~ writes, code) %}
        {{ return(["*"]) }}
    {% endif %}
    {% set hooks, name = seamgate.node_hooks(node), seamgate.address(node)[2] %}
    {{ return(seamgate.hooks_reach(hooks, keys_by_word, name)) }}
{% endmacro %}

{# Their hooks write no rows but those of their own models. #}
{% macro recording_packages() %}
    {{
        return(
            [
                "elementary",
                "dbt_artifacts",
                "dbt_constraints",
                "dbt_project_evaluator",
            ]
        )
    }}
{% endmacro %}

{% macro keys_by_word(nodes) %}
    {% set index, packages = {}, seamgate.recording_packages() %}
    {% for node in nodes.values() if node.resource_type not in ("test", "operation") %}
        {% set words = modules.re.findall("\\w+", seamgate.address(node)[2] | lower) %}
        {% for word in words[:1] + [node.package_name] | select(
            "in", packages
        ) | list %}
            {% do index.update(
                {word: index.get(word, []) + [seamgate.relation_key(node)]}
            ) %}
        {% endfor %}
    {% endfor %}
    {{ return(index) }}
{% endmacro %}

{% macro node_hooks(node, kinds=("pre", "post")) %}
    {% set texts = [] %}
    {% for kind in kinds %}
        {% for hook in seamgate.as_list(
            node.config.get(kind ~ "-hook")
            or node.config.get(kind ~ "_hook")
            or []
        ) %}
            {% do texts.append(hook if hook is string else hook.sql) %}
        {% endfor %}
    {% endfor %}
    {{ return(texts) }}
{% endmacro %}

{# Those that run between our two: dbt begins with the root project, and then goes by the packages' names. #}
{% macro inner_run_hooks(nodes) %}
    {% set texts = {"start": [], "end": []} %}
    {% for hook in nodes.values() if hook.resource_type == "operation" and hook.package_name != "seamgate" %}
        {% set is_later = (
            hook.package_name != project_name
            and hook.package_name > "seamgate"
        ) %}
        {% set kind = "start" if is_later else "end" %}
        {% if "on-run-" ~ kind in hook.tags %}
            {% do texts[kind].append(hook.raw_code) %}
        {% endif %}
    {% endfor %}
    {{ return(texts) }}
{% endmacro %}
