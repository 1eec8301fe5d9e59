{#
    source_count's arguments, checked. `landed` and `source` each say how to read one side:
    relation, stored_zone, where, and the terms time, groups and sums.
#}
{% macro source_count_seam(relation, given) %}
    {% set who = "seamgate.source_count" %}
    {% set arguments = seamgate.with_defaults(
        who,
        given,
        {
            "source_table": none,
            "control_table": none,
            "control_columns": none,
            "interval_column": given.get("column_name"),
            "source_interval_column": none,
            "interval": "day",
            "time_zone": "UTC",
            "stored_time_zone": "UTC",
            "source_stored_time_zone": none,
            "as_of": none,
            "settle": 0,
            "lookback": none,
            "sums": none,
            "sum_scale": 6,
            "group_by": none,
            "source_where": none,
            "tolerance": 0,
            "sum_tolerance": 0,
            "evidence": none,
        },
    ) %}
    {% set has_control = arguments.control_table is not none %}
    {% if has_control == (arguments.source_table is not none) %}
        {% do exceptions.raise_compiler_error(
            who ~ ": give exactly one of `source_table` and `control_table`."
        ) %}
    {% endif %}
    {% set source_name = "control_table" if has_control else "source_table" %}
    {% set needless = "source_interval_column" if has_control else "control_columns" %}
    {% if arguments[needless] is not none %}
        {% do seamgate.bad_argument(
            who,
            needless,
            arguments[needless],
            "left out with `"
            ~ source_name
            ~ "`"
            ~ (", whose time is in `interval_start`" if has_control else ""),
        ) %}
    {% endif %}
    {% set time = arguments.interval_column %}
    {% for name in ["source_interval_column", "settle", "lookback"] if arguments[name] and time is none %}
        {% do seamgate.bad_argument(
            who, "interval_column", none, "given with `" ~ name ~ "`"
        ) %}
    {% endfor %}

    {% set grid = seamgate.interval_grid(who, arguments) %}
    {% set lookback = (
        none
        if arguments.lookback is none
        else seamgate.whole_number(
            who, "lookback", arguments.lookback, 1, 10000
        )
    ) %}
    {% set stored_zone = seamgate.time_zone_name(
        who, "stored_time_zone", arguments.stored_time_zone
    ) %}
    {% set source_zone = arguments.source_stored_time_zone or (
        grid.time_zone if has_control else stored_zone
    ) %}
    {% set groups = seamgate.paired_columns(who, "group_by", arguments.group_by) %}
    {% set sums = seamgate.paired_columns(who, "sums", arguments.sums) %}

    {% set tables = {} %}
    {% set landed = seamgate.counted_terms(
        who,
        seamgate.read_table(relation, tables),
        "interval_column",
        time,
        groups.landed,
        sums.landed,
    ) %}
    {% do landed.update({"relation": relation, "stored_zone": stored_zone}) %}
    {% set theirs = seamgate.relation(who, source_name, arguments[source_name]) %}
    {% set table = seamgate.read_table(theirs, tables) %}
    {% if has_control %}
        {% set source = seamgate.control_terms(
            who, table, arguments, groups.source, sums.source
        ) %}
    {% else %}
        {% set name = (
            "source_interval_column"
            if arguments.source_interval_column
            else "interval_column"
        ) %}
        {% set source = seamgate.counted_terms(
            who, table, name, arguments[name], groups.source, sums.source
        ) %}
    {% endif %}
    {% do source.update(
        {
            "relation": theirs,
            "stored_zone": seamgate.time_zone_name(
                who, "source_stored_time_zone", source_zone
            ),
            "where": seamgate.condition(
                who, "source_where", table, arguments.source_where
            ),
        }
    ) %}
    {{
        return(
            {
                "who": who,
                "has_control": has_control,
                "has_time": time is not none,
                "grid": grid,
                "compared_from": (
                    seamgate.intervals_before(grid.closed_until, grid.unit, lookback)
                    if lookback
                    else none
                ),
                "landed": landed,
                "source": source,
                "group_numbers": range(1, groups.landed | length + 1) | list,
                "sum_numbers": range(1, sums.landed | length + 1) | list,
                "sum_scale": seamgate.whole_number(
                    who, "sum_scale", arguments.sum_scale, most=18
                ),
                "tolerance": seamgate.allowance(
                    who, "tolerance", arguments.tolerance
                ),
                "sum_tolerance": seamgate.allowance(
                    who, "sum_tolerance", arguments.sum_tolerance
                ),
                "evidence": seamgate.evidence_limit(who, arguments.evidence),
            }
        )
    }}
{% endmacro %}

{% macro counted_terms(who, table, time_argument, time, groups, sums) %}
    {% set side = {
        "table": table,
        "time": none,
        "groups": seamgate.terms(who, "group_by", table, groups),
        "sums": seamgate.terms(who, "sums", table, sums),
    } %}
    {% set others = side.groups + side.sums %}
    {% if time is not none %}
        {% do side.update(
            {
                "time": seamgate.time_term(
                    who, time_argument, table, time, others
                )
            }
        ) %}
    {% endif %}
    {% do seamgate.learn_types(table, others) %}
    {% for term in side.sums %}
        {% do seamgate.require_kind(
            who,
            "sums",
            term,
            ["integer", "decimal", "float", "text", "boolean"],
            "a number: write an expression that gives one, such as case when "
            ~ term.sql
            ~ " is not null then 1 end",
        ) %}
    {% endfor %}
    {{ return(side) }}
{% endmacro %}

{# A list names the same columns on both sides. A map is sorted, as JSON may not keep its order. #}
{% macro paired_columns(who, name, value) %}
    {% if value is none or value == [] or value == {} %}
        {{ return({"landed": [], "source": []}) }}
    {% endif %}
    {% if value is not mapping %}
        {% set columns = seamgate.expressions(who, name, value) %}
        {{ return({"landed": columns, "source": columns}) }}
    {% endif %}
    {% set landed, source = [], [] %}
    {% for ours, theirs in value | dictsort(true) %}
        {% do landed.append(ours) %} {% do source.append(theirs) %}
    {% endfor %}
    {{
        return(
            {
                "landed": seamgate.expressions(who, name, landed),
                "source": seamgate.expressions(who, name, source),
            }
        )
    }}
{% endmacro %}
