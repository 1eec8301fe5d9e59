{# A column in a form that the engine can sort, and so compare. #}
{% macro sortable(column) %}
    {{ return(adapter.dispatch("sortable", "seamgate")(column)) }}
{% endmacro %}

{% macro default__sortable(column) %} {{ return(column.sql) }} {% endmacro %}

{% macro postgres__sortable(column) %}
    {% set unordered = [
        "json",
        "xml",
        "point",
        "line",
        "lseg",
        "box",
        "path",
        "polygon",
        "circle",
        "array",
    ] %}
    {{
        return(
            "cast(" ~ column.sql ~ " as text)"
            if column.type in unordered
            else column.sql
        )
    }}
{% endmacro %}

{% macro trino__sortable(column) %}
    {% set unordered = modules.re.match("json|map|array|row", column.type) %}
    {{
        return(
            "json_format(cast(" ~ column.sql ~ " as json))"
            if unordered
            else column.sql
        )
    }}
{% endmacro %}

{# How to tell that no row of `reference`, whose rows are distinct, meets `match`. #}
{% macro reference_lookup(reference, match) %}
    {{ return(adapter.dispatch("reference_lookup", "seamgate")(reference, match)) }}
{% endmacro %}

{% macro default__reference_lookup(reference, match) %}
    {{
        return(
            {
                "joined": "left join " ~ reference ~ " on " ~ match,
                "absent": reference ~ ".seamgate_part_1 is null",
            }
        )
    }}
{% endmacro %}

{# DuckDB compares text with numbers, so '1' and '01' would both join to 1. #}
{% macro duckdb__reference_lookup(reference, match) %}
    {{
        return(
            {
                "joined": none,
                "absent": "not exists (select 1 from "
                ~ reference
                ~ " where "
                ~ match
                ~ ")",
            }
        )
    }}
{% endmacro %}

{# `seamgate_reasons` as an array. #}
{% macro reasons_array() %}
    {{ return(adapter.dispatch("reasons_array", "seamgate")()) }}
{% endmacro %}

{% macro default__reasons_array() %}
    {{ return("string_to_array(seamgate_reasons, ',')") }}
{% endmacro %}

{% macro trino__reasons_array() %}
    {{ return("split(seamgate_reasons, ',')") }}
{% endmacro %}
