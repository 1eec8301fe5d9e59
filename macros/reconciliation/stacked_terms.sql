-- fmt: off
{#
    The rows of the input and of every output: a key, and `true` in the column of each term that
    the row belongs to. The rest are NULL, as DuckDB counts faster than it sums. Terms with the
    same relation and key share one read of it.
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
                {%- set flag = "true" if term.name in names else "cast(null as boolean)" %}
                {%- if term.name in names and term.where and sharing | length > 1 %}
                    {%- set flag = "case when " ~ term.where ~ " then true end" %}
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
