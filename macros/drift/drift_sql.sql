-- fmt: off
{# One chain of CTEs, each read once, so that no engine scans a side twice. #}
{% macro drift_sql(seam) -%}
{%- set is_compared = seam.state == "compared" -%}
{%- set whole, text = seamgate.sql_type("int"), seamgate.sql_type("text") -%}
{%- set double = seamgate.typed_columns("totals").amount -%}
{%- set groups = [] -%}
{%- for _ in seam.sides[0].groups %}{% do groups.append("group_" ~ loop.index) %}{% endfor -%}
{%- set names = ["candidate", "served"] -%}
{%- set is_shown = "problem is not null" if seam.evidence else "false" -%}
with sides as (
    {%- for side in seam.sides %}
    select
        {%- for term in side.groups %}
        {{ seamgate.sortable(term) | trim }} as group_{{ loop.index }},
        {%- endfor %}
        {%- for term in side.measures %}
        {{ seamgate.drift_figure(term) }} as figure_{{ loop.index }},
        {%- endfor %}
        count(*) as row_count,
        '{{ names[loop.index0] }}' as side
    from {{ side.relation }}
    {%- if side.conditions %}
    where {{ side.conditions | join(" and ") }}
    {%- endif %}
    {%- if groups %}
    group by {{ range(1, groups | length + 1) | join(", ") }}
    {%- endif %}
    {%- if not loop.last %}
    union all
    {%- endif %}
    {%- endfor %}
),

-- A group that one side lacks has 0 there, and so has a measure that is NULL.
paired as (
    select
        {%- for name in groups %}
        {{ name }},
        {%- endfor %}
        {%- for side in names %}
        {%- for _ in seam.measures %}
        coalesce(sum(case when side = '{{ side }}' then figure_{{ loop.index }} end), 0) as {{ side }}_{{ loop.index }},
        {%- endfor %}
        coalesce(sum(case when side = '{{ side }}' then row_count end), 0) as {{ side }}_count{{ "," if loop.first }}
        {%- endfor %}
    from sides
    {%- if groups %}
    group by {{ groups | join(", ") }}
    {%- endif %}
),

measures as (
    {%- for measure in seam.measures %}
    select {{ loop.index }} as measure_number, cast({{ seamgate.text_literal(measure.label) }} as {{ text }}) as measure
    {%- if not loop.last %}
    union all
    {%- endif %}
    {%- endfor %}
),

figures as (
    select
        {%- for name in groups %}
        {{ name }},
        {%- endfor %}
        {%- for side in names %}
        case measure_number
            {%- for _ in seam.measures %} when {{ loop.index }} then {{ side }}_{{ loop.index }}{% endfor %} end as {{ side }}_value,
        case when measure_number = 1 then {{ side }}_count end as {{ side }}_count,
        {%- endfor %}
        measure_number,
        measure
    from paired
    cross join measures
),

changes as (
    select *, {{ seamgate.drift_change(seam) if is_compared else "0" }} as moved
    from figures
),

judged as (
    select
        *,
        100 * cast(moved as {{ double }}) / nullif(abs(cast(served_value as {{ double }})), 0) as share,
        case
            when {{ seamgate.past_limit("-moved", seam.limits.get("max_drop")) }} then 'dropped'
            when {{ seamgate.past_limit("moved", seam.limits.get("max_rise")) }} then 'rose'
        end as problem
    from changes
),

ranked as (
    select
        *,
        count(problem) over () as all_failures,
        sum(served_count) over () as all_served,
        sum(candidate_count) over () as all_candidate,
        count(served_count) over () as all_groups,
        max(case when share < 0 then -share end) over () as largest_drop,
        max(case when share > 0 then share end) over () as largest_rise,
        max(case when problem is not null then abs(share) end) over () as worst_failure,
        row_number() over (
            order by
                case when problem is null then -1 else coalesce(abs(share), 100) end desc,
                abs(moved) desc,
                {{ (["measure_number"] + groups) | join(", ") }}
        ) as place
    from judged
)

select
    coalesce(all_failures, 0) as failures,
    cast('{{ seam.state }}' as {{ text }}) as state,
    cast({{ "coalesce(all_served, 0)" if is_compared else "null" }} as {{ whole }}) as served_rows,
    cast(coalesce(all_candidate, 0) as {{ whole }}) as candidate_rows,
    cast({{ "coalesce(all_groups, 0)" if is_compared else "0" }} as {{ whole }}) as compared_groups,
    {%- for name in ("largest_drop", "largest_rise", "worst_failure") %}
    cast({{ "coalesce(" ~ name ~ ", 0)" if is_compared else "null" }} as {{ double }}) as {{ name }}_percent,
    {%- endfor %}
    cast({{ seam.skipped }} as {{ whole }}) as skipped_measures,
    cast(case when {{ is_shown }} then problem end as {{ text }}) as problem,
    {%- for name in groups + ["measure", "served_value", "candidate_value"] %}
    case when {{ is_shown }} then {{ name }} end as {{ name }},
    {%- endfor %}
    place
from (select 1 as one) as one_row
left join (
    select * from ranked where place = 1 or (problem is not null and place <= {{ seam.evidence }})
) as worst on true
{{ seamgate.worst_first(seam.evidence) }}
{%- endmacro %}

{# Every measure takes one type, as they share a column. #}
{% macro drift_figure(term) %}
    {% set plain = term if term.kind in ("float", none) else dict(term, kind="decimal", type=none) %}
    {{ return(seamgate.exact_decimal(plain, 6) | trim) }}
{% endmacro %}

{# A sum of floats depends on the order of its rows, so its last digits are no change. #}
{% macro drift_change(seam) %}
    {% set change, cases = "candidate_value - served_value", [] %}
    {% for ours in seam.sides[0].measures %}
        {% set floats = [ours, seam.sides[1].measures[loop.index0]] | selectattr("kind", "eq", "float") | list %}
        {% if floats %}
            {% set noise = "1e-5" if floats | selectattr("type", "eq", "real") | list else "1e-9" %}
            {% do cases.append(
                "when measure_number = %s and abs(%s) <= 0.000001 + %s * abs(served_value) then 0" % (loop.index, change, noise)
            ) %}
        {% endif %}
    {% endfor %}
    {{ return("case %s else %s end" % (cases | join(" "), change) if cases else change) }}
{% endmacro %}

{% macro past_limit(change, limit) %}
    {% if not limit %}{{ return("false") }}{% endif %}
    {% set form = "100 * %s > %s * abs(served_value)" if limit.is_percent else "%s > %s" %}
    {{ return(form % (change, limit.amount)) }}
{% endmacro %}
-- fmt: on
