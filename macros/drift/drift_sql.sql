-- fmt: off
{#
    Each step reads the one before once, so that no engine scans a side twice. There are few steps:
    without groups, DuckDB takes as long to plan one as to add up a million rows.
#}
{% macro drift_sql(seam) -%}
{%- set is_compared = seam.state == "compared" -%}
{%- set whole, text = seamgate.sql_type("int"), seamgate.sql_type("text") -%}
{%- set double = seamgate.sql_type("float") -%}
{%- set groups, measures = [], [] -%}
{%- for _ in seam.sides[0].groups %}{% do groups.append("group_" ~ loop.index) %}{% endfor -%}
{%- for measure in seam.measures %}{% do measures.append([loop.index, seamgate.text_literal(measure.label)]) %}{% endfor -%}
{%- set moved = seamgate.drift_change(seam) if is_compared else "0" -%}
{%- set is_shown = "problem is not null" if seam.evidence else "false" -%}
{%- set each_group = "case when measure_number = 1 then %s end" -%}
select * from (
    select
        count(problem) over () as failures,
        cast('{{ seam.state }}' as {{ text }}) as state,
        {%- for side in ["served", "candidate"] %}
        {%- set rows = "coalesce(sum(%s) over (), 0)" % (each_group % (side ~ "_count")) if groups else side ~ "_count" %}
        cast({{ rows if is_compared or side == "candidate" else "null" }} as {{ whole }}) as {{ side }}_rows,
        {%- endfor %}
        cast({{ ("count(%s) over ()" % (each_group % 1) if groups else 1) if is_compared else 0 }} as {{ whole }}) as compared_groups,
        {#- A failure of a figure that was 0 has no share, and is worse than any. #}
        {%- set worst = "nullif(max(case when problem = '%s' then coalesce(abs(share), 1e300) else 0 end) over (), 1e300)" %}
        {%- for name, share in {
            "largest_drop": "coalesce(max(case when share < 0 then -share end) over (), 0)",
            "largest_rise": "coalesce(max(case when share > 0 then share end) over (), 0)",
            "worst_drop": worst % "dropped",
            "worst_rise": worst % "rose",
        }.items() %}
        {{ share if is_compared else seamgate.cast_as("null", "float") }} as {{ name }}_percent,
        {%- endfor %}
        cast({{ seam.skipped }} as {{ whole }}) as skipped_measures,
        cast({{ seam.sides[0].groups | selectattr("kind", "in", ["date", "timestamp", "instant"]) | list | length }} as {{ whole }}) as time_groups,
        cast({{ "problem" if seam.evidence else "null" }} as {{ text }}) as problem,
        {%- for name in groups + ["measure", "served_value", "candidate_value"] %}
        case when {{ is_shown }} then {{ seamgate.cast_as(name, "text") if name == "measure" else name }} end as {{ name }},
        {%- endfor %}
        row_number() over (
            order by
                case when problem is null then -1 else coalesce(abs(share), 100) end desc,
                abs(candidate_value - served_value) desc,
                {{ seamgate.nulls_last(["measure_number"] + groups) }}
        ) as place
    from (
        select
            *,
            100 * cast({{ moved }} as {{ double }}) / nullif(abs(cast(served_value as {{ double }})), 0) as share,
            case
                when {{ seamgate.past_limit("-(%s)" % moved, seam.limits.get("max_drop")) }} then 'dropped'
                when {{ seamgate.past_limit("(%s)" % moved, seam.limits.get("max_rise")) }} then 'rose'
            end as problem
        {#- One row remains when there is no group. #}
        from {{ "(select 1 as one) as one_row left join " if groups }}(
            -- A group that one side lacks has 0 there, and so has a measure that is NULL.
            select
                {%- for side in ["candidate", "served"] %}
                {%- if side == "candidate" or is_compared %}
                coalesce(case measure_number{% for number, _ in measures %} when {{ number }} then {{ side }}_{{ number }}{% endfor %} end, 0) as {{ side }}_value,
                {{ side }}_count,
                {%- else %}
                {{ seamgate.as_decimal(0, 6) }} as served_value,
                {%- endif %}
                {%- endfor %}
                {{ (groups + ["measure_number", "measure"]) | join(", ") }}
            from {{ seamgate.drift_pairs(seam, groups) | trim }}
            cross join ({{ seamgate.listed_rows(["measure_number", "measure"], measures) }}) as measures
        ) as figures
        {{- " on true" if groups }}
    ) as judged
) as ranked
where place = 1 or (problem is not null and place <= {{ seam.evidence }})
{{ seamgate.worst_first(seam.evidence) if groups }}
{%- endmacro %}

{# SQL for a `from`: a row for each group, with each side's figures and its count of rows. #}
{% macro drift_pairs(seam, groups) %}
    {% set names, selects = ["candidate", "served"][: seam.sides | length], [] %}
    {% set figures = range(1, seam.measures | length + 1) | list + ["count"] %}
    {% for side in seam.sides %}
        {% set name = names[loop.index0] %}
        {% set select %}
select
    {%- for term in side.groups %}
    {{ seamgate.uncollated(seamgate.sortable(term) | trim, term.kind) }} as group_{{ loop.index }},
    {%- endfor %}
    {%- for term in side.measures %}
    {{ seamgate.drift_figure(term) }} as {{ "figure" if groups else name }}_{{ loop.index }},
    {%- endfor %}
    count(*) as {{ "figure_count, '%s' as side" % name if groups else name ~ "_count" }}
from {{ seamgate.from_item(side.relation, side.table) }}
{%- if side.conditions %}
where {{ side.conditions | join(" and ") }}
{%- endif %}
{%- if groups %}
group by {{ range(1, groups | length + 1) | join(", ") }}
{%- endif %}
        {%- endset %}
        {% do selects.append(select if groups else "(%s\n) as %s" % (select, name)) %}
    {% endfor %}
    {% if not groups %}{{ return(selects | join("\ncross join ")) }}{% endif %}
(
    select
        {%- for name in names %}
        {%- for figure in figures %}
        sum(case when side = '{{ name }}' then figure_{{ figure }} end) as {{ name }}_{{ figure }},
        {%- endfor %}
        {%- endfor %}
        {{ groups | join(", ") }}
    from ({{ selects | join("\nunion all") }}
    ) as sides
    group by {{ groups | join(", ") }}
) as paired
{% endmacro %}

{# Every measure takes one type, as they share a column. #}
{% macro drift_figure(term) %}
    {% set plain = term if term.kind in ("float", none) else dict(term, kind="decimal", type=none) %}
    {{ return(seamgate.finite(seamgate.exact_decimal(plain, 6) | trim)) }}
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
    {{ return(seamgate.exceeds(change, limit, "abs(served_value)") if limit else "false") }}
{% endmacro %}
-- fmt: on
