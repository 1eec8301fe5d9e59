{#
    drift's arguments, checked, and resolved on each side.

    state      compared; no_release; or new_columns, if the served side lacks what it takes
    sides      the candidate's, and if it is compared the served one's
    measures   those that both sides can give, each with its `label`
#}
{% macro drift_seam(relation, given) %}
    {% set who = "seamgate.drift" %}
    {% set arguments = seamgate.with_defaults(
        who,
        given,
        {
            "measures": none if given.get("column_name") else "count(*)",
            "max_drop": none,
            "max_rise": none,
            "group_by": none,
            "filter": none,
            "evidence": none,
        },
    ) %}
    {% set limits = {} %}
    {% for name in ("max_drop", "max_rise") if arguments[name] is not none %}
        {% do limits.update({name: seamgate.allowance(who, name, arguments[name])}) %}
    {% endfor %}
    {% if not limits %}
        {% do seamgate.bad_argument(
            who,
            "max_drop",
            none,
            'a number or a share such as "10%", unless there is a `max_rise`',
        ) %}
    {% endif %}
    {% set measures = seamgate.drift_measures(who, arguments.measures) %}
    {% set groups = (
        seamgate.expressions(who, "group_by", arguments.group_by)
        if arguments.group_by not in (none, [])
        else []
    ) %}
    {% set view = seamgate.stable_view(who) %}
    {# dbt's `where` has to narrow both sides, so it is taken off the one and put on each. #}
    {% set candidate = seamgate.drift_side(
        who, seamgate.unfiltered(relation), measures, groups, arguments.filter
    ) %}
    {% set seam = {
        "state": "no_release",
        "sides": [candidate],
        "measures": measures,
        "skipped": 0,
        "limits": limits,
        "evidence": seamgate.evidence_limit(who, arguments.evidence),
    } %}
    {% if view is none %} {{ return(seam) }} {% endif %}

    {% set seen = {} %}
    {% set has = (
        seamgate.read_table(view, seen).columns
        | map(attribute="folded")
        | list
    ) %}
    {% set new = candidate.table.columns | rejectattr("folded", "in", has) | list %}
    {% set shared, kept = [], [] %}
    {% for measure in measures if not seamgate.reads_any([measure.text], new) %}
        {% do shared.append(measure) %}
        {% do kept.append(candidate.measures[measures.index(measure)]) %}
    {% endfor %}
    {% if not shared or seamgate.reads_any(
        groups + [arguments.filter, config.get("where")], new
    ) %}
        {{ return(dict(seam, state="new_columns", skipped=measures | length)) }}
    {% endif %}
    {% set served = seamgate.drift_side(
        who, view, shared, groups, arguments.filter, seen
    ) %}
    {% do seamgate.match_groups(candidate.groups, served.groups) %}
    {{
        return(
            dict(
                seam,
                state="compared",
                sides=[dict(candidate, measures=kept), served],
                measures=shared,
                skipped=measures | length - shared | length,
            )
        )
    }}
{% endmacro %}

{# A list of aggregates, or a map of names to them. #}
{% macro drift_measures(who, given) %}
    {% set allowed = "an aggregate such as sum(amount), a list of up to 50, or a map of names to them" %}
    {% set is_named = given is mapping and not seamgate.is_relation(given) %}
    {% set texts = given.values() | list if is_named else seamgate.as_list(given) %}
    {% if not texts or texts | length > 50 %}
        {% do seamgate.bad_argument(who, "measures", given, allowed) %}
    {% endif %}
    {% set measures = [] %}
    {% for text in texts %}
        {% if text is not string or not modules.re.search("[()]", text) %}
            {% do seamgate.bad_argument(who, "measures", text, allowed) %}
        {% endif %}
        {% set label = (given | list)[loop.index0] if is_named else text | trim %}
        {% do measures.append({"label": label | string, "text": text | trim}) %}
    {% endfor %}
    {{ return(measures) }}
{% endmacro %}

{% macro drift_side(who, relation, measures, groups, filter, seen=none) %}
    {% set table = seamgate.read_table(relation, seen) %}
    {% set side = {
        "relation": relation,
        "table": table,
        "measures": [],
        "groups": [],
    } %}
    {% for measure in measures %}
        {% do side.measures.append(
            seamgate.expression_term(who, "measures", measure.text)
        ) %}
    {% endfor %}
    {% do seamgate.learn_types(table, side.measures) %}
    {% for term in side.measures %}
        {% do seamgate.require_kind(
            who, "measures", term, ["integer", "decimal", "float"], "a number"
        ) %}
    {% endfor %}
    {% for term in seamgate.terms(who, "group_by", table, groups) %}
        {% do side.groups.append(dict(term)) %}
    {% endfor %}
    {% do seamgate.learn_types(table, side.groups) %}
    {% set where = config.get("where") %}
    {% set conditions = [
        seamgate.condition(who, "filter", table, filter),
        "(" ~ where ~ "\n)" if where else none,
    ] %}
    {{ return(dict(side, conditions=conditions | select | list)) }}
{% endmacro %}

{# Whether any of these texts names one of the columns, outside its strings, calls, types and units of time. #}
{% macro reads_any(texts, columns) %}
    {% set unit = "(year|quarter|month|week|day|hour|minute|second)s?\\b" %}
    {% set others = [
        "\\binterval\\s*('[^']*'|\\d+)(\\s*" ~ unit ~ ")?",
        "(\\b(date|time\\w*|time\\s+zone)\\s*)?'[^']*'",
        "(\\bextract\\s*\\(|\\bas\\b|::)\\s*\\w+",
        "\\b(date|timestamp)(add|diff)\\s*\\(\\s*" ~ unit,
    ] %}
    {% for text in texts if text is string %}
        {% set words = seamgate.folded(
            modules.re.sub(others | join("|"), " ", text | lower)
        ) %}
        {% for column in columns %}
            {% set name = modules.re.escape(column.folded) %}
            {% if modules.re.search("(?<!\\w)" ~ name ~ "(?!\\w|\\s*\\()", words) %}
                {{ return(true) }}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}

{# A group whose type has changed since the release is matched as text: 7 with '7'. #}
{% macro match_groups(ours, theirs) %}
    {% for term in ours %}
        {% set pair = [term, theirs[loop.index0]] %}
        {% set kinds = pair | map(attribute="kind") | list %}
        {% set is_number = (
            not kinds | reject("in", ["integer", "decimal", "float"]) | list
        ) %}
        {% set is_time = (
            not kinds | reject("in", ["date", "timestamp", "instant"]) | list
        ) %}
        {% if pair[0].type != pair[1].type and not (is_number or is_time) %}
            {% for side in pair %}
                {% set text = seamgate.spelled(side) %}
                {% do side.update(
                    seamgate.typed_term(
                        side.text, text, seamgate.sql_type("text")
                    )
                ) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
{% endmacro %}
