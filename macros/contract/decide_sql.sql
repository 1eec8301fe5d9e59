{#
    One pass over the input, and one sort: each window's order is a prefix of the next one's.
    An identifier's first row stands for it. It is in conflict when fewer arrivals agree with it
    than contend with it: all of them, or under `latest` those that tie for the newest.
#}
{% macro decide_sql(input, columns, plan) %}
    {% set unidentified = (plan.key_parts | join(" is null or ")) ~ " is null" %}
    {% set conflict = (
        "not ("
        ~ unidentified
        ~ ") and seamgate_agreeing < seamgate_contending"
    ) %}
    {% set reasons = [] %}
    {% for rule in seamgate.contract_reasons(plan) %}
        {% do reasons.append(
            {
                "name": rule.name,
                "action": rule.action,
                "flag": "seamgate_broke_"
                ~ (
                    rule.name
                    if seamgate.fullmatch("[a-z_][a-z0-9_]{0,40}", rule.name)
                    else loop.index
                ),
                "broken": (
                    [unidentified, conflict][loop.index0]
                    if loop.index <= 2
                    else rule.broken
                ),
            }
        ) %}
    {% endfor %}
    {% set rejecting = reasons | selectattr("action", "eq", "reject") | list %}
    {% set waiting = reasons | selectattr("action", "eq", "pending") | list %}
    {% set lookups = plan.rules | map(attribute="lookup") | select | list %}
    {% set column_list = columns | map(attribute="sql") | join(", ") %}
    {% set text = seamgate.sql_type("text") %}
    {# fmt: off #}
    {% set sql -%}
with
    seamgate_input as (
        select
            {%- for name, expression in plan.selected.items() %}
            {{ name if name == expression else expression ~ " as " ~ name }}{{ "" if loop.last else "," }}
            {%- endfor %}
        from {{ input }}
    ),

    seamgate_ranked as (
        select
            *,
            row_number() {{ seamgate.per_identifier(plan, plan.whole_order or plan.key_parts) }} as seamgate_place,
            count(*) {{ seamgate.per_identifier(plan, plan.value_order) }} as seamgate_agreeing,
            count(*) {{ seamgate.per_identifier(plan, plan.contender_order) }} as seamgate_contending,
            count(*) {{ seamgate.per_identifier(plan, []) }} as seamgate_copies
        from seamgate_input
    ),

    seamgate_identifiers as (
        select * from seamgate_ranked where seamgate_place = 1 or {{ unidentified }}
    ),
{% for lookup in lookups %}
    {{ lookup.alias }} as (
        {{ lookup.query }}
    ),
{% endfor %}
    seamgate_judged as (
        select
            {{ column_list }},
            {%- for reason in reasons %}
            {{ reason.broken }} as {{ reason.flag }},
            {%- endfor %}
            case when {{ unidentified }} then 1 else seamgate_copies end as seamgate_arrivals
        from seamgate_identifiers
        {%- for lookup in lookups %}
        left join {{ lookup.alias }} on {{ lookup.match }}
        {%- endfor %}
    )

select
    {{ column_list }},
    cast(case
        when {{ rejecting | map(attribute="flag") | join(" or ") }} then 'rejected'
        {%- if waiting %}
        when {{ waiting | map(attribute="flag") | join(" or ") }} then 'pending'
        {%- endif %}
        else 'accepted'
    end as {{ text }}) as seamgate_decision,
    cast(case
        {%- for reason in rejecting + waiting %}
        when {{ reason.flag }} then '{{ reason.name }}'
        {%- endfor %}
    end as {{ text }}) as seamgate_reason,
    cast(case when {{ reasons | map(attribute="flag") | join(" or ") }} then substr(
        {%- for reason in reasons %}
        {{ "" if loop.first else "|| " }}case when {{ reason.flag }} then ',{{ reason.name }}' else '' end
        {%- endfor %},
        2
    ) end as {{ text }}) as seamgate_reasons,
    seamgate_arrivals,
    cast({{ seamgate.text_literal(plan.version) }} as {{ text }}) as seamgate_rule_version
from seamgate_judged
    {% endset %}
    {# fmt: on #}
    {{ return(sql) }}
{% endmacro %}

{% macro per_identifier(plan, order) %}
    {% set ordering = " order by " ~ (order | join(", ")) if order else "" %}
    {{
        return(
            "over (partition by " ~ (plan.key_parts | join(", ")) ~ ordering ~ ")"
        )
    }}
{% endmacro %}
