{% macro violations(decisions=none) %}
    {% if not execute %} {{ return("select 1") }} {% endif %}
    {% set who = "seamgate.violations in " ~ model.name %}
    {% do seamgate.relation(who, "decisions", decisions) %}
    {% set contract = seamgate.contract_of(seamgate.deciding_node(who, decisions)) %}
    {# fmt: off #}
    {% set sql -%}
with seamgate_decisions as (select * from {{ decisions }} where seamgate_reasons is not null)

select
    *,
    cast(case seamgate_rule
        {%- for reason in seamgate.contract_reasons(contract) %}
        when '{{ reason.name }}' then '{{ reason.action }}'
        {%- endfor %}
    end as {{ seamgate.sql_type("text") }}) as seamgate_action
from ({{ seamgate.each_reason("seamgate_decisions") }}) as broken
    {% endset %}
    {# fmt: on #}
    {{ return(sql) }}
{% endmacro %}

{# The parent with a contract that `relation` stands for. Its schema may be a deferred one. #}
{% macro deciding_node(who, relation) %}
    {% set named = [] %}
    {% for id in model.depends_on.nodes if id in graph.nodes %}
        {% set node = graph.nodes[id] %}
        {% if relation.identifier in [
            node.alias,
            "__dbt__cte__" ~ node.alias,
        ] and seamgate.declared_contract(node) is not none %}
            {% do named.append(node) %}
        {% endif %}
    {% endfor %}
    {% if not named %}
        {% do seamgate.bad_argument(
            who,
            "decisions",
            relation.identifier,
            "the ref() of a model that has a seamgate_contract",
        ) %}
    {% endif %}
    {{
        return(
            ((named | selectattr("schema", "eq", relation.schema) | list) or named)[0]
        )
    }}
{% endmacro %}
