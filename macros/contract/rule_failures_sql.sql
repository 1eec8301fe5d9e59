{# The test's arguments, checked against the contract of the model that it is declared on. #}
{% macro rule_failures_policy(relation, arguments) %}
    {% set who = "seamgate.rule_failures" %}
    {% do seamgate.no_unknown_names(
        who, arguments, ["decisions", "rules", "evidence"]
    ) %}
    {% set node = graph.nodes.get(model.attached_node) %}
    {% if not node or seamgate.declared_contract(node) is none %}
        {% do exceptions.raise_compiler_error(
            who
            ~ ": declare it on a model that has a seamgate_contract and calls seamgate.decide."
        ) %}
    {% endif %}
    {% set contract = seamgate.contract_of(node) %}
    {% set names = seamgate.contract_reasons(contract) | map(attribute="name") | list %}

    {% set all_decisions = ["accepted", "rejected", "pending"] %}
    {% set chosen = {"rules": [], "decisions": []} %}
    {% for name, allowed in [
        ("rules", names | map("lower") | list),
        ("decisions", all_decisions),
    ] %}
        {% if arguments.get(name) == [] %}
            {% do seamgate.bad_argument(
                who,
                name,
                [],
                "left out, or a list of: " ~ (allowed | join(", ")),
            ) %}
        {% endif %}
        {% for value in seamgate.as_list(arguments.get(name)) %}
            {% do chosen[name].append(seamgate.one_of(who, name, value, allowed)) %}
        {% endfor %}
    {% endfor %}
    {% set rules = [] %}
    {% for name in names if name | lower in chosen.rules %}
        {% do rules.append(name) %}
    {% endfor %}

    {% set keys = seamgate.terms(
        who, "keys", seamgate.read_table(relation), contract.key_parts
    ) %}
    {{
        return(
            {
                "version": contract.version,
                "reasons": names,
                "rules": rules,
                "decisions": chosen.decisions
                or (all_decisions if rules else ["rejected", "pending"]),
                "key_parts": keys | map(attribute="sql") | list,
                "evidence": seamgate.evidence_limit(who, arguments.get("evidence")),
            }
        )
    }}
{% endmacro %}

{#
    Each counted identifier has one reason, so the totals by reason add up to `failures`: the
    deciding reason if that is one of the rules asked for, else the first of them that it broke.
#}
{% macro rule_failures_sql(decisions, policy) %}
    {% set keys = seamgate.key_columns(policy.key_parts) %}
    {% set totals = {
        "failures": "case when problem is not null then members end",
        "identifiers": "members",
        "arrivals": "all_arrivals",
    } %}
    {% for decision in ["accepted", "rejected", "pending"] %}
        {% do totals.update(
            {
                decision
                ~ "_identifiers": "case when decision = '"
                ~ decision
                ~ "' then members end"
            }
        ) %}
    {% endfor %}
    {% for name in policy.reasons %}
        {% do totals.update(
            {
                seamgate.own_name(
                    "reason_" ~ (name | lower)
                ): "case when problem = '"
                ~ name
                ~ "' then members end"
            }
        ) %}
    {% endfor %}
    {# fmt: off #}
    {% set sql -%}
with
    counted as (
        select
            case
                when seamgate_decision not in ('{{ policy.decisions | join("', '") }}') then null
                {%- if policy.rules %}
                when seamgate_reason in ('{{ policy.rules | join("', '") }}') then seamgate_reason
                {%- for name in policy.rules %}
                when {{ dbt.position("'," ~ name ~ ",'", "(',' || seamgate_reasons || ',')") | trim }} > 0 then '{{ name }}'
                {%- endfor %}
                {%- else %}
                else coalesce(seamgate_reason, {{ dbt.split_part("seamgate_reasons", "','", 1) | trim }})
                {%- endif %}
            end as problem,
            {%- for part in policy.key_parts %}
            {{ part }} as key_{{ loop.index }},
            {%- endfor %}
            seamgate_decision as decision,
            seamgate_reasons,
            seamgate_arrivals,
            seamgate_rule_version
        from {{ decisions }}
    ),

    -- Identifiers that are not counted collapse to one row per decision.
    grouped as (
        select
            problem,
            decision,
            case when problem is not null then seamgate_reasons end as reasons,
            {%- for key in keys %}
            case when problem is not null then {{ key }} end as {{ key }},
            {%- endfor %}
            count(*) as members,
            sum(seamgate_arrivals) as all_arrivals,
            max(case when seamgate_rule_version = {{ seamgate.text_literal(policy.version) }} then seamgate_rule_version end) as declared_version,
            max(seamgate_rule_version) as any_version
        from counted
        group by {{ range(1, keys | length + 4) | join(", ") }}
    ),

    ranked as (
        select
            grouped.*,
            {%- for name, amount in totals.items() %}
            cast(coalesce(sum({{ amount }}) over (), 0) as {{ seamgate.sql_type("int") }}) as {{ name }},
            {%- endfor %}
            coalesce(max(declared_version) over (), max(any_version) over ()) as rule_version,
            row_number() over (
                order by
                    problem is null,
                    case decision when 'rejected' then 1 when 'pending' then 2 else 3 end,
                    all_arrivals desc,
                    {{ seamgate.nulls_last(keys + ["reasons"]) }}
            ) as place
        from (select 1 as one) as at_least_one_row
        left join grouped on true
    )

select
    {%- for name in totals %}
    {{ name }},
    {%- endfor %}
    rule_version,
    {%- set shown = "problem is not null" if policy.evidence else "false" %}
    {%- for name in ["problem"] + keys + ["decision", "reasons"] %}
    case when {{ shown }} then {{ name }} end as {{ name }},
    {%- endfor %}
    cast(case when {{ shown }} then all_arrivals end as {{ seamgate.sql_type("int") }}) as arrival_count
from ranked
where place = 1 or (problem is not null and place <= {{ policy.evidence }})
{{ seamgate.worst_first(policy.evidence) }}
    {% endset %}
    {# fmt: on #}
    {{ return(sql) }}
{% endmacro %}
