{#
    A reconciliation declaration, checked. The input and each output become a side: a relation,
    the parts of its key, a filter, and the name that its stored columns start with.
#}
{% macro reconciliation_equation(arguments) %}
    {% set who = "seamgate.reconciliation" %}
    {% set known = (
        "input keys outputs input_where missing_values evidence column_name"
    ) %}
    {% do seamgate.no_unknown_names(who, arguments, known.split()) %}
    {% if config.get("where") %}
        {% do seamgate.bad_argument(
            who,
            "where",
            config.get("where"),
            "left out of the config: it does not say which relation to filter. Use `input_where`, or an output's own `where`",
        ) %}
    {% endif %}

    {% set keys = seamgate.expressions(
        who, "keys", arguments.get("keys", arguments.get("column_name"))
    ) %}
    {% set tables = {} %}
    {% set relation = seamgate.relation(who, "input", arguments.get("input")) %}
    {% set table = seamgate.read_table(relation, tables) %}
    {% set input = {
        "name": "input",
        "relation": relation,
        "table": table,
        "argument": "keys",
        "terms": seamgate.terms(who, "keys", table, keys),
        "where": seamgate.condition(
            who, "input_where", table, arguments.get("input_where")
        ),
    } %}

    {% set outputs = arguments.get("outputs") %}
    {% if outputs is not mapping or seamgate.is_relation(outputs) or not outputs %}
        {% do seamgate.bad_argument(
            who,
            "outputs",
            outputs,
            "a map from each state's name to its relation",
        ) %}
    {% endif %}
    {% set states = [] %}
    {% for state, given in outputs.items() %}
        {% set taken = (
            ["input", "unkeyed", "unkeyed_output"] + states
            | map(attribute="name")
            | list
        ) %}
        {% set side = seamgate.output_side(
            who, "outputs." ~ state, given, keys, tables
        ) %}
        {% do side.update({"name": seamgate.state_column(who, state, taken)}) %}
        {% do states.append(side) %}
    {% endfor %}

    {% set missing = seamgate.as_list(arguments.get("missing_values")) %}
    {% for value in missing if value is iterable and value is not string %}
        {% do seamgate.bad_argument(
            who,
            "missing_values",
            arguments.missing_values,
            "a text or a list of texts",
        ) %}
    {% endfor %}
    {% set parts = ([input] + states) | map(attribute="terms") | sum(start=[]) %}
    {# Before any cast, which `N/A` would not survive. #}
    {% for side in [input] + states %}
        {% do seamgate.learn_types(side.table, side.terms) %}
        {% set cleaned = [] %}
        {% for term in side.terms %}
            {% do cleaned.append(
                dict(
                    term,
                    sql=seamgate.null_if_missing(
                        term,
                        seamgate.recased(
                            missing, parts[loop.index0 :: keys | length]
                        ),
                    ),
                )
            ) %}
        {% endfor %}
        {% do side.update({"terms": cleaned}) %}
    {% endfor %}
    {% do seamgate.compare_keys(who, [input] + states) %}
    {{
        return(
            {
                "input": input,
                "states": states,
                "evidence": seamgate.evidence_limit(who, arguments.get("evidence")),
            }
        )
    }}
{% endmacro %}

{% macro output_side(who, path, given, input_parts, tables) %}
    {% if given is not mapping or seamgate.is_relation(given) %}
        {% set given = {"relation": seamgate.relation(who, path, given)} %}
    {% endif %}
    {% do seamgate.no_unknown_names(
        who,
        given,
        ["relation", "where", "keys", "repeats"],
        "`" ~ path ~ "` setting",
    ) %}
    {% set parts = seamgate.expressions(
        who, path ~ ".keys", given.get("keys", input_parts)
    ) %}
    {% if parts | length != input_parts | length %}
        {% do seamgate.bad_argument(
            who,
            path ~ ".keys",
            parts,
            "as long as `keys`, which has " ~ (input_parts | length),
        ) %}
    {% endif %}
    {% set relation = seamgate.relation(
        who, path ~ ".relation", given.get("relation")
    ) %}
    {% set table = seamgate.read_table(relation, tables) %}
    {{
        return(
            {
                "relation": relation,
                "table": table,
                "argument": path ~ ".keys",
                "terms": seamgate.terms(who, path ~ ".keys", table, parts),
                "where": seamgate.condition(
                    who, path ~ ".where", table, given.get("where")
                ),
                "repeats": seamgate.flag(
                    who, path ~ ".repeats", given.get("repeats")
                ),
            }
        )
    }}
{% endmacro %}

{#
    A state's name as the start of a column name: `On hold` is `on_hold`. It must leave room for
    `_identifiers` within PostgreSQL's 63 bytes, where a letter outside ASCII can take four.
#}
{% macro state_column(who, state, taken) %}
    {% set name = modules.re.sub("\\W+", "_", state | string | trim | lower) %}
    {% set size = modules.re.sub("[^a-z0-9_]", "....", name) | length %}
    {% if not name or size > 50 or name in taken %}
        {% do exceptions.raise_compiler_error(
            who
            ~ ": the state `"
            ~ state
            ~ "` in `outputs` needs another name. It must have 1 to 50 characters (one outside ASCII counts as four), and differ from: "
            ~ (taken | join(", "))
            ~ "."
        ) %}
    {% endif %}
    {{ return(name) }}
{% endmacro %}
