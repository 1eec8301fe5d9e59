{#
    source_count's arguments, checked. `landed` and `source` each say how to read one side:
    relation, time, stored_zone, groups, sums, where.
#}
{% macro source_count_seam(relation, given) %}
    {% set who = "seamgate.source_count" %}
    {% set arguments = seamgate.with_defaults(
        who,
        given,
        {
            "source_table": none,
            "control_table": none,
            "interval_column": none,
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
            "evidence": 100,
        },
    ) %}
    {% set has_control = arguments.control_table is not none %}
    {% if has_control == (arguments.source_table is not none) %}
        {% do exceptions.raise_compiler_error(
            who ~ ": give exactly one of `source_table` and `control_table`."
        ) %}
    {% endif %}
    {% set source_name = "control_table" if has_control else "source_table" %}
    {% if has_control and arguments.source_interval_column is not none %}
        {% do seamgate.bad_argument(
            who,
            "source_interval_column",
            arguments.source_interval_column,
            "left out with `control_table`, whose time is in `interval_start`",
        ) %}
    {% endif %}

    {% set times = {"landed": none, "source": none} %}
    {% if arguments.interval_column is not none %}
        {% set time = seamgate.time_expression(
            who, "interval_column", arguments.interval_column
        ) %}
        {% do times.update(
            {
                "landed": time,
                "source": seamgate.time_expression(
                    who,
                    "source_interval_column",
                    arguments.source_interval_column or time,
                ),
            }
        ) %}
    {% else %}
        {% for name in ["source_interval_column", "settle", "lookback"] if arguments[name] %}
            {% do seamgate.bad_argument(
                who, "interval_column", none, "given with `" ~ name ~ "`"
            ) %}
        {% endfor %}
    {% endif %}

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
    {{
        return(
            {
                "who": who,
                "has_control": has_control,
                "has_time": times.landed is not none,
                "grid": grid,
                "compared_from": (
                    seamgate.intervals_before(grid.closed_until, grid.unit, lookback)
                    if lookback
                    else none
                ),
                "landed": {
                    "relation": relation,
                    "time": times.landed,
                    "stored_zone": stored_zone,
                    "groups": groups.landed,
                    "sums": sums.landed,
                    "where": none,
                },
                "source": {
                    "relation": seamgate.relation(
                        who, source_name, arguments[source_name]
                    ),
                    "time": times.source,
                    "stored_zone": seamgate.time_zone_name(
                        who, "source_stored_time_zone", source_zone
                    ),
                    "groups": groups.source,
                    "sums": sums.source,
                    "where": seamgate.optional_condition(
                        who, "source_where", arguments.source_where
                    ),
                },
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
