-- fmt: off
{#
    The rows of the input and of every output: a key, and a 1 in the column of each term that
    the row belongs to. Terms with the same relation and key share one read of it.
#}
{% macro stacked_terms(equation) %}
    {% set terms = [equation.input] + equation.states %}
    {% set reads = {} %}
    {% for term in terms %}
        {% set read = ([term.relation] + term.parts) | join("\n") %}
        {% do reads.update({read: reads.get(read, []) + [term]}) %}
    {% endfor %}
    {%- for sharing in reads.values() %}
        {%- set names = sharing | map(attribute="name") | list %}
        {%- set filters = sharing | map(attribute="where") | list %}
        select
            {%- for part in sharing[0].parts %}
            {{ seamgate.null_if_missing(part, equation.missing_values) }} as key_{{ loop.index }},
            {%- endfor %}
            {%- for term in terms %}
                {%- set flag = 1 if term.name in names else 0 %}
                {%- if flag and term.where and sharing | length > 1 %}
                    {%- set flag = "case when " ~ term.where ~ " then 1 else 0 end" %}
                {%- endif %}
            {{ flag }} as {{ seamgate.term_column(term, "rows") }}{{ "," if not loop.last }}
            {%- endfor %}
        from {{ sharing[0].relation }}
        {%- if none not in filters %}
        where ({{ filters | join(") or (") }})
        {%- endif %}
        {%- if not loop.last %}
        union all
        {%- endif %}
    {%- endfor %}
{% endmacro %}
-- fmt: on
