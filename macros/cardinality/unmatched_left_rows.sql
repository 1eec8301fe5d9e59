{# The rows of `left_keys` that have no partner in `right_keys`. #}
{% macro unmatched_left_rows(seam) %}
    {{ return(adapter.dispatch("unmatched_left_rows", "seamgate")(seam)) }}
{% endmacro %}

-- fmt: off
{% macro default__unmatched_left_rows(seam) %}
        select *
        from left_keys
        where not exists (
            select 1
            from right_keys
            {%- for key in seam.columns %}
            {{ "where" if loop.first else "    and" }} right_keys.{{ key }} = left_keys.{{ key }}
            {%- endfor %}
        )
{% endmacro %}
-- fmt: on
