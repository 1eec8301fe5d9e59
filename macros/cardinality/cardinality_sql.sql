-- fmt: off
{#
    The measurement of a seam, from the row counts per key. With `output` none, the model is not
    read and `actual_rows` is NULL. `late` is SQL for the rows that it may lack. With `keep`, the
    rows are the guard's record: they judge no output, and have their `place` and room for a note.

    Keys that don't offend are folded by their counts in `alike`, so the windows that carry the
    totals onto every row see little more than the offending keys.
#}
{% macro cardinality_sql(seam, output, late=none, keep=false) %}
    {% set rules = seamgate.seam_rules(seam) %}
    {% set offending = "coalesce(offending_rows, 0)" %}
    {% set output_gap = none if output is none or keep else seamgate.output_gap(seam, "actual_rows", late) %}
    {% set bigint, text = seamgate.sql_type("int"), seamgate.sql_type("text") %}
with
    {{ seamgate.key_counts(seam) | trim }},

    judged as (
        select
            *,
            {%- if rules.broken %}
            case
                {%- for problem, condition in rules.broken.items() %}
                when {{ condition }} then '{{ problem }}'
                {%- endfor %}
            end as problem
            {%- else %}
            cast(null as {{ text }}) as problem
            {%- endif %}
        from key_counts
    ),

    alike as (
        select
            problem,
            {%- for key in seam.columns %}
            case when problem is not null then {{ key }} end as {{ key }},
            {%- endfor %}
            {{ rules.counts | join(", ") }},
            count(*) as key_count
        from judged
        group by {{ range(1, (seam.columns + rules.counts) | length + 2) | join(", ") }}{{ seamgate.by_hashing(seam.left.terms + seam.left.operands + seam.right.terms) }}
    ),

    ranked as (
        select
            *,
            row_number() over (order by problem is null, left_count + {{ rules.right_count }} desc, {{ seamgate.nulls_last(seam.columns) }}) as place,
            sum(case when problem is not null then key_count * ({{ rules.weight }}) end) over () as offending_rows,
            count(problem) over () as offending_keys,
            sum(key_count * left_count) over () as left_rows,
            sum(key_count * right_count) over () as right_rows,
            sum(case when matches = 0 then key_count * left_count end) over () as unmatched_left_rows,
            {%- if seam.unmatched_right == "fail" %}
            sum(key_count * {{ rules.lonely }}) over () as unmatched_right_rows,
            {%- endif %}
            max({{ rules.bounded_matches }}) over () as observed_max_matches,
            count(case when {{ rules.broken.get("duplicate_left_key", "false") }} then 1 end) over () as duplicate_left_keys,
            sum(key_count * {{ rules.joined_rows }}) over () as joined_rows
        from alike
    ),

    model_rows as (
        {%- if output is none %}
        select cast(null as {{ bigint }}) as actual_rows
        {%- else %}
        select count(*) as actual_rows from {{ output }}
        {%- endif %}
    ),

    measured as (
        select
            *,
            coalesce(joined_rows, 0) as predicted_rows,
            {%- if late %}
            case when actual_rows < joined_rows then {{ late }} else 0 end as late_rows,
            {%- endif %}
            {%- if seam.needs_right %}
            case when right_rows = 0 then left_rows else 0 end as rows_without_lookup,
            {%- endif %}
            problem is not null and place <= {{ seam.evidence }} as is_evidence
        from model_rows
        left join (
            select * from ranked where place = 1 or (problem is not null and place <= {{ seam.evidence }})
        ) as worst on true
    )

select
    cast({{ "greatest(%s, rows_without_lookup)" | format(offending) if seam.needs_right else offending }}{{ " + " ~ output_gap if output_gap }} as {{ bigint }}) as failures,
    {%- for total in ["offending_keys", "left_rows", "right_rows", "unmatched_left_rows", "observed_max_matches"] %}
    cast(coalesce({{ total }}, 0) as {{ bigint }}) as {{ total }},
    {%- endfor %}
    cast(predicted_rows as {{ bigint }}) as predicted_rows,
    actual_rows,
    coalesce(duplicate_left_keys, 0) as duplicate_left_keys,
    {%- if seam.unmatched_right == "fail" %}
    cast(coalesce(unmatched_right_rows, 0) as {{ bigint }}) as unmatched_right_rows,
    {%- endif %}
    case
        when is_evidence then problem
        {%- if seam.evidence and seam.needs_right %}
        when rows_without_lookup > 0 then 'empty_right'
        {%- endif %}
        {%- if seam.evidence and output_gap %}
        when {{ output_gap }} > 0 then 'output_mismatch'
        {%- endif %}
    end as problem,
    {%- for key in seam.columns %}
    {{ "cast(null as %s)" % text if seam.get("hides_keys") else "case when is_evidence then %s end" % key }} as {{ key }},
    {%- endfor %}
    cast(case when is_evidence then left_count end as {{ bigint }}) as left_count,
    cast(case when is_evidence then {{ rules.right_count }} end as {{ bigint }}) as right_count
    {%- if keep %},
    coalesce(place, 1) as place,
    cast(null as {{ text }}) as note
    {%- endif %}
from measured
{{ "" if keep else seamgate.worst_first(seam.evidence) }}
{% endmacro %}

{# SQL for the rows by which the model breaks `output`; none if that is unchecked. #}
{% macro output_gap(seam, actual, late=none) %}
    {% set gap = {
        "exact": "greatest({0} - predicted_rows, predicted_rows - {0} - late_rows, 0)" if late else "abs({0} - predicted_rows)",
        "at_most": "greatest({0} - predicted_rows, 0)",
    }.get(seam.output) %}
    {{ return(gap and gap.format(actual)) }}
{% endmacro %}
-- fmt: on
