{% macro source_count_sql(seam) -%}
    {%- set grid = seam.grid -%}
    {%- set columns = ["interval_start"] -%}
    {%- for n in seam.group_numbers %}
        {%- do columns.append("group_" ~ n) %}
    {%- endfor -%}
    {%- set keys = columns | join(", ") -%}
    {#- A source's slices add up. A control table's rows repeat one another, or conflict. -#}
    {%- set combine = "max" if seam.has_control else "sum" -%}
    {%- set on_both_sides = "coalesce(source_count, 0) > 0 and landed_count > 0" -%}
    with
        {{ seamgate.counted_rows("landed", seam.landed, seam) }},

        {{
            (
                seamgate.control_rows(seam)
                if seam.has_control
                else seamgate.counted_rows("source", seam.source, seam)
            )
        }},

        both_sides as (
            select
                {{ keys }},
                {%- for n in seam.sum_numbers %}
                    case
                        when row_count is not null then coalesce(sum_{{ n }}, 0)
                    end as source_sum_{{ n }},
                    null as landed_sum_{{ n }},
                {%- endfor %}
                row_count as source_count,
                null as landed_count,
                flaw
            from source_counts
            union all
            select
                {{ keys }},
                {%- for n in seam.sum_numbers %} null, sum_{{ n }}, {%- endfor %}
                null,
                row_count,
                flaw
            from landed_counts
        ),

        compared as (
            select
                {{ keys }},
                {%- for n in seam.sum_numbers %}
                    {%- for name, total in {
                        "source": combine,
                        "landed": "sum",
                    }.items() %}
                        {{
                            seamgate.finite(
                                "coalesce(%s(%s_sum_%s), 0)" % (total, name, n)
                            )
                        }} as {{ name }}_sum_{{ n }},
                    {%- endfor %}
                {%- endfor %}
                {%- if seam.has_control %}
                    coalesce(
                        min(flaw),
                        case
                            when
                                min(source_count) <> max(source_count)
                                {%- for n in seam.sum_numbers %}
                                    or min(source_sum_{{ n }})
                                    <> max(source_sum_{{ n }})
                                {%- endfor %}
                            then 'conflicting_control_rows'
                        end
                    ) as flaw,
                    sum(count(source_count) + count(flaw)) over (
                        partition by interval_start
                    ) as control_rows,
                    sum(coalesce(sum(landed_count), 0)) over (
                        partition by interval_start
                    ) as landed_in_interval,
                {%- endif %}
                cast(
                    {{ combine }} (source_count) as {{ seamgate.sql_type("int") }}
                ) as source_count,
                cast(
                    coalesce(sum(landed_count), 0) as {{ seamgate.sql_type("int") }}
                ) as landed_count,
                {{ seamgate.is_compared(seam) }} as is_compared
            from both_sides
            group by {{ keys }}
        ),

        judged as (
            select
                *,
                abs(landed_count - coalesce(source_count, 0)) as difference,
                case
                    when not is_compared
                    then null
                    {%- if seam.has_control %}
                        when flaw is not null
                        then flaw
                        when
                            control_rows = 0
                            and (landed_count > 0 or landed_in_interval = 0)
                            {#- A probe writes a row for no time only if the source has such rows. #}
                            {%- if seam.has_time and seam.source.probed_at %}
                                and interval_start is not null
                            {%- endif %}
                        then 'no_control_row'
                    {%- endif %}
                    when source_count > 0 and landed_count = 0
                    then 'not_landed'
                    when
                        landed_count > 0
                        and {{
                            (
                                "source_count is null"
                                if seam.has_control
                                else "coalesce(source_count, 0) = 0"
                            )
                        }}
                    then 'not_in_source'
                    when
                        {{
                            seamgate.exceeds(
                                "source_count - landed_count",
                                seam.tolerance,
                                "source_count",
                            )
                        }}
                    then 'rows_missing'
                    when
                        {{
                            seamgate.exceeds(
                                "landed_count - source_count",
                                seam.tolerance,
                                "source_count",
                            )
                        }} or (source_count = 0 and landed_count > 0)
                    then 'rows_surplus'
                    {%- for n in seam.sum_numbers %}
                        when
                            {{
                                seamgate.exceeds(
                                    "abs(landed_sum_"
                                    ~ n
                                    ~ " - source_sum_"
                                    ~ n
                                    ~ ")",
                                    seam.sum_tolerance,
                                    "abs(source_sum_" ~ n ~ ")",
                                )
                            }}
                        then 'sum_differs'
                    {%- endfor %}
                end as problem,
                row_number() over (
                    partition by interval_start order by landed_count
                ) as place_in_interval
            from compared
        ),

        ranked as (
            select
                judged.*,
                sum(
                    case when problem is null then 0 else greatest(difference, 1) end
                ) over () as failures,
                count(case when is_compared and place_in_interval = 1 then 1 end) over (
                ) as intervals,
                coalesce(
                    sum(case when is_compared then source_count end) over (), 0
                ) as source_rows,
                coalesce(
                    sum(case when is_compared then landed_count end) over (), 0
                ) as landed_rows,
                coalesce(max(source_count) over (), 0) > 0 as source_has_rows,
                coalesce(max(landed_count) over (), 0) > 0 as model_has_rows,
                count(problem) over () as disagreements,
                {%- if seam.sum_numbers %}
                    max(
                        case
                            when problem is not null and {{ on_both_sides }}
                            then {{ seamgate.sum_gap_percent(seam) }}
                            else 0
                        end
                    ) over () as worst_sum_percent,
                    count(case when not ({{ on_both_sides }}) then problem end) over (
                    ) as one_sided,
                {%- endif %}
                min(case when problem is not null then interval_start end) over (
                ) as oldest_start,
                max(case when problem is not null then interval_start end) over (
                ) as newest_start,
                min(
                    case
                        when
                            is_compared and source_count
                            {{ ("is not null" if seam.has_control else "> 0") }}
                        then interval_start
                    end
                ) over () as first_start,
                row_number() over (
                    order by
                        problem is null,
                        difference desc,
                        {{ seamgate.nulls_last(columns) }}
                ) as place
            -- One row remains when there is nothing to compare.
            from (select 1 as one) as anchor
            left join judged on true
        ),

        kept as (
            select
                *,
                problem is not null and place <= {{ seam.evidence }} as is_evidence,
                intervals = 0 and source_has_rows <> model_has_rows as is_one_sided
            from ranked
            where place = 1 or (problem is not null and place <= {{ seam.evidence }})
        )

    select
        cast(
            case
                when is_one_sided then 1 else failures
            end as {{ seamgate.sql_type("int") }}
        ) as failures,
        intervals,
        cast(source_rows as {{ seamgate.sql_type("int") }}) as source_rows,
        cast(landed_rows as {{ seamgate.sql_type("int") }}) as landed_rows,
        case when is_one_sided then 1 else disagreements end as disagreements,
        {%- if seam.sum_numbers %} worst_sum_percent, one_sided, {%- endif %}
        {%- for name, edge in {"from": seam.compared_from, "until": grid.closed_until if seam.has_time}.items() %}
            {{
                seamgate.in_utc(
                    seamgate.timestamp_literal(edge) if edge else "null", grid
                )
            }} as compared_{{ name }},
        {%- endfor %}
        {{ seamgate.in_utc("oldest_start", grid) }} as oldest_offending,
        {{ seamgate.in_utc("newest_start", grid) }} as newest_offending,
        {{ seamgate.in_utc("first_start", grid) }} as oldest_in_source,
        case
            when is_evidence
            then cast(problem as {{ seamgate.sql_type("text") }})
            {%- if seam.evidence %}
                when is_one_sided and source_has_rows
                then 'empty_model'
                when is_one_sided
                then 'empty_source'
            {%- endif %}
        end as problem,
        case
            when is_evidence
            then {{ seamgate.clock_in("interval_start", grid.clock, grid.time_zone) }}
        end as interval_start,
        {%- if grid.clock != grid.time_zone %}
            case when is_evidence then interval_start end as interval_start_utc,
        {%- endif %}
        {%- for n in seam.group_numbers %}
            case when is_evidence then group_{{ n }} end as group_{{ n }},
        {%- endfor %}
        case
            when is_evidence
            then
                {{
                    (
                        "source_count"
                        if seam.has_control
                        else "coalesce(source_count, 0)"
                    )
                }}
        end as source_count,
        case when is_evidence then landed_count end as landed_count
        {%- for n in seam.sum_numbers %}
            ,
            case when is_evidence then source_sum_{{ n }} end as source_sum_{{ n }},
            case when is_evidence then landed_sum_{{ n }} end as landed_sum_{{ n }}
        {%- endfor %}
    from kept {{ seamgate.worst_first(seam.evidence) }}
{%- endmacro %}

{# Rows with no time are an interval of their own, which is always compared. #}
{% macro is_compared(seam) %}
    {% set edges = [
        "interval_start < "
        ~ seamgate.timestamp_literal(seam.grid.closed_until)
    ] %}
    {% if seam.compared_from %}
        {% do edges.append(
            "interval_start >= "
            ~ seamgate.timestamp_literal(seam.compared_from)
        ) %}
    {% endif %}
    {{ return("(interval_start is null or (" ~ (edges | join(" and ")) ~ "))") }}
{% endmacro %}

{# The widest gap of a row's sums, as a share of the larger side. #}
{% macro sum_gap_percent(seam) %}
    {% set shares = [] %}
    {% for n in seam.sum_numbers %}
        {% set ours = seamgate.cast_as("landed_sum_" ~ n, "float") %}
        {% set theirs = seamgate.cast_as("source_sum_" ~ n, "float") %}
        {% do shares.append(
            "100 * abs({0} - {1}) / greatest(abs({0}), abs({1}), 1e-30)".format(
                ours, theirs
            )
        ) %}
    {% endfor %}
    {{ return("greatest(0, %s)" % shares | join(", ")) }}
{% endmacro %}
