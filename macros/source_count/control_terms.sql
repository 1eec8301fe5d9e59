{# The terms of a control table: its columns of our names, or what `control_columns` maps them to. #}
{% macro control_terms(who, table, arguments, groups, sums) %}
    {% set names = {
        "time": (
            [] if arguments.interval_column is none else ["interval_start"]
        ),
        "count": ["row_count"],
        "groups": groups,
        "sums": [],
    } %}
    {% for name in sums %}
        {% do names.sums.append("sum_" ~ seamgate.unquoted(name)) %}
    {% endfor %}
    {% set mapped = seamgate.mapped_columns(
        who, arguments.control_columns, names.values() | sum(start=[])
    ) %}

    {% set side = {} %}
    {% for role, listed in names.items() %}
        {% set terms = [] %}
        {% for name in listed %}
            {% do terms.append(
                seamgate.term(
                    who, "control_columns." ~ name, table, mapped[name]
                )
                if name in mapped
                else seamgate.file_column(
                    who,
                    "control_table",
                    table,
                    name,
                    " If it has another name, map it in `control_columns`. The file's first line must be its header.",
                )
            ) %}
        {% endfor %}
        {% do side.update({role: terms}) %}
    {% endfor %}
    {% do seamgate.learn_types(table, side.time + side.groups) %}
    {% set time = (side.time + [none])[0] %}
    {% if time and time.name and time.kind in ["timestamp", "instant"] %}
        {% set time = seamgate.as_seeded(who, arguments, time) %}
    {% endif %}
    {% do side.update(
        {
            "time": time,
            "count": side["count"][0],
            "probed_at": seamgate.find_column(table, "seamgate_probed_at"),
            "probed_zone": seamgate.find_column(table, "seamgate_time_zone"),
        }
    ) %}
    {{ return(side) }}
{% endmacro %}

{% macro mapped_columns(who, given, names) %}
    {% if given is none %} {{ return({}) }} {% endif %}
    {% if given is not mapping or given.values() | reject("string") | list %}
        {% do seamgate.bad_argument(
            who,
            "control_columns",
            given,
            "a map such as {interval_start: Date, row_count: Records}",
        ) %}
    {% endif %}
    {% set ours, mapped = {}, {} %}
    {% for name in names %}
        {% do ours.update({seamgate.folded(seamgate.unquoted(name)): name}) %}
    {% endfor %}
    {% for key, theirs in given.items() %}
        {% set name = seamgate.folded(seamgate.unquoted(key | string)) %}
        {% do seamgate.no_unknown_names(
            who, [name], ours | list, "`control_columns` key"
        ) %}
        {% do mapped.update({ours[name]: theirs | trim}) %}
    {% endfor %}
    {{ return(mapped) }}
{% endmacro %}

{#
    Left to guess the type, dbt drops a time's offset or moves it to the connection's zone, and leaves
    no trace. So it is a clock reading, even on Spark, where dbt stores it as an instant.
#}
{% macro as_seeded(who, arguments, time) %}
    {% for id in model.depends_on.nodes if id in graph.nodes %}
        {% set node = graph.nodes[id] %}
        {% set typed = (node.config.get("column_types") or {}) | map("lower") | list %}
        {% if node.resource_type == "seed" and node.alias == arguments.control_table.identifier and time.name | lower not in typed %}
            {% if not arguments.source_stored_time_zone and not seamgate.only_compiling() %}
                {% do exceptions.raise_compiler_error(
                    "%s: dbt loaded `%s` of the seed %s as a timestamp with no zone, which loses any offset that the file has. Give the seed `column_types: %s`, and run `dbt seed --full-refresh`."
                    | format(
                        who,
                        time.name,
                        node.name,
                        tojson({time.name: seamgate.sql_type("text")}),
                    )
                ) %}
            {% endif %}
            {{ return(dict(time, kind="timestamp")) }}
        {% endif %}
    {% endfor %}
    {{ return(time) }}
{% endmacro %}
