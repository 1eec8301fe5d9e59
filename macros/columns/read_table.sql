{#
    What a check knows of a relation, from one query. `seen` keeps it for the check's next side.
    With a `subquery`, that is read, and the relation only names it.

    label      its name in a message
    source     SQL for a `from` that needs none of the CTEs that dbt injects
    columns    each as `typed_term` gives it; none if they cannot be known
    is_table   whether it is stored, and cheap to scan again
    types      of the terms that were asked about
#}
{% macro read_table(relation, seen=none, subquery=none) %}
    {% set seen = {} if seen is none else seen %}
    {% set relation = seamgate.unfiltered(relation) %}
    {% set key = subquery or relation | string %}
    {% if key in seen %} {{ return(seen[key]) }} {% endif %}

    {% set source = subquery or (
        seamgate.ephemeral_source(relation)
        if relation.is_cte
        else relation.render()
    ) %}
    {% set found = seamgate.described_columns(relation, source) if source else [] %}
    {% if source and not found and not seamgate.only_compiling() %}
        {# Not in the catalogue; or absent, which this reports. #}
        {% set query = "select * from " ~ source ~ " where false" %}
        {% for name in run_query(query).column_names %}
            {% do found.append([name, none, false]) %}
        {% endfor %}
    {% endif %}

    {% set table = {
        "label": relation.identifier | replace("__dbt__cte__", ""),
        "source": source,
        "columns": [],
        "is_table": found and found[0][2],
        "types": {},
    } %}
    {% for name, type, _ in found %}
        {% set column = seamgate.typed_term(name, seamgate.quoted(name), type) %}
        {% do column.update({"name": name, "folded": seamgate.folded(name)}) %}
        {% do table.columns.append(column) %}
    {% endfor %}
    {% do seen.update({key: table}) %}
    {{ return(table) }}
{% endmacro %}

{# With dbt's `where` config, a test is given a subquery in place of its relation. #}
{% macro unfiltered(relation) %}
    {% if relation is not string %} {{ return(relation) }} {% endif %}
    {% set call = modules.re.sub(
        "get_where_subquery\\((.*)\\)",
        "\\1",
        model.test_metadata.kwargs.model,
    ) %}
    {{ return(seamgate.called_relation(model, seamgate.relation_call(call))) }}
{% endmacro %}

{#
    `dbt compile` and `dbt docs generate` may meet tables that are absent or out of date, so they
    take what the catalogue has and refuse nothing. `seamgate compare-rules` runs what it compiles.
#}
{% macro only_compiling() %}
    {{
        return(
            flags.WHICH in ["compile", "generate"]
            and not env_var("SEAMGATE_COMPARED_CONTRACTS", "")
        )
    }}
{% endmacro %}
